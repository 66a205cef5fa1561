// Says why a job can never fit, and what would.
#pragma once

#include <span>
#include <string>

#include "scheduler/placement/demand.hpp"
#include "scheduler/placement/sched_nodes.hpp"

namespace spur {

// For a demand that place() cannot satisfy even with all of the eligible nodes idle.
Error explain_misfit(const Demand& demand, const std::string& partition, const NodeSet& eligible,
                     const SchedNodes& sched_nodes, const Policy& policy);

}  // namespace spur
