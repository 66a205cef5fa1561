// The state machine in service: one load of the store, and every connection that has been served from it.
//
// Inputs go to the Cluster as they arrive. Once the loop has handed over all that is ready, the Cluster settles, and
// its effects go through the Outbox.
#pragma once

#include <functional>
#include <optional>

#include "cluster/cluster.hpp"
#include "controller/agent_links.hpp"
#include "controller/mailer.hpp"
#include "controller/outbox.hpp"
#include "controller/sessions.hpp"

namespace spur {

class Service {
 public:
  // The store has failed, so the Cluster's memory is worthless. The Service is to be destroyed, but not in this call.
  using OnFailure = std::function<void(const Error&)>;

  Service(net::Loop& loop, Store& store, Mailer& mailer, const Site& site, const Identity& identity, pb::Records stored,
          OnFailure on_failure);
  ~Service();

  // The peers' uids must be known.
  void add_command(net::Link link) { sessions_.add(std::move(link)); }
  void add_agent(net::Link link) { agents_.add(std::move(link)); }

 private:
  AgentLinks::Handlers agent_handlers();
  Sessions::Handlers session_handlers();

  void settle_soon();
  void settle();
  void release(Batch batch);
  void look_up(Effects::Lookup lookup);
  void refuse_unsaved_jobs(const Error& error, const std::deque<Batch>& held);

  net::Loop& loop_;
  Store& store_;
  Mailer& mailer_;
  std::string cluster_name_;
  OnFailure on_failure_;
  std::uint32_t last_acknowledged_job_;

  Cluster cluster_;
  AgentLinks agents_;
  Sessions sessions_;
  Outbox outbox_;
  net::Worker readers_;

  std::vector<SessionId> askers_;
  std::shared_ptr<bool> settle_is_due_ = std::make_shared<bool>(false);  // Shared, since a post cannot be taken back.
  net::Timer alarm_;
  std::optional<Time> alarm_time_;
};

}  // namespace spur
