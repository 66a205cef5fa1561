// Nodes that speak the agents' protocol, each on a link of its own, and run nothing.
#pragma once

#include <deque>
#include <map>
#include <random>
#include <vector>

#include "net/connection.hpp"
#include "proto/node.pb.h"
#include "stage.hpp"

namespace spur::load {

class PretendNodes {
 public:
  enum class Jobs { kEndAtOnce, kRunUntilTold };

  struct Counts {
    std::size_t linked = 0;
    std::size_t started = 0;
    std::size_t finished = 0;  // With the end committed.
    std::size_t harmed = 0;    // Scripts that were launched twice, or told to stop.
  };

  PretendNodes(Stage& stage, std::uint16_t port, std::size_t count, Jobs jobs);

  const Counts& counts() const { return counts_; }
  void end_a_job();
  // This holds for the jobs that start from now on.
  void set_jobs(Jobs jobs) { jobs_ = jobs; }

 private:
  struct Run {
    pb::RunReport report;
    bool has_script = false;
  };

  struct Node {
    std::string name;
    std::unique_ptr<net::Connection> connection;
    bool welcomed = false;
    std::map<std::uint32_t, Run> runs;  // By job.
  };

  void dial_those_unlinked();
  bool amount(Node& node);
  void lose_link(Node& node);
  void send_heartbeats();
  void take(Node& node, const pb::ToAgent& message);
  void launch(Node& node, const pb::RunOrder& order);
  static void end(Node& node, Run& run);

  Stage& stage_;
  std::uint16_t port_;
  Jobs jobs_;
  std::vector<Node> nodes_;
  std::deque<Node*> unlinked_;
  std::vector<std::pair<Node*, std::uint32_t>> scripts_;  // That run until told.
  std::size_t ticks_ = 0;
  Timer redial_;
  Timer heartbeat_;
  std::mt19937 random_;
  Counts counts_;
};

}  // namespace spur::load
