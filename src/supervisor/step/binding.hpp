// Which of a step's CPUs or GPUs on a node each of its tasks there gets.
#pragma once

#include <cstdint>
#include <vector>

#include "base/result.hpp"
#include "proto/site.pb.h"
#include "proto/stream.pb.h"

namespace spur::supervisor {

// Logical CPU numbers for the `task`-th of the share's tasks. Binding::LISTS names the kernel's numbers instead, and is
// left to the caller.
std::vector<std::uint32_t> cpus_for_task(const pb::Binding& binding, const pb::NodeShare& share, std::uint32_t task,
                                         const pb::Resources& asked, const pb::Hardware& hardware);

// A list counts from the share's first GPU, as CUDA does behind a device filter. Without one (`fenced`) it may also
// name them by the node's own numbers.
Result<std::vector<pb::GpuShare>> gpus_for_task(const pb::Binding& binding, const pb::NodeShare& share,
                                                std::uint32_t task, bool fenced);

}  // namespace spur::supervisor
