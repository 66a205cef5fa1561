// The second half of job_life.hpp: ending jobs, taking back their nodes, and letting them leave the queue.
#include <algorithm>

#include "cluster/accounting/charging.hpp"
#include "cluster/accounting/job_assoc.hpp"
#include "cluster/jobs/arrays.hpp"
#include "cluster/jobs/client_liveness.hpp"
#include "cluster/jobs/controller_hooks.hpp"
#include "cluster/jobs/crontabs.hpp"
#include "cluster/jobs/dependencies.hpp"
#include "cluster/jobs/job_life.hpp"
#include "cluster/jobs/mail.hpp"
#include "cluster/jobs/preempt.hpp"
#include "cluster/jobs/queueing.hpp"
#include "cluster/nodes/run_orders.hpp"
#include "cluster/queries/statistics.hpp"
#include "cluster/steps/steps.hpp"

namespace spur {
namespace {

// An attempt that has run for this long was launched well, whatever became of it.
constexpr Minutes kLaunchedWell{10};
constexpr Seconds kPauseAfterFailedProlog{10};  // It may well fail again.
constexpr Seconds kPauseForEachFailedLaunch{2};

// The job has ended and holds nothing any more.
void conclude(State& state, Job& job) {
  job.lazy_activity.reset();
  // Until it has left the queue, the job can be requeued, and needs its environment for that.
  state.edit(job).set_environment_expires(!state.policy().stores_environment && job.state() != pb::JOB_REQUEUED &&
                                          job.spec().kind() == pb::JobSpec::BATCH);
  if (const std::int64_t since = state.counters.queue_since();
      job.record().environment_expires() && (since == 0 || job.record().end_time() < since))
    state.counters.set_queue_since(job.record().end_time());
  run_controller_epilog(state, job);
  if (job.state() == pb::JOB_REQUEUED) {
    if (!ended_for(job.record(), Reason::kJobLaunchFailure)) mail_requeue(state, job);
    return begin_next_attempt(state, job);
  }
  state.note(log::Level::kDebug, "job {} is {}", job.record().id(), state_name(job.state()));
  count_end(state, job);
  note_task_finished(state, job);
  mail_end(state, job);
  wake_dependents(state, job);
  if (job.spec().cron_schedule().empty()) return;
  if (const std::optional<Time> again = next_recurrence(state, job)) begin_next_attempt(state, job, again);
}

void end_component(State& state, Job& job, const Ending& ending) {
  const bool was_requeued = job.state() == pb::JOB_REQUEUED;
  if (job.ended() && !was_requeued) return;
  pb::JobRecord& record = state.edit(job);
  if (!was_requeued) {
    const Time at =
        std::clamp(ending.at.value_or(state.now), std::min(from_epoch(record.start_time()), state.now), state.now);
    charge_job(state, record, at);
    if (record.preemption().mode() == pb::PREEMPT_SUSPEND) record.clear_preemption();
    if (record.state() == pb::JOB_SUSPENDED)
      record.set_suspended_seconds(record.suspended_seconds() + to_epoch(at) - record.suspend_time());
    record.set_end_time(to_epoch(at));
  }
  state.scheduler.dequeue(job.id());
  record.set_state(ending.state);
  record.set_end_reason(ending.reason == Reason::kNone ? ending.limit : std::string(reason_name(ending.reason)));
  *record.mutable_exit() = ending.exit;
  if (ending.cancelled_by) record.set_cancelled_by(*ending.cancelled_by);

  start_waiting_steps(state, job);
  for (const std::uint32_t index : record.unreleased()) {
    const auto node = state.find_node(record.nodes(static_cast<int>(index)).node());
    if (node && index != ending.known_on) state.order(*node, job, stop_order(job));
  }
  if (record.unreleased().empty()) return conclude(state, job);
  refresh_holdings(state, job);
}

std::optional<Time> time_to_leave(const State& state, const Job& job) {
  if (state.policy().min_job_age == Seconds{0}) return std::nullopt;
  return std::max(from_epoch(job.record().end_time() + 1) + state.policy().min_job_age, state.now + Seconds{1});
}

void remove_job(State& state, Job& job) {
  const JobId id = job.id();
  const JobId array{job.record().array().job()};
  const JobId payload{job.record().environment_expires() ? job.record().payload() : 0};
  const std::int64_t end_time = job.record().end_time();
  remove_from_array(state, job);
  state.jobs.erase(id);
  if (payload != JobId{0} && !state.jobs.contains(payload) && !state.arrays.contains(payload))
    state.effects.records.add_expired_environments(number(payload));
  // It is saved with the next commit. Until then a load would only take this job again.
  if (state.counters.queue_since() != 0)
    state.counters.set_queue_since(std::max(state.counters.queue_since(), end_time));
  for (const JobId named : {id, array}) {
    if (!state.jobs.contains(named) && !state.arrays.contains(named)) state.dependents.erase(named);
  }
}

}  // namespace

void begin_next_attempt(State& state, Job& job, std::optional<Time> begin) {
  pb::JobRecord& record = state.edit(job);
  // The attempt that is over stays in the history, and its hold is meant for the next.
  *state.effects.records.add_jobs() = record;
  if (begin) record.mutable_spec()->set_begin_time(to_epoch(*begin));

  pb::JobRecord next;
  next.set_id(record.id());
  next.set_attempt(record.attempt() + 1);
  next.set_restarts(record.restarts() +
                    (ended_for(record, Reason::kJobLaunchFailure) && record.state() == pb::JOB_REQUEUED ? 0 : 1));
  next.set_uid(record.uid());
  next.set_gid(record.gid());
  next.set_user(record.user());
  next.set_association(record.association());
  next.set_payload(record.payload());
  next.set_hold(record.hold());
  next.set_earlier_failure(record.failure().empty() ? record.earlier_failure() : record.failure());
  next.set_time_limit_minutes(record.time_limit_minutes());
  if (!record.failure().empty()) next.set_failed_launches(record.failed_launches());
  next.set_was_preempted(record.has_preemption());
  next.set_qos_is_default(record.qos_is_default());
  next.mutable_closed_partitions()->Swap(record.mutable_closed_partitions());
  next.set_submit_time(to_epoch(state.now));
  Seconds pause = kPauseForEachFailedLaunch * (std::max(next.failed_launches(), 1U) - 1);
  if (ended_for(record, Reason::kPrologFailed)) pause = kPauseAfterFailedProlog;
  next.set_eligible_time(
      std::max(to_epoch(state.now + std::max(state.policy().requeue_delay, pause)), record.spec().begin_time()));
  next.mutable_spec()->Swap(record.mutable_spec());
  next.mutable_requested()->Swap(record.mutable_requested());
  if (record.has_array()) next.mutable_array()->Swap(record.mutable_array());
  if (record.has_het()) next.mutable_het()->Swap(record.mutable_het());
  if (record.has_dependencies()) next.mutable_dependencies()->Swap(record.mutable_dependencies());
  record = std::move(next);
  if (const Partition* partition = own_partition(state, record)) note_default_memory(state, *partition, record);
  record.set_billing(amount_of(charge_of(state, record).tres, kBillingTres));

  index_in_array(state, job);
  watch_dependencies(state, job);
  wake_dependents(state, job);
  state.review_later(job.id());
}

bool may_requeue(State& state, Job& job) {
  const bool whole = !job.record().has_het() || state.components(job).size() == job.record().het().size();
  return job.spec().kind() == pb::JobSpec::BATCH && whole;
}

void end_job(State& state, Job& job, const Ending& ending) {
  const bool by_itself = ending.state == pb::JOB_COMPLETED || ending.state == pb::JOB_FAILED;
  if (by_itself && in_grace(job.record())) return give_way(state, job, ending);
  // The components of a heterogeneous job start together, and have no purpose without the first.
  const bool takes_the_others = job.pending() || job.record().het().offset() == 0;
  end_component(state, job, ending);
  if (!takes_the_others || ending.state == pb::JOB_REQUEUED) return;
  Ending shared = ending;
  shared.known_on.reset();
  for (Job* component : state.components(job)) {
    if (component != &job) end_component(state, *component, shared);
  }
}

void fail_over(State& state, Job& job, bool never_started) {
  const bool again = may_requeue(state, job) && (never_started || job.spec().requeue());
  const Ending ending{.state = again ? pb::JOB_REQUEUED : pb::JOB_NODE_FAIL,
                      .reason = never_started ? Reason::kJobLaunchFailure : Reason::kNodeDown};
  for (Job* component : state.components(job)) {
    if (again && component->finished()) {
      begin_next_attempt(state, *component);
    } else if (!component->pending()) {
      end_component(state, *component, ending);
    }
  }
}

void count_failed_launch(State& state, Job& job, pb::Hold hold) {
  if (job.state() != pb::JOB_REQUEUED) return;
  pb::JobRecord& record = state.edit(job);
  record.set_failed_launches(time_used(record, state.now) < kLaunchedWell ? record.failed_launches() + 1 : 0);
  if (record.failed_launches() >= state.policy().max_batch_requeue) {
    state.note(log::Level::kWarning, "job {} is held: its launch has failed {} times", record.id(),
               record.failed_launches());
    hold = pb::HELD_FOR_LAUNCHES;
  }
  if (hold != pb::NOT_HELD) requeue_job(state, job, hold);
}

void requeue_job(State& state, Job& job, pb::Hold hold) {
  for (Job* component : state.components(job)) {
    pb::JobRecord& record = state.edit(*component);
    if (hold != pb::NOT_HELD || component->finished()) record.set_hold(hold);
    state.review_later(component->id());
    if (component->finished()) {
      begin_next_attempt(state, *component);
    } else if (component->ended()) {
      record.set_state(pb::JOB_REQUEUED);
    } else if (component->active()) {
      end_component(state, *component, {.state = pb::JOB_REQUEUED});
    }
  }
}

void release_share(State& state, Job& job, std::uint32_t node_index) {
  const std::string name = job.record().nodes(static_cast<int>(node_index)).node();
  end_steps_on(state, job, name);
  auto& unreleased = *state.edit(job).mutable_unreleased();
  unreleased.erase(std::remove(unreleased.begin(), unreleased.end(), node_index), unreleased.end());
  if (const auto node = state.find_node(name)) {
    state.scheduler.vacate(job.id(), *node);
    state.node(*node).last_busy_time = to_epoch(state.now);
  }
  if (unreleased.empty()) conclude(state, job);
}

bool survives_loss_of(const Job& job, std::uint32_t node_index) {
  return job.spec().survive_node_failure() && !runs_script(job.record(), node_index) &&
         job.record().unreleased_size() > 1;
}

void lose_share(State& state, Job& job, std::uint32_t node_index) {
  if (job.active() && survives_loss_of(job, node_index)) {
    state.edit(job).add_lost_nodes(node_index);
  } else if (job.active()) {
    state.edit(job).set_failed_node(job.record().nodes(static_cast<int>(node_index)).node());
    fail_over(state, job, false);
  }
  release_share(state, job, node_index);
}

std::optional<std::uint32_t> unreleased_index(const Job& job, const std::string& node) {
  for (const std::uint32_t index : job.record().unreleased()) {
    if (job.record().nodes(static_cast<int>(index)).node() == node) return index;
  }
  return std::nullopt;
}

Time overdue_at(const State& state, const pb::JobRecord& job) {
  const Seconds unkillable = state.policy().unkillable_step_timeout;
  return from_epoch(job.end_time()) + state.policy().kill_wait +
         (unkillable != Seconds{0} ? unkillable : Policy{}.unkillable_step_timeout);
}

bool remove_if_old(State& state, Job& job) {
  const Seconds age = state.policy().min_job_age;
  if (!job.finished() || age == Seconds{0} || from_epoch(job.record().end_time() + 1) + age > state.now) return false;
  const std::vector<Job*> components = state.components(job);
  const auto is_finished = [](const Job* component) { return component->finished(); };
  if (state.edited.contains(job.id()) || !std::all_of(components.begin(), components.end(), is_finished)) return false;
  if (job.alarm) state.alarms.erase({*job.alarm, job.id()});
  remove_job(state, job);
  return true;
}

void set_alarm(State& state, Job& job) {
  std::optional<Time> next;
  const auto consider = [&](std::optional<Time> time) {
    if (time) next = std::min(next.value_or(Time::max()), *time);
  };
  if (job.pending()) consider(next_review(state, job));
  if (job.active()) consider(next_time_limit_mail(job));
  if (job.active()) consider(next_preemption_alarm(state, job.record()));
  if (!job.ended()) consider(next_absence(job));
  if (job.finished()) consider(time_to_leave(state, job));
  if (job.ended() && !job.finished() && overdue_at(state, job.record()) > state.now)
    consider(overdue_at(state, job.record()));
  if (next == job.alarm) return;
  if (job.alarm) state.alarms.erase({*job.alarm, job.id()});
  if (next) state.alarms.emplace(*next, job.id());
  job.alarm = next;
}

void ring_alarm(State& state, Job& job) {
  job.alarm.reset();
  if (remove_if_old(state, job)) return;
  if (job.ended()) refresh_holdings(state, job);
  if (!job.ended()) end_if_unattended(state, job);
  if (job.active()) ring_preemption_alarm(state, job);
  if (job.active()) mail_time_limit(state, job);
  review(state, job);
  set_alarm(state, job);
}

}  // namespace spur
