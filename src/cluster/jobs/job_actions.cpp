#include "cluster/jobs/job_actions.hpp"

#include <algorithm>
#include <csignal>

#include "cluster/jobs/arrays.hpp"
#include "cluster/jobs/crontabs.hpp"
#include "cluster/jobs/job_end.hpp"
#include "cluster/jobs/job_priority.hpp"
#include "cluster/jobs/job_update.hpp"
#include "cluster/jobs/parking.hpp"
#include "cluster/jobs/preempt.hpp"
#include "cluster/jobs/requeue.hpp"
#include "cluster/jobs/selection.hpp"
#include "cluster/jobs/submit_filters.hpp"
#include "cluster/jobs/suspension.hpp"
#include "cluster/requests.hpp"
#include "cluster/steps/steps.hpp"
#include "model/failure.hpp"
#include "model/gpu_work.hpp"
#include "model/job_filter.hpp"
#include "model/limits.hpp"

namespace spur {
namespace {

Failed not_now(std::string message) { return fail(Error{.code = Errc::kBusy, .message = std::move(message)}); }

// One request's action, applied to one job after another.
class JobAction {
 public:
  JobAction(State& state, const Call& call)
      : state_(state), call_(call), caller_(call.caller), request_(call.request.act_on_jobs()) {}

  Status apply(Job& job, std::optional<StepId> step) const {
    if (step) return on_step(job, *step);
    switch (request_.action()) {
      case pb::ActOnJobs::CANCEL:
        return cancel(job);
      case pb::ActOnJobs::SIGNAL:
        return request_.signal() == SIGKILL && request_.scope() != pb::SIGNAL_BATCH_SHELL
                   ? cancel(job)
                   : signal(job, request_.scope(), std::nullopt);
      case pb::ActOnJobs::HOLD:
        return change_hold(job, pb::HELD_BY_ADMIN);
      case pb::ActOnJobs::USER_HOLD:
        return change_hold(job, pb::HELD_BY_USER);
      case pb::ActOnJobs::RELEASE:
        return change_hold(job, pb::NOT_HELD);
      case pb::ActOnJobs::REQUEUE:
        return requeue(job, pb::NOT_HELD);
      case pb::ActOnJobs::REQUEUE_HOLD:
        return requeue(job, request_.special_exit() ? pb::HELD_FOR_EXIT_CODE : pb::HELD_BY_USER);
      case pb::ActOnJobs::SUSPEND:
        return suspend(job);
      case pb::ActOnJobs::RESUME:
        return resume(job);
      case pb::ActOnJobs::PARK:
        return park(job);
      case pb::ActOnJobs::UNPARK:
        return unpark(job);
      case pb::ActOnJobs::UPDATE:
        return update_job(state_, caller_, job,
                          SPUR_TRY(filtered_update(state_, call_, job)).value_or(request_.update()));
      case pb::ActOnJobs::TOP:
        return move_to_top(state_, caller_, job);
      case pb::ActOnJobs::NOTIFY:
        return notify(job);
      default:
        return fail("Requested operation not supported on this system");
    }
  }

 private:
  // The site's script may add changes of its own, or put another priority in place of the hold or the release.
  Status change_hold(Job& job, pb::Hold hold) const {
    std::optional<pb::JobUpdate> update = SPUR_TRY(filtered_update(state_, call_, job));
    if (!update) return hold_job(state_, caller_, job, hold);
    const bool stands =
        update->spec().has_priority() && update->spec().priority() == update_meant_by(call_.request)->spec().priority();
    if (stands) update->mutable_spec()->clear_priority();
    SPUR_CHECK(update_job(state_, caller_, job, *update));
    return stands ? hold_job(state_, caller_, job, hold) : Status();
  }

  Status cancel(Job& job) const {
    if (job.ended() && job.state() != pb::JOB_REQUEUED) return job_is_over();
    if (!job.spec().cron_schedule().empty() && state_.policy().cron_needs_explicit_cancel && !request_.cron()) {
      return fail("Cannot cancel scrontab jobs without --cron flag");
    }
    end_job(state_, job, {.state = pb::JOB_CANCELLED, .cancelled_by = caller_.uid});
    return {};
  }

  Status notify(const Job& job) const {
    constexpr std::size_t kLongestMessage = 4096;
    if (job.ended()) return job_is_over();
    if (job.pending() || is_unlaunched(job.record())) return not_now("Job is pending execution");
    if (request_.message().size() > kLongestMessage) return fail("A message may have {} bytes", kLongestMessage);
    pb::RunOrder order;
    order.set_notice(printable(request_.message()));
    const pb::NodeShare& first = job.record().nodes(static_cast<int>(job.record().unreleased(0)));
    if (const std::optional<NodeId> node = state_.find_node(first.node())) state_.order(*node, job, order);
    return {};
  }

  Status set_step_time_limit(Job& job, Step& step) const {
    const pb::JobUpdate& update = request_.update();
    const std::int64_t present = step.record.time_limit_minutes();
    if (!update.spec().has_time_limit_minutes() && !update.has_time_limit_change_minutes())
      return fail("Only the TimeLimit of a step can be changed");
    const bool is_relative = update.has_time_limit_change_minutes();
    const std::int64_t minutes =
        is_relative ? present + update.time_limit_change_minutes() : update.spec().time_limit_minutes();
    if ((is_relative && (present == 0 || minutes <= 0)) || minutes > limits::kTimeLimitMinutes)
      return fail("Requested time limit is invalid (missing or exceeds some limit)");
    change_step_time_limit(state_, job, step, static_cast<std::uint32_t>(minutes));
    return {};
  }

  Status signal(Job& job, pb::SignalScope scope, std::optional<StepId> step) const {
    if (job.ended()) return job_is_over();
    if (job.pending()) return not_now("Job is pending execution");
    pb::RunOrder order;
    pb::Signal& signal = *order.mutable_signal();
    signal.set_signal(request_.action() == pb::ActOnJobs::CANCEL ? SIGKILL : request_.signal());
    signal.set_steps(scope != pb::SIGNAL_BATCH_SHELL);
    signal.set_batch_shell(scope != pb::SIGNAL_STEPS);
    signal.set_batch_children(scope == pb::SIGNAL_EVERYTHING);
    if (step) signal.set_only_step(number(*step));
    state_.order_all(job, order);
    if (!step && (signal.signal() == SIGSTOP || signal.signal() == SIGCONT))
      state_.edit(job).set_stopped(signal.signal() == SIGSTOP);
    return {};
  }

  Status on_step(Job& job, StepId id) const {
    const bool cancels = request_.action() == pb::ActOnJobs::CANCEL;
    const bool updates = request_.action() == pb::ActOnJobs::UPDATE && id != kBatchStep;
    if (!cancels && !updates && request_.action() != pb::ActOnJobs::SIGNAL)
      return fail("Requested operation not supported on a job step");
    if (job.ended()) return job_is_over();
    if (job.pending() || !job.activity().steps.contains(id)) return unknown_job();
    if (updates) return set_step_time_limit(job, job.activity().steps.at(id));
    if (id == kBatchStep) return signal(job, pb::SIGNAL_BATCH_SHELL, std::nullopt);
    if (!cancels) return signal(job, pb::SIGNAL_STEPS, id);
    stop_step(state_, job, job.activity().steps.at(id), caller_.uid);
    return {};
  }

  Status requeue(Job& job, pb::Hold hold) const {
    if (job.spec().kind() != pb::JobSpec::BATCH) return fail("Only batch jobs are accepted or processed");
    if (job.pending() && hold != pb::NOT_HELD) return hold_job(state_, caller_, job, hold);
    if (!job.spec().cron_schedule().empty() && !job.ended()) return skip_to_next_time(job, hold);
    if (job.pending()) return not_now("Job is pending execution");
    if (!job.spec().requeue()) {
      return fail(Error{.message = "Requested operation is presently disabled",
                        .cause = "the job may not be requeued",
                        .cure = "`scontrol update JobId=ID Requeue=1` allows it"});
    }
    if (job.record().has_het() && state_.components(job).size() != job.record().het().size()) return unknown_job();
    if (is_admin_hold(job.record().hold()) && !is_operator(state_, caller_))
      return denied("an administrator has held the job");
    requeue_job(state_, job, hold);
    return {};
  }

  Status skip_to_next_time(Job& job, pb::Hold hold) const {
    const std::optional<Time> next =
        next_cron_time(job.spec(), std::max(state_.now, from_epoch(job.spec().begin_time())));
    if (!next) return fail("The job's schedule has no later time");
    state_.edit(job).mutable_spec()->set_begin_time(to_epoch(*next));
    if (job.pending()) state_.edit(job).set_eligible_time(0);
    requeue_job(state_, job, hold);
    return {};
  }

  Status suspend(Job& job) const {
    if (!is_operator(state_, caller_)) return denied("only an administrator may suspend a job");
    if (job.ended()) return job_is_over();
    if (job.state() != pb::JOB_RUNNING)
      return not_now(job.pending() ? "Job is pending execution" : "Job is not running");
    suspend_job(state_, job);
    return {};
  }

  // As in Slurm, it shares its CPUs with whatever was started on them meanwhile: the administrator has asked for that.
  Status resume(Job& job) const {
    if (!is_operator(state_, caller_)) return denied("only an administrator may resume a job");
    if (job.ended()) return job_is_over();
    if (job.state() != pb::JOB_SUSPENDED) return not_now("Job is not suspended");
    if (job.record().has_parking()) return unpark(job);
    resume_job(state_, job);
    return {};
  }

  Status park(Job& job) const {
    if (job.ended()) return job_is_over();
    if (phase_of(job.record()) != Phase::kRunning || in_grace(job.record()))
      return not_now(job.pending() ? "Job is pending execution" : "Job is not running");
    if (!holds_gpus(job.record()) && !job.record().has_het()) return fail("Job has no GPU to give up");
    const ParkingRoom room = find_parking_room(state_, std::array{&job}).front();
    if (!room) return fail("Job cannot be parked ({})", room.error().message);
    park_job(state_, job, *room, caller_.uid);
    return {};
  }

  Status unpark(Job& job) const {
    if (job.ended()) return job_is_over();
    const pb::Parking& parking = job.record().parking();
    if (!job.record().has_parking()) return not_now("Job is not parked");
    if (parking.has_by_uid() && parking.by_uid() != caller_.uid && parking.by_uid() != job.uid() &&
        !is_operator(state_, caller_))
      return denied("an administrator has parked the job");
    recall_parked_job(state_, job);
    return {};
  }

  State& state_;
  const Call& call_;
  const Caller& caller_;
  const pb::ActOnJobs& request_;
};

bool is_beside_the_point(const Error& error) {
  return error.code == Errc::kFinished || error.code == Errc::kBusy || error.code == Errc::kNotFound;
}

// An id that stands for several records succeeds if the action applied to any, and none was refused for a real cause.
Status act_on_selection(State& state, const Call& call, const QueueFilter& others, const pb::JobSelector& selector) {
  std::vector<Job*> jobs = select_jobs(state, selector);
  // A step belongs to one record, though its id may stand for a whole array or heterogeneous job.
  const bool bare_step = selector.has_step() && selector.tasks().empty() && !selector.has_het_offset();
  std::erase_if(jobs, [&](const Job* job) {
    return bare_step && job->record().has_array() && job->record().id() != selector.job();
  });
  if (jobs.empty()) return unknown_job();
  SPUR_CHECK(check_may_act_on(state, call.caller, *jobs.front()));
  std::erase_if(jobs, [&](const Job* job) { return !others.admits(*job); });

  const std::optional<StepId> step = selector.has_step() ? std::optional(StepId{selector.step()}) : std::nullopt;
  Status beside_the_point;
  bool applied = false;
  for (Job* job : jobs) {
    if (job->pending() && is_array_remainder(job->record()) && !selector.tasks().empty()) {
      job = &split_off(state, *job, IndexSet(selector.tasks()).intersection(IndexSet(job->record().array().waiting())));
    }
    Status outcome = JobAction(state, call).apply(*job, step);
    applied |= outcome.has_value();
    if (outcome) continue;
    if (!is_beside_the_point(outcome.error())) return outcome;
    beside_the_point = outcome;
  }
  return applied ? Status{} : beside_the_point;
}

void add_refusal(pb::Acted& acted, const pb::JobSelector& selector, const Error& error) {
  pb::Acted::Refusal& refusal = *acted.add_refusals();
  *refusal.mutable_job() = selector;
  *refusal.mutable_failure() = to_failure(error);
}

bool names_only_tasks(const pb::JobSelector& selector) {
  return !selector.tasks().empty() && !selector.has_step() && !selector.has_het_offset();
}

// For each array that several ids name tasks of, those of the tasks that still share a record.
std::map<JobId, IndexSet> waiting_tasks_named(const State& state, const pb::JobFilter& filter) {
  std::map<JobId, std::vector<const pb::JobSelector*>> by_array;
  for (const pb::JobSelector& selector : filter.jobs()) {
    if (names_only_tasks(selector) && state.arrays.contains(JobId{selector.job()}))
      by_array[JobId{selector.job()}].push_back(&selector);
  }
  std::map<JobId, IndexSet> named;
  for (const auto& [array, selectors] : by_array) {
    if (selectors.size() == 1) continue;
    IndexRanges listed;
    IndexRanges waiting;
    for (const pb::JobSelector* selector : selectors) listed.MergeFrom(selector->tasks());
    for (const JobId id : state.arrays.at(array).shared) {
      if (state.jobs.at(id).pending()) waiting.MergeFrom(state.jobs.at(id).record().array().waiting());
    }
    named[array] = IndexSet(listed).intersection(IndexSet(waiting));
  }
  return named;
}

// The waiting tasks of an array are dealt with all at once, or each would cost a record and a copy of all the others.
void act_on_ids(State& state, const Call& call, const QueueFilter& others, pb::Acted& acted) {
  const pb::ActOnJobs& request = call.request.act_on_jobs();
  std::vector<const pb::JobSelector*> selectors(request.filter().jobs().pointer_begin(),
                                                request.filter().jobs().pointer_end());
  // The job that goes to the top last ends up first.
  if (request.action() == pb::ActOnJobs::TOP) std::reverse(selectors.begin(), selectors.end());
  std::map<JobId, IndexSet> waiting;
  if (request.action() != pb::ActOnJobs::TOP) waiting = waiting_tasks_named(state, request.filter());
  std::map<JobId, Status> outcomes;
  for (const auto& [array, tasks] : waiting) {
    pb::JobSelector together;
    together.set_job(number(array));
    *together.mutable_tasks() = tasks.to_ranges();
    if (!tasks.empty()) outcomes[array] = act_on_selection(state, call, others, together);
  }
  for (const pb::JobSelector* selector : selectors) {
    const JobId id{selector->job()};
    pb::JobSelector rest = *selector;
    Status outcome;
    bool has_waiting_tasks = false;
    if (names_only_tasks(*selector) && outcomes.contains(id)) {
      const IndexSet own(selector->tasks());
      const IndexSet left = own.without(waiting.at(id));
      *rest.mutable_tasks() = left.to_ranges();
      has_waiting_tasks = left.size() != own.size();
      if (has_waiting_tasks) outcome = outcomes.at(id);
    }
    if (!has_waiting_tasks) {
      outcome = act_on_selection(state, call, others, *selector);
    } else if (!rest.tasks().empty()) {
      const Status of_rest = act_on_selection(state, call, others, rest);
      if (of_rest ? !outcome && is_beside_the_point(outcome.error()) : !is_beside_the_point(of_rest.error()))
        outcome = of_rest;
    }
    if (!outcome) add_refusal(acted, *selector, outcome.error());
  }
}

// The jobs that a filter without ids picks, in the order of their ids.
struct Matches {
  std::vector<Job*> jobs;
  std::optional<JobId> last_looked_at;  // This is set if the lower ids have yet to be looked at.
  bool has_matched = false;             // This counts the earlier turns too.
};

// A filter without ids picks only among the jobs that the caller may act on. Cancelling a long queue takes several
// turns. It begins with the latest jobs, so that none starts because one that it waited for has gone.
Result<Matches> jobs_matching(State& state, const Call& call) {
  constexpr std::size_t kMostLookedAtInTurn = 10'000;
  constexpr std::size_t kMostCancelledInTurn = 500;
  const pb::ActOnJobs& request = call.request.act_on_jobs();
  const pb::JobFilter& filter = request.filter();
  const QueueFilter others(filter);
  const bool administrator = is_operator(state, call.caller);
  const auto& users = filter.uids();
  const bool names_others =
      !administrator && !users.empty() && std::find(users.begin(), users.end(), call.caller.uid) == users.end();
  // A coordinator's word reaches other people's jobs only where it names their users or their accounts.
  const bool may_coordinate = names_others || !filter.accounts().empty();
  const auto coordinates = [&](const pb::JobRecord& record) {
    return state.assoc_table.coordinates(call.caller.user, record.spec().account());
  };
  const bool passes_over_pending = request.action() == pb::ActOnJobs::SIGNAL && request.signal() != SIGKILL &&
                                   !names_others && !request.must_match();
  Matches matches;
  std::size_t looked_at = 0;
  auto next = call.earlier != nullptr ? state.jobs.lower_bound(*call.earlier->last_looked_at) : state.jobs.end();
  while (next != state.jobs.begin() && !matches.last_looked_at) {
    Job& job = (--next)->second;
    const bool own = administrator || job.uid() == call.caller.uid;
    if (job.finished() || !(own || may_coordinate) || (job.pending() && passes_over_pending)) continue;
    if (others.admits(job) && (own || job.glance(coordinates))) matches.jobs.push_back(&job);
    const bool is_spent = ++looked_at == kMostLookedAtInTurn || matches.jobs.size() == kMostCancelledInTurn;
    if (is_spent && request.action() == pb::ActOnJobs::CANCEL) matches.last_looked_at = job.id();
  }
  std::reverse(matches.jobs.begin(), matches.jobs.end());
  matches.has_matched = !matches.jobs.empty() || (call.earlier != nullptr && call.earlier->has_matched);
  if (matches.last_looked_at || matches.has_matched) return matches;
  if (names_others) return denied("the jobs belong to another user");
  if (request.must_match()) return unknown_job();
  return matches;
}

}  // namespace

std::vector<Job*> jobs_to_act_on(State& state, const Call& call) {
  const pb::JobFilter& filter = call.request.act_on_jobs().filter();
  if (filter.jobs().empty()) return jobs_matching(state, call).value_or(Matches{}).jobs;
  const QueueFilter others(filter);
  std::map<JobId, Job*> named;
  for (const pb::JobSelector& selector : filter.jobs()) {
    for (Job* job : select_jobs(state, selector)) {
      if (check_may_act_on(state, call.caller, *job) && others.admits(*job)) named.emplace(job->id(), job);
    }
  }
  std::vector<Job*> jobs;
  jobs.reserve(named.size());
  for (const auto& [id, job] : named) jobs.push_back(job);
  return jobs;
}

Answer act_on_jobs(State& state, const Call& call) {
  const pb::JobFilter& filter = call.request.act_on_jobs().filter();
  pb::Reply reply;
  pb::Acted& acted = *reply.mutable_acted();
  if (call.filtering != nullptr)
    *acted.mutable_messages() = {call.filtering->messages.begin(), call.filtering->messages.end()};
  if (!filter.jobs().empty()) {
    act_on_ids(state, call, QueueFilter(filter), acted);
    return reply;
  }
  if (call.earlier != nullptr) acted = call.earlier->acted;
  const Matches matches = SPUR_TRY(jobs_matching(state, call));
  for (Job* job : matches.jobs) {
    const Status outcome = JobAction(state, call).apply(*job, std::nullopt);
    if (outcome || outcome.error().code == Errc::kFinished || outcome.error().code == Errc::kBusy) continue;
    pb::JobSelector selector;
    selector.set_job(job->record().id());
    add_refusal(acted, selector, outcome.error());
  }
  if (!matches.last_looked_at) return reply;
  Effects::Unfinished& rest = put_off(state, call);
  rest.last_looked_at = matches.last_looked_at;
  rest.has_matched = matches.has_matched;
  rest.acted = std::move(acted);
  return std::nullopt;
}

}  // namespace spur
