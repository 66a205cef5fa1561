#include "cluster/cluster.hpp"

#include <algorithm>

#include "cluster/accounting/charging.hpp"
#include "cluster/accounting/known_users.hpp"
#include "cluster/accounting/scheduler_rules.hpp"
#include "cluster/jobs/client_liveness.hpp"
#include "cluster/jobs/configuring.hpp"
#include "cluster/jobs/controller_hooks.hpp"
#include "cluster/jobs/job_alarms.hpp"
#include "cluster/jobs/job_start.hpp"
#include "cluster/jobs/preempt.hpp"
#include "cluster/jobs/queueing.hpp"
#include "cluster/jobs/submit.hpp"
#include "cluster/jobs/waiters.hpp"
#include "cluster/nodes/gpu_faults.hpp"
#include "cluster/nodes/gpu_readings.hpp"
#include "cluster/nodes/node_links.hpp"
#include "cluster/nodes/nodes.hpp"
#include "cluster/nodes/reboots.hpp"
#include "cluster/nodes/topology.hpp"
#include "cluster/queries/gpu_trend.hpp"
#include "cluster/queries/statistics.hpp"
#include "cluster/recovery.hpp"
#include "cluster/requests.hpp"
#include "cluster/reservations/reservations.hpp"
#include "cluster/state.hpp"
#include "cluster/triggers.hpp"
#include "model/histogram.hpp"

namespace spur {
namespace {

// Follows the changes made so far through to the scheduler's queue. One review may call for more, as when a cancelled
// job fails those that depend on it, which is why they go through a list and not the stack.
void catch_up(State& state) {
  if (state.layout_changed) {
    refresh_layout(state);
    refresh_topology(state);
    refresh_rules(state);
    refresh_power_rules(state);
    refresh_shut_out_jobs(state);
  } else if (state.reservations_changed) {
    refresh_rules(state);
  }
  if (std::exchange(state.backlog.has_grown, false)) work_off_a_slice(state);
  while (!state.to_review.empty()) {
    Job* job = state.find_job(state.to_review.extract(state.to_review.begin()).value());
    if (job == nullptr) continue;
    if (!job->pending() && !job->finished()) review_configuring(state, *job);
    review(state, *job);
    if (!state.edited.contains(job->id())) job->pack();
  }
  for (const JobId id : std::exchange(state.to_recount, {})) recount(state, state.jobs.at(id).record());
}

void do_chore(State& state, Chore chore) {
  switch (chore) {
    case Chore::kReservationTurns:
      state.reservations_changed = true;
      return;
    case Chore::kDeferredDependents:
      return review_deferred_dependents(state);
    case Chore::kChargeUsage:
      return tend_usage(state);
    case Chore::kFencing:
      return tend_fencing(state);
    case Chore::kReservations:
      return tend_reservations(state);
    case Chore::kPowerSaving:
      return tend_power_saving(state);
    case Chore::kReboots:
      return tend_reboots(state);
    case Chore::kReconfiguration:
      return tend_reconfiguration(state);
    case Chore::kTriggers:
      return tend_triggers(state);
    case Chore::kSamples:
      return give_up_on_samples(state);
  }
}

// Jobs that were cancelled together leave the queue together, so there is a bound. The rest ring in the next round.
void ring_alarms(State& state) {
  constexpr int kMostAtOnce = 2000;
  for (int rung = 0; rung < kMostAtOnce && !state.alarms.empty() && state.alarms.begin()->first <= state.now; ++rung) {
    const auto [due, subject] = state.alarms.extract(state.alarms.begin()).value();
    if (const NodeId* node = std::get_if<NodeId>(&subject)) {
      ring_node_alarm(state, *node, due);
    } else if (const JobId* job = std::get_if<JobId>(&subject)) {
      ring_alarm(state, state.jobs.at(*job));
    } else {
      do_chore(state, std::get<Chore>(subject));
    }
  }
}

bool may_schedule(const State& state) { return !has_backlog(state) && state.reconfiguration.awaited.empty(); }

void run_scheduler(State& state) {
  const bool had_work = state.scheduler.has_work();
  while (may_schedule(state)) {
    std::optional<Scheduler::Decision> decision = state.scheduler.decide(state.now);
    if (!decision) break;
    preempt_victims(state, *decision);
    if (decision->start) {
      count_start(state, decision->job, *decision->start);
      start_job(state, decision->job, std::move(*decision->start));
    }
    catch_up(state);
  }
  if (may_schedule(state) && (had_work || !state.edited.empty())) resume_displaced_jobs(state);
}

void save_edited_jobs(State& state) {
  if (state.edited.empty()) return;
  *state.effects.records.mutable_counters() = state.counters;
  for (const JobId id : std::exchange(state.edited, {})) {
    Job& job = state.jobs.at(id);
    *state.effects.records.add_jobs() = job.record();
    state.index(job);
    set_alarm(state, job);
    answer_waiters(state, job);
    tell_triggers(state, job);
    note_change(state, job.record());
    job.pack();
  }
}

}  // namespace

Cluster::Cluster(Site site, Identity identity, pb::Records stored, Time now)
    : state_(std::make_unique<State>(std::move(site), std::move(identity), now)) {
  recover(*state_, std::move(stored));
  catch_up(*state_);
}

Cluster::~Cluster() = default;

void Cluster::on_request(const Caller& caller, pb::Request request, Time now, const pb::JobRecord* saved_job) {
  state_->now = now;
  catch_up(*state_);
  handle_request(*state_, {with_known_name(*state_, caller), request, saved_job});
}

void Cluster::on_filtered(Filtering filtering, Time now) {
  state_->now = now;
  catch_up(*state_);
  filtering.caller.passed_submit_script = true;
  handle_request(*state_, {.caller = filtering.caller, .request = filtering.request, .filtering = &filtering});
}

void Cluster::go_on(Effects::Unfinished unfinished, Time now) {
  state_->now = now;
  catch_up(*state_);
  handle_request(*state_, {.caller = unfinished.caller,
                           .request = unfinished.request,
                           .earlier = unfinished.last_looked_at ? &unfinished : nullptr});
}

Status Cluster::reconfigure(Site next, const Effects::Lookup* request, Time now) {
  State& state = *state_;
  state.now = now;
  SPUR_CHECK(spur::reconfigure(state, std::move(next)));
  if (request == nullptr) return {};
  state.reply_cache.keep(request->request.id(), request->caller.uid, {}, now, state.effects.records);
  state.reconfiguration.askers.push_back({request->caller.session, request->request.tag()});
  return {};
}

void Cluster::on_session_end(SessionId session, bool closed, Time now) {
  state_->now = now;
  end_session(*state_, session, closed);
}

void Cluster::on_agent_message(const AgentLink& link, const pb::FromAgent& message, Time now) {
  state_->now = now;
  handle_agent_message(*state_, link, message);
  const auto node = state_->links.find(link.id);
  if (node == state_->links.end()) return;
  if (message.has_heartbeat()) tend_gpu_trend(*state_);
  if (message.has_sample()) take_sample(*state_, node->second, message.sample());
  if (message.has_gpu_faults()) take_gpu_faults(*state_, node->second, message.gpu_faults());
  if (message.has_gpu_readings()) take_gpu_readings(*state_, node->second, message.gpu_readings());
}

void Cluster::on_link_end(LinkId link, Time now) {
  state_->now = now;
  unlink_node(*state_, link);
}

void Cluster::on_prolog_end(RunId run, const Status& outcome, Time now) {
  state_->now = now;
  take_prolog_outcome(*state_, run, outcome);
}

void Cluster::on_program_start(const Effects::Program& program, Time now) {
  state_->now = now;
  note_program_start(*state_, program);
}

void Cluster::on_outcomes(JobId job, Outcomes outcomes, Time now) {
  state_->now = now;
  catch_up(*state_);
  take_outcomes(*state_, job, std::move(outcomes));
  catch_up(*state_);
  state_->departed.answers.clear();
}

void Cluster::on_clock_step(Time now) {
  for (Node& node : state_->nodes) node.heard_at = now;
  state_->fencing.roll_call.called_at = {};
  state_->remind(Chore::kFencing, now);
  state_->power_saving.tended_at = {};
  state_->remind(Chore::kReconfiguration, now);
}

Effects Cluster::settle(Time now) {
  State& state = *state_;
  state.now = now;
  catch_up(state);
  ring_alarms(state);
  catch_up(state);
  if (!state.backlog.has_had_slice) work_off_a_slice(state);
  catch_up(state);
  state.backlog.has_had_slice = false;
  run_scheduler(state);
  answer_submissions(state);
  catch_up(state);
  save_edited_jobs(state);
  save_charges(state);
  state.reply_cache.expire(now);
  return std::exchange(state.effects, {});
}

std::optional<Time> Cluster::next_wake() const {
  if (has_backlog(*state_) || (state_->scheduler.has_work() && may_schedule(*state_))) return state_->now;
  if (state_->alarms.empty()) return std::nullopt;
  return state_->alarms.begin()->first;
}

void Cluster::note_time_taken(std::chrono::microseconds time) { count_round(*state_, time); }

void Cluster::note_commit(std::chrono::duration<double> time) {
  observe(*state_->statistics.mutable_commit_seconds(), kCommitBounds, time.count());
}

const std::string& Cluster::token_key() const { return state_->token_key; }

std::optional<LinkId> Cluster::link_to_own_job(uid_t uid, JobId job, const std::string& node) const {
  const std::optional<NodeId> id = state_->find_node(node);
  if (!id || !state_->sched_node(*id).allocs.contains(job) || state_->jobs.at(job).uid() != uid) return std::nullopt;
  return state_->node(*id).link;
}

CallerNeeds Cluster::needs(uid_t uid, const pb::Request& request) const { return needs_of(*state_, uid, request); }

}  // namespace spur
