// `spur join` and `spur leave`: this machine's membership of a cluster, and the agent that goes with it.
#pragma once

#include "cli/command.hpp"

namespace spur::cli {

Result<int> leave_cluster(const Invocation& invocation);

}  // namespace spur::cli
