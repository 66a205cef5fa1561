// The node's side of cluster/nodes/fencing.hpp: renews its runs' leases, by the controller's word or else by the
// witnesses', and answers as a witness itself.
#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <string>

#include "agent/controller_link.hpp"
#include "net/link.hpp"

namespace spur::agent {

class NodeLease {
 public:
  // The name of the key with which one agent asks another.
  static constexpr std::string_view kKeyName = "witness";

  struct Handlers {
    std::function<bool()> has_runs;
    std::function<void(const pb::RunLease&)> on_renewal;
  };

  NodeLease(Loop& loop, std::string node, std::string spool, ControllerLink& link, Handlers handlers);

  // Takes the messages that concern it, and passes over the rest.
  void hear(const pb::ToAgent& message);
  // The controller has answered something that was sent at that time.
  void note_answer(Duration sent_at);
  // For a run that the controller launches now.
  pb::RunLease for_new_run() const { return lease_from(link_.answered_at(), true); }

  bool has_other_witnesses() const;
  std::optional<std::string> key() const;
  // For another agent that has proved that it has the key.
  void admit(net::Link link);

 private:
  struct Question {
    Duration asked_at;
    std::unique_ptr<net::Pending> dialling;
    std::unique_ptr<net::Connection> connection;
  };
  struct Asker {
    std::unique_ptr<net::Connection> connection;
    std::unique_ptr<Timer> patience;
  };

  Seconds timeout() const { return Seconds{terms_.timeout_seconds()}; }
  pb::RunLease lease_from(Duration start, bool from_controller) const;
  pb::RollCall answer(std::uint64_t serial);
  void tick();
  void ask(const pb::LeaseTerms::Witness& witness);
  void note_no_controller(const std::string& witness, Duration asked_at);

  Loop& loop_;
  std::string node_;
  std::string spool_;
  ControllerLink& link_;
  Handlers handlers_;
  pb::LeaseTerms terms_;
  std::map<std::string, Question> questions_;
  // For each witness, when it was last asked and then said that it had no controller.
  std::map<std::string, Duration> without_controller_;
  Duration renewed_from_{};
  bool has_warned_ = false;
  std::list<Asker> askers_;
  Timer timer_;
};

}  // namespace spur::agent
