// Licences, which are counted across the cluster.
#pragma once

#include "cluster/requests.hpp"

namespace spur {

Answer list_licenses(const State& state, const Call& call);

// The list in the form NAME[:COUNT],... if the cluster has so many of each.
Result<std::string> check_licenses(const Policy& policy, std::string_view list);

}  // namespace spur
