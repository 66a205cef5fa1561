// The state machine in service: one load of the store, and every connection that has been served from it.
//
// Inputs go to the Cluster as they arrive. Once the loop has handed over all that is ready, the Cluster settles, and
// its effects go through the Outbox.
#pragma once

#include <functional>
#include <optional>

#include "cluster/cluster.hpp"
#include "controller/agent_links.hpp"
#include "controller/carried_streams.hpp"
#include "controller/lookups.hpp"
#include "controller/outbox.hpp"
#include "controller/purger.hpp"
#include "controller/scripts/hook_runner.hpp"
#include "controller/scripts/scripts.hpp"
#include "controller/sessions.hpp"
#include "controller/web/web_tokens.hpp"

namespace spur {

class Service {
 public:
  // To be called once, while the Service lives.
  using Respond = std::function<void(Result<pb::Reply>)>;

  struct Handlers {
    // The store has failed, so the Cluster's memory is worthless. The Service is to be destroyed, but not in this call.
    std::function<void(const Error&)> on_failure;
    // An authorised request about the daemons themselves: their configuration, their keys or their end.
    std::function<void(const Effects::Lookup&, const Respond&)> on_control;
    std::function<pb::Notice(const AgentLink*)> notice_for;  // Null for a command.
    // These two only with a shared database. Nothing leaves once the first is false, which is for good.
    std::function<bool()> leads;
    std::function<void(LinkId, const pb::ControlFromAgent&)> on_rivalry;
  };

  Service(Loop& loop, Store& store, Scripts& scripts, const Site& site, const Identity& identity, pb::Records stored,
          Handlers handlers);
  ~Service();

  // The peers' uids must be known.
  void add_command(net::Link link) { sessions_.add(std::move(link)); }
  AgentLinks& agents() { return agents_; }
  const Cluster& cluster() const { return cluster_; }
  Result<pb::Reply> make_web_token(const pb::MakeWebToken& request);

  // It calls `on_saved` once the change is on disk, and answers the request, if there is one, once the agents have
  // followed. After a refusal the Service goes on as it was.
  Status reconfigure(const Site& next, const Effects::Lookup* request, Callback on_saved);
  // Holds requests back for a moment, until so many agents have registered again, so that nobody sees them missing.
  void await_agents(std::size_t count, Duration patience);

 private:
  AgentLinks::Handlers agent_handlers();
  Sessions::Handlers session_handlers();
  CarriedStreams::Handlers stream_handlers();

  void settle_soon();
  void settle(Callback on_saved = {});
  void follow(const Site& site);
  void go_on(Effects::Unfinished unfinished);
  void release(Batch batch);
  void take_request(const Caller& caller, pb::Request request, const pb::JobRecord* saved_job = nullptr);
  void look_up(Effects::Lookup lookup);
  void filter(Filtering filtering);
  void look_up_outcomes(JobId job);
  void notice_clock_step();
  bool may_speak() const { return !handlers_.leads || handlers_.leads(); }
  void refuse_unsaved_jobs(const Error& error, const std::deque<Batch>& held);

  Loop& loop_;
  Store& store_;
  Scripts& scripts_;
  Handlers handlers_;
  std::shared_ptr<const Lookups> lookups_;  // Those under way keep the one that they began with.
  std::uint32_t last_acknowledged_job_;

  Cluster cluster_;
  WebTokens tokens_;
  AgentLinks agents_;
  Sessions sessions_;
  CarriedStreams streams_;
  Outbox outbox_;
  Worker readers_;
  std::optional<Purger> purger_;
  HookRunner hooks_;

  std::vector<SessionId> askers_;
  std::shared_ptr<bool> settle_is_due_ = std::make_shared<bool>(false);  // Shared, since a post cannot be taken back.
  Timer alarm_;
  std::optional<Time> alarm_time_;
  std::size_t awaited_agents_ = 0;
  Timer nodes_patience_;

  std::vector<JobId> unanswered_outcomes_;  // The store could not be read for these.
  Timer outcomes_retry_;
  std::optional<Duration> clock_offset_;  // How far the wall clock was ahead of the monotonic one at the last look.
};

}  // namespace spur
