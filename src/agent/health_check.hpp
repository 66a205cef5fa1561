// Runs HealthCheckProgram: when the agent has first registered, and then every HealthCheckInterval. Never two at once.
// What follows from its findings is up to the program, which as a rule drains the node with scontrol.
#pragma once

#include <functional>
#include <optional>

#include "agent/options.hpp"
#include "node/hook.hpp"
#include "proto/node.pb.h"

namespace spur::agent {

class HealthCheck {
 public:
  // `on_checked` is called after each check, and whenever the settings say that there is none.
  HealthCheck(Loop& loop, const Setup& setup, std::function<bool()> is_busy, Callback on_checked);

  // Settings that have not changed leave the rhythm as it is.
  void follow(const pb::NodeSettings& settings);

 private:
  void wait();
  void run();

  Loop& loop_;
  const Setup& setup_;
  std::function<bool()> is_busy_;
  Callback on_checked_;
  std::string cluster_;
  pb::HealthCheck rules_;
  std::optional<Hook> running_;
  Timer timer_;
};

}  // namespace spur::agent
