// The times on which the controller and the agents must agree, so that two attempts of a job never run at once.
// All follow from SlurmdTimeout. cluster/nodes/fencing.hpp explains how they are used.
#pragma once

#include <algorithm>

#include "base/time.hpp"

namespace spur {

// For how long a node's jobs run on after the last sign that they may.
inline Duration lease_length(Seconds timeout) { return Duration{timeout} * 2 / 3; }

// For how long the witnesses must have had the controller before a silent node's lease is known to have ended. What it
// has over lease_length() is the time that a node gets to freeze its jobs.
inline Duration witnessed_length(Seconds timeout) { return Duration{timeout} * 3 / 4; }

// An agent notices within two of these that it has lost the controller, which leaves it time to ask the witnesses.
inline Duration heartbeat_period(Seconds timeout) {
  constexpr Duration kSlowest = Seconds{5};
  return timeout == Seconds{0} ? kSlowest : std::clamp(Duration{timeout} / 10, Duration{100}, kSlowest);
}

}  // namespace spur
