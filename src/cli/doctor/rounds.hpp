// The doctor's questions to a controller that can be reached, and through it to every node's machine.
#pragma once

#include <string>
#include <vector>

#include "cli/doctor/machines.hpp"
#include "client/controller_client.hpp"
#include "proto/admin.pb.h"

namespace spur::cli::doctor {

struct Rounds {
  pb::NodeList nodes;
  bool confining = true;                  // By the controller's configuration.
  std::vector<Examined> machines;         // The controller's, this one, and then the nodes that answered.
  bool nodes_need_root = false;           // Only an administrator may ask them.
  std::vector<std::string> silent_nodes;  // The controller takes them to be there.
};

// Fails unless the controller answers within some seconds.
// `leader` is given where there are several controllers.
Result<Rounds> make_rounds(ControllerClient& client, const std::optional<std::string>& leader);

}  // namespace spur::cli::doctor
