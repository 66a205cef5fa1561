// A run's lease: for how long its processes may run without further word. cluster/nodes/fencing.hpp explains the whole.
// The supervisor keeps it, and not the agent, so that it also ends when the agent is dead.
#pragma once

#include <optional>

#include "event/loop.hpp"
#include "proto/node.pb.h"

namespace spur::supervisor {

class Lease {
 public:
  // `on_change` is called when the lease has ended, and when one that had ended has been renewed.
  Lease(Loop& loop, const pb::RunLease& first, Callback on_change);

  bool has_ended() const { return ended_ || (until_ && monotonic_clock() >= *until_); }
  void renew(const pb::RunLease& lease);

 private:
  void run_until(const pb::RunLease& lease);
  void end();

  Callback on_change_;
  std::optional<Duration> until_;
  bool ended_ = false;  // `on_change` has said so.
  Timer timer_;
};

}  // namespace spur::supervisor
