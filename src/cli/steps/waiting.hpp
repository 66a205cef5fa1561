// Waiting for the controller's answer, in a way that a deadline or a signal can end.
#pragma once

#include <optional>
#include <vector>

#include "client/controller_client.hpp"

namespace spur::cli {

// For the controller to free what has ended, so that the next command finds it so.
constexpr Seconds kWaitForRelease{1};

// Without those that this process was started to ignore, as nohup does with SIGHUP.
std::vector<int> unless_ignored(std::vector<int> signals);

// Fails with kBusy when the limit has passed, and with EINTR on a signal that would have ended the command.
Result<pb::Reply> await_reply(ControllerClient& client, pb::Request request, std::optional<Duration> limit);

}  // namespace spur::cli
