// The exit status of a failure that is srun's or salloc's own.
#pragma once

#include "cli/command.hpp"

namespace spur::cli {

// Prints an error and gives the status that SLURM_EXIT_ERROR or SLURM_EXIT_IMMEDIATE names, if any. By these a script
// tells the command's own failures from those of its program.
Result<int> own_failure(const Invocation& invocation, Result<int> status);

}  // namespace spur::cli
