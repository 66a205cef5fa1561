#include "cli/run/commands.hpp"

namespace spur::cli {

std::vector<const Command*> run_commands() { return {}; }

}  // namespace spur::cli
