// Whether this node is fit to take jobs, as far as its agent can tell. The controller hears of every change.
#pragma once

#include <functional>
#include <string>

#include "event/loop.hpp"
#include "proto/node.pb.h"

namespace spur::agent {

class NodeCondition {
 public:
  NodeCondition(Loop& loop, std::string spool, std::function<void(const pb::NodeCondition&)> on_change);

  const pb::NodeCondition& now() const { return condition_; }

  void note_health_checked();
  // Describes a process that cannot be killed. Empty once there is none.
  void set_stuck(std::string stuck);
  // Something could not be written to the spool. From now on it is tried until it takes a write again.
  void note_spool_trouble(const std::string& cause);

 private:
  void look_at_spool();
  void update();

  std::string spool_;
  std::function<void(const pb::NodeCondition&)> on_change_;
  pb::NodeCondition condition_;
  std::string stuck_;
  std::string spool_trouble_;
  Timer timer_;
};

}  // namespace spur::agent
