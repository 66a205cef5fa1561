// The commands of this folder.
#pragma once

#include <vector>

#include "cli/command.hpp"

namespace spur::cli {

extern const Command kSrunCommand;
extern const Command kSallocCommand;
extern const Command kSattachCommand;
extern const Command kSbcastCommand;

std::vector<const Command*> run_commands();

// Prints an error and gives the status that SLURM_EXIT_ERROR or SLURM_EXIT_IMMEDIATE names, if any. By these a script
// tells the command's own failures from those of its program.
Result<int> own_failure(const Invocation& invocation, Result<int> status);

}  // namespace spur::cli
