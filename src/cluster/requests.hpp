// Who may ask what, and the function that answers each kind of request. What the table does not list is refused.
#pragma once

#include "cluster/access/rights.hpp"
#include "cluster/state.hpp"

namespace spur {

// A request that is being answered.
struct Call {
  const Caller& caller;
  pb::Request& request;
  // When a request that was passed on to the store comes back, this is the job that the store has found for it.
  const pb::JobRecord* saved_job = nullptr;
  // When a request comes back from job_submit.lua, this has the script's verdicts.
  const Filtering* filtering = nullptr;
  // When a request comes back unfinished, this says how far it has got.
  const Effects::Unfinished* earlier = nullptr;

  Asker asker() const { return {caller.session, request.tag()}; }
};

// Nothing, if the answer is to come later.
using Answer = Result<std::optional<pb::Reply>>;

CallerNeeds needs_of(const State& state, uid_t uid, const pb::Request& request);
void handle_request(State& state, const Call& call);
// This hands the request to the rest of the controller, which is to answer it.
Effects::Lookup& pass_on(State& state, const Call& call);

// The request is to come back when others have had their turn.
Effects::Unfinished& put_off(State& state, const Call& call);
Failed unknown_job();
Failed job_is_over();

// One file for each kind of request, or for a few that belong together.
Answer submit_job(State& state, const Call& call);
Answer act_on_jobs(State& state, const Call& call);
Answer modify_finished_job(State& state, const Call& call);
Answer take_over_from_slurm(State& state, const Call& call);
Answer finish_job(State& state, const Call& call);
Answer await_job(State& state, const Call& call);
Answer await_step(State& state, const Call& call);
Answer withdraw_request(State& state, const Call& call);
Answer create_step(State& state, const Call& call);
Answer join_step(State& state, const Call& call);
Answer list_jobs(const State& state, const Call& call);
Answer sample_steps(State& state, const Call& call);
Answer watch_jobs(State& state, const Call& call);
Answer open_log(State& state, const Call& call);
Answer explain_job(const State& state, const Call& call);
Answer list_free(const State& state, const Call& call);
Answer list_gpu_use(const State& state, const Call& call);
Answer list_nodes(const State& state, const Call& call);
Answer get_statistics(const State& state, const Call& call);
Answer update_nodes(State& state, const Call& call);
Answer update_cluster(State& state, const Call& call);
Answer list_changes(const State& state, const Call& call);
Answer list_gpu_trend(const State& state, const Call& call);
Answer identify_caller(const State& state, const Call& call);
Answer make_web_token(State& state, const Call& call);
Answer list_topology(const State& state, const Call& call);
Answer update_partition(State& state, const Call& call);

}  // namespace spur
