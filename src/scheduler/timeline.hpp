// The nodes' future: running jobs leave at their time limits, and blocked jobs have reservations. A job may start ahead
// of a blocked one only where it disturbs no reservation.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "scheduler/shape.hpp"

namespace spur {

// How long a job without a limit is taken to run.
constexpr Duration kUnlimitedRun = std::chrono::days{365};

class Timeline {
 public:
  struct Slot {
    Time start;
    Allocation allocation;
    std::optional<Minutes> time_limit;
  };

  Timeline(const Machines& machines, const Policy& policy, Time now)
      : machines_(machines), policy_(policy), now_(now) {}

  // With its whole time limit, or else with the longest that its min_time allows.
  std::optional<Slot> start_now(const Shape& shape) const;
  // Nothing if it has to wait for something with no end in sight, such as a node's repair.
  std::optional<Slot> earliest(const Shape& shape) const;
  void reserve(const Slot& slot);

 private:
  struct Reservation {
    Time from;
    Time until;
    Tenancy tenancy;
  };

  std::optional<Slot> try_at(const Shape& shape, Time start, std::optional<Minutes> limit) const;
  void raise_to_peak(Outlook& outlook, NodeId node, Time from, Time until) const;
  Load load_at(NodeId node, Time time) const;
  Time release_of(const Holding& holding) const;

  const Machines& machines_;
  const Policy& policy_;
  Time now_;
  std::map<NodeId, std::vector<Reservation>> reserved_;
};

}  // namespace spur
