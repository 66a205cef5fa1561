// submit --remote: copies the current folder to another machine, and submits there over the user's own ssh. No cluster
// is needed here, and nothing is ever deleted there.
#pragma once

#include <optional>

#include "cli/command.hpp"

namespace spur::cli {

// Nothing if the command line has no --remote, or only asks for help.
std::optional<Result<int>> submit_if_remote(const Invocation& invocation);

}  // namespace spur::cli
