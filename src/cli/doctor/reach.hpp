// How far this machine gets on its way to the controller. Other commands say only that they did not arrive.
#pragma once

#include <string>

#include "base/result.hpp"
#include "cli/doctor/report.hpp"
#include "client/controller_client.hpp"
#include "event/loop.hpp"
#include "model/contact.hpp"

namespace spur::cli::doctor {

struct Reach {
  enum class End {
    kArrived,
    kNotRunning,  // It belongs on this machine.
    kStranger,    // Another user's daemon has its socket.
    kNoAddress,
    kRefused,     // Its machine says that nothing listens.
    kSilence,     // Its machine says nothing.
    kNoProof,     // Its port is open, and the greeting failed.
    kRejected,    // One side does not believe the other.
    kNoRelay,     // The way is clear, but this user must go through the machine's agent.
    kUnanswered,  // It has the request.
  };

  End end = End::kArrived;
  Error error;
  bool relayed = false;  // It has arrived only at this machine's agent.
};

// Takes some seconds at most.
Reach try_to_reach(Loop& loop, const Contact& contact);

Check judge_reach(const Contact& contact, const Reach& reach);

struct Controllers {
  Check check;
  std::optional<std::string> leader;
};

// In place of those two, where there are several.
Controllers examine_controllers(ControllerClient& client);

}  // namespace spur::cli::doctor
