#include "cli/local/commands.hpp"

namespace spur::cli {

std::vector<const Command*> local_commands() { return {}; }

}  // namespace spur::cli
