// The names of resource limits, as --propagate and PropagateResourceLimits list them.
#pragma once

#include <set>
#include <string_view>

#include "base/result.hpp"

namespace spur {

// The RLIMIT_* that a job can inherit.
std::set<int> all_resource_limits();

// ALL, NONE, or a list such as MEMLOCK,STACK.
Result<std::set<int>> parse_resource_limits(std::string_view list);

}  // namespace spur
