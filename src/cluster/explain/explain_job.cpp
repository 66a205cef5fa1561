// `spur why`, for the jobs that wait. The command reads about the others in the history.
#include <algorithm>

#include "cluster/accounting/job_assoc.hpp"
#include "cluster/explain/alternatives.hpp"
#include "cluster/explain/competing_jobs.hpp"
#include "cluster/explain/own_blockers.hpp"
#include "cluster/explain/partition_blockers.hpp"
#include "cluster/jobs/obstacles.hpp"
#include "cluster/jobs/queueing.hpp"
#include "cluster/jobs/selection.hpp"
#include "cluster/requests.hpp"
#include "model/index_set.hpp"
#include "model/job_filter.hpp"
#include "syntax/job_ids.hpp"

namespace spur {
namespace explain {
namespace {

constexpr std::size_t kMostArrayRecords = 3;
constexpr std::size_t kMostArrayRecordsLookedAt = 100'000;

// A heterogeneous job waits as a whole, so any component stands for all.
std::vector<const Job*> waiting_records(const State& state, const pb::JobSelector& selector) {
  std::vector<const Job*> jobs;
  const auto array = state.arrays.find(JobId{selector.job()});
  if (array == state.arrays.end() || !selector.tasks().empty() || selector.has_het_offset()) {
    jobs = select_jobs(state, selector);
  } else {
    for (const JobId id : array->second.shared) jobs.push_back(&state.jobs.at(id));
    for (const JobId id : array->second.unfinished) {
      if (jobs.size() >= kMostArrayRecordsLookedAt) break;
      if (!array->second.shared.contains(id)) jobs.push_back(&state.jobs.at(id));
    }
  }
  std::erase_if(jobs, [](const Job* job) { return !job->pending(); });
  if (!jobs.empty() && jobs.front()->record().has_het()) {
    jobs = state.components(*jobs.front());
    std::erase_if(jobs, [](const Job* job) { return !job->pending(); });
  } else if (jobs.size() > kMostArrayRecords) {
    jobs.resize(kMostArrayRecords);
  }
  return jobs;
}

// Returns how many of the record's tasks come before the first that was asked about.
std::uint32_t keep_selected_tasks(const pb::JobSelector& selector, pb::JobRecord& job) {
  if (!is_array_remainder(job) || selector.tasks().empty()) return 0;
  const IndexSet waiting(job.array().waiting());
  const IndexSet selected = waiting.intersection(IndexSet(selector.tasks()));
  *job.mutable_array()->mutable_waiting() = selected.to_ranges();
  return waiting.intersection(IndexSet({{0, selected.min(), 1}})).size() - 1;
}

void add_other_components(Findings& findings, const Job& job) {
  const std::vector<const Job*> components = findings.state.components(job);
  for (const Job* component : components) {
    if (!component->pending()) findings.add(blocker::Cleaning{format_job_id(component->record())});
  }
  if (components.size() > 1 && findings.blockers.empty()) findings.add(blocker::OtherComponents{});
}

// A job that is not in the queue would join its end, once all that keeps it out is over.
std::int64_t estimate_from_outside(const Findings& findings, std::span<const Blocker> own_blockers) {
  const State& state = findings.state;
  std::int64_t free_to_start = 0;
  for (const Blocker& blocker : own_blockers) {
    if (blocker.until == 0) return 0;
    free_to_start = std::max(free_to_start, blocker.until);
  }
  const pb::JobRecord* job = &findings.job;
  if (free_to_start == 0 || job->has_het()) return 0;
  const Result<ShapeQueueRef> shape_queue = joint_shape_queue(state, {&job, 1});
  if (!shape_queue) return 0;
  const Shape shape = (*shape_queue)->shape();
  if (state.scheduler.limits().bars_start(shape.charges(state.now))) return 0;
  const std::optional<Slot> slot = state.scheduler.forecast(shape, state.now);
  const std::int64_t has_room = expected_start_of(state, slot ? &*slot : nullptr);
  return has_room == 0 ? 0 : std::max(has_room, free_to_start);
}

void add_estimate(const Findings& findings, std::size_t own_blockers, pb::Wait& wait) {
  const State& state = findings.state;
  if (!state.scheduler.is_queued(findings.leader()))
    return wait.set_expected_start(estimate_from_outside(findings, std::span(findings.blockers).first(own_blockers)));
  const Slot* slot = state.scheduler.forecast(findings.leader(), state.now);
  wait.set_expected_start(expected_start_of(state, slot));
  if (wait.expected_start() != 0)
    wait.set_expected_nodes(node_list_of(slot->allocation.at(findings.job.het().offset())));
}

void explain_record(Findings findings, const Job& job, std::uint32_t earlier_tasks, pb::Wait& wait) {
  wait.set_reason(std::string(pending_reason(findings.state, job)));
  add_own_blockers(findings);
  const std::size_t own_blockers = findings.blockers.size();
  add_partition_blockers(findings);
  add_other_components(findings, job);
  add_preemption(findings);
  list_competing_jobs(findings, wait);
  // The scheduler's estimate is for the first waiting task of an array.
  if (earlier_tasks == 0) add_estimate(findings, own_blockers, wait);
  if (earlier_tasks != 0) findings.add(blocker::EarlierTasks{earlier_tasks});
  wait.set_earliest_start(findings.earliest_start);
  for (pb::Blocker& blocker : findings.told_blockers()) *wait.add_blockers() = std::move(blocker);
}

}  // namespace
}  // namespace explain

Answer explain_job(const State& state, const Call& call) {
  const pb::JobSelector& selector = call.request.explain_job().job();
  pb::Reply reply;
  pb::Explanation& explanation = *reply.mutable_explanation();
  explanation.set_now(to_epoch(state.now));
  explain::Trials trials(state);
  const Visibility visibility(state, call.caller);
  std::vector<const Job*> jobs = explain::waiting_records(state, selector);
  std::erase_if(jobs, [&](const Job* job) { return !sees_job(visibility, *job); });
  for (const Job* job : jobs) {
    pb::Wait& wait = *explanation.add_waits();
    *wait.mutable_job() = job->record();
    const std::uint32_t earlier_tasks = explain::keep_selected_tasks(selector, *wait.mutable_job());
    explain::explain_record({state, visibility, trials, wait.job()}, *job, earlier_tasks, wait);
  }
  // The alternatives come last, because they may use up the allowance of work.
  for (pb::Wait& wait : *explanation.mutable_waits()) {
    explain::add_alternatives({state, visibility, trials, wait.job()}, call.caller, wait);
    if (wait.job().has_het() && !wait.alternatives().empty()) break;
  }
  for (pb::Wait& wait : *explanation.mutable_waits()) visibility.conceal(*wait.mutable_job());
  for (const Job* job : jobs) job->pack();
  explanation.set_cut_short(trials.gave_up());
  return reply;
}

}  // namespace spur
