// How this node keeps hold of its jobs' processes: by cgroup where it may, and else by descent.
#pragma once

#include <optional>
#include <string>

#include "node/cgroup.hpp"
#include "proto/supervisor.pb.h"

namespace spur::agent {

class Tracking {
 public:
  // Tries cgroups beneath `given`, or else beneath the agent's own, and logs what is in force. `spool_id` keeps the
  // names apart from those of other agents on this machine. Fails only if `given` is of no use.
  static Result<Tracking> choose(const std::optional<std::string>& given, const std::string& spool_id);

  Tracking(std::optional<Cgroup> parent, std::string spool_id)
      : parent_(std::move(parent)), spool_id_(std::move(spool_id)) {}

  // Says in a new claim how its processes are to be found.
  void mark(pb::Claim& claim) const;

 private:
  std::optional<Cgroup> parent_;
  std::string spool_id_;
};

// For a run whose supervisor has died. Kills what it finds, and returns true once there is nothing.
bool sweep_up(const pb::Claim& claim);

}  // namespace spur::agent
