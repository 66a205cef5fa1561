// The controller's state machine. It has no clock, socket, file, thread or random source: inputs change its memory, and
// settle() says what to save and what to send. So tests and simulations run the real thing.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/result.hpp"
#include "base/time.hpp"
#include "cluster/effects.hpp"
#include "model/outcome.hpp"
#include "model/site.hpp"

namespace spur {

struct State;

// The controller itself.
struct Identity {
  std::string host;
  uid_t uid = 0;                    // If not root or `slurm_user`, the cluster serves this user alone.
  std::optional<uid_t> slurm_user;  // An administrator, like root and `uid`.
  std::string spare_key;            // 32 random bytes, which become the witnesses' key if the store has none.
};

class Cluster {
 public:
  // `stored` holds the jobs that are unfinished, completing or ended within MinJobAge, each as its last attempt, with
  // their unfinished steps; and all nodes, partition changes, cached replies, counters and the store's id.
  Cluster(Site site, Identity identity, pb::Records stored, Time now);
  ~Cluster();

  // The caller must have what needs() asks for.
  void on_request(const Caller& caller, pb::Request request, Time now, const pb::JobRecord* saved_job = nullptr);
  // A request comes back from job_submit.lua.
  void on_filtered(Filtering filtering, Time now);
  void go_on(Effects::Unfinished unfinished, Time now);
  // `closed` if the command was seen to close its connection, and not just lost from sight.
  void on_session_end(SessionId session, bool closed, Time now);

  // Everything but `relayed`, whose frames come as requests.
  void on_agent_message(const AgentLink& link, const pb::FromAgent& message, Time now);
  void on_link_end(LinkId link, Time now);

  void on_prolog_end(RunId run, const Status& outcome, Time now);
  void on_program_start(const Effects::Program& program, Time now);
  void on_outcomes(JobId job, Outcomes outcomes, Time now);
  // The wall clock has been set, so it says nothing about how long a node has been silent.
  void on_clock_step(Time now);

  // Does what has fallen due, starts what can start, and hands over all effects since the last call. To be called after
  // each batch of inputs, and at next_wake().
  Effects settle(Time now);
  std::optional<Time> next_wake() const;
  // How long the last settle() took, for sdiag.
  void note_time_taken(std::chrono::microseconds time);

  void note_commit(std::chrono::duration<double> time);
  // This is empty until the first token has been made.
  const std::string& token_key() const;

  // This gives the node's link, if the job is that user's and is on that node.
  std::optional<LinkId> link_to_own_job(uid_t uid, JobId job, const std::string& node) const;
  CallerNeeds needs(uid_t uid, const pb::Request& request) const;

  // It refuses, and changes nothing, if jobs would be lost. Otherwise the request, if there is one, is answered once
  // the agents have followed.
  Status reconfigure(Site next, const Effects::Lookup* request, Time now);
  // What a machine that comes with a token from `address` is to be, or why it may not join.
  Result<pb::Membership> place_joining_node(const pb::JoinRequest& request, const std::string& address) const;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace spur
