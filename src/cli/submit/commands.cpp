#include "cli/submit/commands.hpp"

namespace spur::cli {

std::vector<const Command*> submit_commands() { return {}; }

}  // namespace spur::cli
