// Chooses a job's nodes, and divides its tasks and GPUs between them.
#pragma once

#include <optional>
#include <span>

#include "scheduler/demand.hpp"
#include "scheduler/machine.hpp"

namespace spur {

// `eligible` are the nodes that the job may use, in the order of their names. Of those that fit it prefers the lowest
// weight, and then the tightest fit, GPUs before CPUs, which strands the least.
std::optional<Placement> place(const Demand& demand, std::span<const NodeId> eligible, const Outlook& outlook,
                               const Policy& policy);

// Adds to `counts` until `amount` is dealt or all have reached their `limits`: one to each in turn if `evenly`, else
// filling each before the next. Returns what is left.
std::uint64_t deal(std::uint64_t amount, std::span<std::uint32_t> counts, std::span<const std::uint32_t> limits,
                   bool evenly);

}  // namespace spur
