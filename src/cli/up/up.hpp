// `spur up` and `spur down`: a cluster of this one machine.
#pragma once

#include "cli/command.hpp"

namespace spur::cli {

// Starts whichever daemons are not running, and returns when this machine's node can take jobs. On a machine
// that has joined a cluster, that is the agent alone.
Result<int> bring_up(const Invocation& invocation);

// Stops the daemons that bring_up() started. Running jobs go on, and the queue is kept.
Result<int> bring_down(const Invocation& invocation);

}  // namespace spur::cli
