// Lays a step out inside its job's allocation: which nodes, which ranks on each, and which of the job's CPUs, memory
// and GPUs. Steps that do not overlap never share any of those.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "base/result.hpp"
#include "proto/client.pb.h"

namespace spur {

// Null for a node that is not known.
using HardwareOf = std::function<const pb::Hardware*(const std::string& node)>;

// Gives a record with `nodes`, `resources` and `overlaps` filled in. Fails with kBusy if the step has only to wait for
// some of the `running` ones to end.
Result<pb::StepRecord> lay_out_step(const pb::JobRecord& job, const pb::CreateStep& request,
                                    std::span<const pb::StepRecord* const> running, const HardwareOf& hardware_of = {});

}  // namespace spur
