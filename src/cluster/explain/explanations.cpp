// `spur why`, for the jobs that wait. The command reads about the others in the history.
#include <algorithm>

#include "cluster/accounting/job_assoc.hpp"
#include "cluster/explain/inquiry.hpp"
#include "cluster/jobs/queueing.hpp"
#include "cluster/jobs/selection.hpp"
#include "cluster/requests.hpp"
#include "model/index_set.hpp"
#include "model/job_filter.hpp"
#include "syntax/job_ids.hpp"
#include "syntax/plain_words.hpp"

namespace spur {
namespace answers {
namespace {

constexpr std::size_t kMostArrayRecords = 3;
constexpr std::size_t kMostArrayRecordsLookedAt = 100'000;

// A heterogeneous job waits as a whole, so any component stands for all.
std::vector<Job*> waiting_records(State& state, const pb::JobSelector& selector) {
  std::vector<Job*> jobs;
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

void add_company(Inquiry& inquiry, Job& job) {
  const std::vector<Job*> components = inquiry.state.components(job);
  for (const Job* component : components) {
    if (component->pending()) continue;
    inquiry.add_blocker(pb::Blocker::CLEANING, fmt::format("the last attempt of {} has yet to leave its nodes",
                                                           format_job_id(component->record())));
  }
  if (components.size() > 1 && inquiry.wait.blockers().empty())
    inquiry.add_blocker(pb::Blocker::RESOURCES, "it has room, but starts only together with the other components");
}

// A job that is not in the queue would join its end, once all that keeps it out is over.
void add_estimate_from_outside(Inquiry& inquiry, std::int64_t free_to_start) {
  const pb::JobRecord* job = &inquiry.job();
  const Result<ShapeQueueRef> shape_queue = joint_shape_queue(inquiry.state, {&job, 1});
  if (!shape_queue || job->has_het() ||
      inquiry.state.scheduler.limits().bars_start((*shape_queue)->shape.charges(inquiry.state.now)))
    return;
  const std::optional<Slot> slot = inquiry.state.scheduler.forecast((*shape_queue)->shape, inquiry.state.now);
  const std::int64_t has_room = expected_start_of(inquiry.state, slot ? &*slot : nullptr);
  if (has_room != 0) inquiry.wait.set_expected_start(std::max(has_room, free_to_start));
}

void add_estimate(Inquiry& inquiry, int own_blockers) {
  State& state = inquiry.state;
  if (state.scheduler.is_queued(inquiry.leader())) {
    const Slot* slot = state.scheduler.forecast(inquiry.leader(), state.now);
    inquiry.wait.set_expected_start(expected_start_of(state, slot));
    if (inquiry.wait.expected_start() != 0)
      inquiry.wait.set_expected_nodes(node_list_of(slot->allocation.at(inquiry.job().het().offset())));
    return;
  }
  std::int64_t free_to_start = 0;
  for (int i = 0; i < own_blockers; ++i) {
    if (inquiry.wait.blockers(i).until() == 0) return;
    free_to_start = std::max(free_to_start, inquiry.wait.blockers(i).until());
  }
  if (free_to_start != 0) add_estimate_from_outside(inquiry, free_to_start);
}

void explain_record(Inquiry& inquiry, Job& job, const pb::JobSelector& selector) {
  *inquiry.wait.mutable_job() = job.record();
  inquiry.wait.set_reason(std::string(pending_reason(inquiry.state, job)));
  const std::uint32_t earlier_tasks = keep_selected_tasks(selector, *inquiry.wait.mutable_job());
  add_own_blockers(inquiry);
  const int own_blockers = inquiry.wait.blockers_size();
  add_partition_blockers(inquiry);
  add_company(inquiry, job);
  add_rivals(inquiry);
  if (earlier_tasks == 0) return add_estimate(inquiry, own_blockers);
  // The scheduler's word is about the first of them.
  inquiry.add_blocker(pb::Blocker::PRIORITY,
                      fmt::format("it comes after {} of its array", spoken_count(earlier_tasks, "waiting task")));
}

}  // namespace

void hide_private_blockers(const PrivateData& hidden, pb::Wait& wait) {
  for (pb::Blocker& blocker : *wait.mutable_blockers()) {
    const pb::Blocker::Kind kind = blocker.kind();
    const bool is_of_room = kind == pb::Blocker::RESOURCES || kind == pb::Blocker::NODES;
    const bool is_of_reservation = kind == pb::Blocker::RESERVATION && !blocker.text().starts_with("its reservation");
    std::string text;
    if (is_of_room && hidden.nodes) text = "the nodes that it could use have no room for it now";
    if (kind == pb::Blocker::PARTITION && hidden.partitions) text = "its partition cannot start it as it is";
    if (is_of_reservation && (hidden.reservations || hidden.nodes)) text = "nodes that it needs are reserved";
    if (text.empty()) continue;
    blocker.Clear();
    blocker.set_kind(kind);
    blocker.set_text(std::move(text));
  }
}

}  // namespace answers

Answer explain_job(State& state, const Call& call) {
  const pb::JobSelector& selector = call.request.explain_job().job();
  pb::Reply reply;
  pb::Explanation& explanation = *reply.mutable_explanation();
  explanation.set_now(to_epoch(state.now));
  answers::Trials trials(state);
  const Visibility visibility(state, call.caller);
  std::vector<Job*> jobs = answers::waiting_records(state, selector);
  std::erase_if(jobs, [&](const Job* job) { return !sees_job(visibility, *job); });
  for (Job* job : jobs) {
    answers::Inquiry inquiry{state, visibility, trials, *explanation.add_waits()};
    answers::explain_record(inquiry, *job, selector);
  }
  // These come last, because they may use up the allowance.
  for (pb::Wait& wait : *explanation.mutable_waits()) {
    answers::Inquiry inquiry{state, visibility, trials, wait};
    answers::add_alternatives(inquiry, call.caller);
    if (wait.job().has_het() && !wait.alternatives().empty()) break;
  }
  for (pb::Wait& wait : *explanation.mutable_waits()) {
    answers::hide_private_blockers(visibility.hidden(), wait);
    visibility.conceal(*wait.mutable_job());
  }
  for (Job* job : jobs) job->pack();
  explanation.set_cut_short(trials.gave_up());
  return reply;
}

}  // namespace spur
