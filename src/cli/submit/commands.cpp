#include "cli/submit/commands.hpp"

#include "cli/submit/sbatch.hpp"

namespace spur::cli {

std::vector<const Command*> submit_commands() { return {&kSbatchCommand}; }

}  // namespace spur::cli
