#include "cli/views/commands.hpp"

namespace spur::cli {

std::vector<const Command*> views_commands() { return {}; }

}  // namespace spur::cli
