// For --gres-flags=enforce-binding: GPUs that have enough free CPUs on their own sockets. A GPU's home is the sockets
// of its cores, or the whole node if those are not known.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "proto/hardware.pb.h"

namespace spur {

// So many of these GPUs. All lists here ascend.
struct GpuNeed {
  std::vector<std::uint32_t> candidates;
  std::size_t count = 0;
};

struct SocketBinding {
  std::vector<std::uint32_t> gpus;
  std::vector<std::uint32_t> near_cpus;           // All that are free in their homes.
  std::vector<std::vector<std::uint32_t>> homes;  // The free CPUs of each.
};

// If not, every choice is as near as any other.
bool has_gpu_with_far_cpus(const pb::Hardware& hardware);

// In as few homes as will do, each with a free CPU, and by preference those with the fewest GPUs left. Among up to
// three homes every set is tried, and beyond that only runs of them.
std::optional<SocketBinding> bind_to_sockets(const pb::Hardware& hardware, std::span<const GpuNeed> needs,
                                             std::span<const std::uint32_t> free_cpus, std::size_t cpu_count);

}  // namespace spur
