#include "cluster/jobs/waiters.hpp"

#include <algorithm>

#include "cluster/jobs/client_liveness.hpp"
#include "cluster/jobs/selection.hpp"
#include "cluster/queries/progress.hpp"
#include "cluster/requests.hpp"

namespace spur {
namespace {

bool has_started(const Job& job) { return !goes_on(job) || (job.active() && !is_configuring(job.record())); }

std::optional<pb::JobList> array_if_reached(State& state, const Array& array, pb::AwaitJob::Until until) {
  if (!array.unfinished.empty() && !(until == pb::AwaitJob::STARTED && array.outcome.started())) return std::nullopt;
  const auto badness = [&](JobId id) {
    const pb::JobRecord& task = state.jobs.at(id).record();
    return std::pair(shell_status(task.exit()), task.state() != pb::JOB_COMPLETED);
  };
  const JobId worst = *std::max_element(array.records.begin(), array.records.end(),
                                        [&](JobId a, JobId b) { return badness(a) < badness(b); });
  pb::JobList list;
  pb::JobRecord& record = *list.add_jobs()->mutable_record() = state.jobs.at(worst).record();
  // The very worst may have left the queue by now.
  *record.mutable_exit() = array.outcome.worst_exit();
  if (array.outcome.failed() && record.state() == pb::JOB_COMPLETED) record.set_state(pb::JOB_FAILED);
  return list;
}

// An array's id stands for its last task here, as it does for srun.
std::optional<pb::JobList> job_if_at_rest(State& state, JobId id) {
  const Job* job = state.find_job(id);
  if (job != nullptr && is_moving(job->record())) return std::nullopt;
  pb::JobList list;
  if (job != nullptr) *list.add_jobs()->mutable_record() = job->record();
  return list;
}

std::optional<pb::JobList> job_if_reached(State& state, JobId id, pb::AwaitJob::Until until) {
  const std::vector<Job*> components = state.family(id);
  const bool reached = until == pb::AwaitJob::STOPPING
                           ? components.front()->ended()
                           : std::all_of(components.begin(), components.end(), [&](const Job* job) {
                               return until == pb::AwaitJob::STARTED ? has_started(*job) : job->finished();
                             });
  if (!reached) return std::nullopt;
  pb::JobList list;
  for (const Job* job : components) *list.add_jobs()->mutable_record() = job->record();
  return list;
}

std::optional<pb::Reply> reply_if_reached(State& state, JobId id, pb::AwaitJob::Until until,
                                          const Visibility& visibility) {
  // An array's id is also that of its last task, and that task's srun asks about it alone.
  const auto array = state.arrays.find(id);
  const bool whole_array = array != state.arrays.end() && (until != pb::AwaitJob::STOPPING || !state.jobs.contains(id));
  std::optional<pb::JobList> list;
  if (until == pb::AwaitJob::AT_REST) {
    list = job_if_at_rest(state, id);
  } else if (whole_array) {
    list = array_if_reached(state, array->second, until);
  } else if (array == state.arrays.end()) {
    list = job_if_reached(state, id, until);
  } else if (state.jobs.at(id).ended()) {
    *list.emplace().add_jobs()->mutable_record() = state.jobs.at(id).record();
  }
  if (!list) return std::nullopt;
  for (pb::JobInfo& info : *list->mutable_jobs()) visibility.conceal(info);
  list->set_now(to_epoch(state.now));
  list->set_cluster(state.site.contact.cluster);
  pb::Reply reply;
  *reply.mutable_jobs() = std::move(*list);
  return reply;
}

}  // namespace

Answer await_job(State& state, const Call& call) {
  const pb::AwaitJob& request = call.request.await_job();
  const JobId id{request.job()};
  Job* job = state.find_job(id);
  Visibility visibility(state, call.caller);
  if (!sees_any_of(state, id, visibility)) return unknown_job();
  if (request.attend() && job != nullptr && goes_on(*job) && job->spec().kind() == pb::JobSpec::ATTENDED) {
    SPUR_CHECK(check_may_enter(state, call.caller, *job));
    attend(state, *job, job->activity().client_liveness, call.caller.session);
  }
  if (std::optional<pb::Reply> reply = reply_if_reached(state, id, request.until(), visibility)) return reply;
  state.job_waiters.emplace(
      id, JobWaiter{.asker = call.asker(), .until = request.until(), .visibility = std::move(visibility)});
  state.watched_jobs[call.caller.session].insert(id);
  return std::nullopt;
}

Answer await_step(State& state, const Call& call) {
  const pb::AwaitStep& request = call.request.await_step();
  Job* job = state.find_job(JobId{request.job()});
  if (job == nullptr) return unknown_job();
  SPUR_CHECK(check_may_enter(state, call.caller, *job));
  if (job->record().attempt() == request.attempt() && job->lazy_activity) {
    if (const auto entry = job->activity().steps.find(StepId{request.step()}); entry != job->activity().steps.end()) {
      if (request.attend()) attend(state, *job, entry->second.client_liveness, call.caller.session);
      entry->second.waiters.push_back(call.asker());
      state.watched_jobs[call.caller.session].insert(job->id());
      return std::nullopt;
    }
  }
  // The step is over, and only the history has it now.
  pb::Reply reply;
  *reply.mutable_jobs()->add_jobs()->mutable_record() = job->record();
  return reply;
}

Answer withdraw_request(State& state, const Call& call) {
  const Asker withdrawn{call.caller.session, call.request.withdraw().tag()};
  if (const auto watched_jobs = state.watched_jobs.find(withdrawn.session); watched_jobs != state.watched_jobs.end()) {
    for (const JobId id : watched_jobs->second)
      drop_waiters(state, id, [&](Asker asker) { return asker == withdrawn; });
  }
  return pb::Reply{};
}

void answer_waiters(State& state, const Job& job) {
  if (state.job_waiters.empty()) return;
  for (const JobId named : {job.id(), JobId{job.record().array().job()}, JobId{job.record().het().leader()}}) {
    if (!state.jobs.contains(named) && !state.arrays.contains(named)) continue;
    for (auto [waiter, end] = state.job_waiters.equal_range(named); waiter != end;) {
      const std::optional<pb::Reply> reply =
          waiter->second.watch ? reply_to_watch(state, *waiter->second.watch, job)
                               : reply_if_reached(state, named, waiter->second.until, waiter->second.visibility);
      if (reply) state.reply_to(waiter->second.asker).MergeFrom(*reply);
      // srun and salloc learn from another answer that the job's end is saved. This one says that its nodes are free.
      if (reply && !waiter->second.watch && waiter->second.until == pb::AwaitJob::ENDED &&
          job.spec().kind() == pb::JobSpec::ATTENDED)
        state.effects.replies.back().is_early = true;
      waiter = reply ? state.job_waiters.erase(waiter) : std::next(waiter);
    }
  }
}

void drop_waiters(State& state, JobId id, const std::function<bool(Asker)>& picked) {
  for (auto [waiter, end] = state.job_waiters.equal_range(id); waiter != end;) {
    waiter = picked(waiter->second.asker) ? state.job_waiters.erase(waiter) : std::next(waiter);
  }
  Job* job = state.find_job(id);
  if (job == nullptr || !job->lazy_activity) return;
  std::erase_if(job->activity().waiting_steps, [&](const WaitingStep& waiting) { return picked(waiting.asker); });
  for (auto& [step_id, step] : job->activity().steps) std::erase_if(step.waiters, picked);
}

}  // namespace spur
