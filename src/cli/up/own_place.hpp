// What this machine is to its cluster, as the controller sees it.
#pragma once

#include <optional>

#include "cli/command.hpp"
#include "cli/up/starter.hpp"

namespace spur::cli {

struct Place {
  std::optional<pb::NodeInfo> node;  // None for a login machine.
};

// Nothing until the controller answers and, unless `login`, this machine's agent has registered with this run of it.
std::optional<Place> find_place(ControllerClient& client, bool login);
Result<Place> await_place(ControllerClient& client, const Starter& agent, bool login);

// "OPENING gpu1: 64 CPUs...", and why the node takes no jobs if it does not.
void announce(const Invocation& invocation, std::string_view opening, const Place& place);

}  // namespace spur::cli
