#include "cluster/explain/competing_jobs.hpp"

#include <algorithm>

#include "cluster/explain/proposal.hpp"
#include "cluster/jobs/selection.hpp"
#include "syntax/hostlist.hpp"
#include "syntax/job_ids.hpp"
#include "syntax/plain_words.hpp"

namespace spur::explain {
namespace {

constexpr std::size_t kMostJobsNamed = 8;
constexpr std::size_t kMostJobsCounted = 2000;
constexpr std::size_t kMostQueuesLookedAt = 2000;

std::vector<std::string> typed_ids(const State& state, const std::vector<JobId>& jobs) {
  std::vector<std::string> ids;
  ids.reserve(jobs.size());
  for (const JobId id : jobs)
    ids.push_back(state.jobs.at(id).glance([](const pb::JobRecord& job) { return format_job_id(job); }));
  return ids;
}

// The few that come first, of those that the caller may see.
template <class Order>
std::vector<JobId> foremost(const Findings& findings, std::vector<std::pair<Order, JobId>> jobs) {
  std::erase_if(jobs,
                [&](const auto& job) { return !sees_job(findings.visibility, findings.state.jobs.at(job.second)); });
  const std::size_t count = std::min(jobs.size(), kMostJobsNamed);
  std::partial_sort(jobs.begin(), jobs.begin() + count, jobs.end());
  std::vector<JobId> ids;
  ids.reserve(count);
  for (std::size_t i = 0; i < count; ++i) ids.push_back(jobs[i].second);
  return ids;
}

std::vector<JobId> first_to_end(const Findings& findings, const std::set<JobId>& holders) {
  std::vector<std::pair<Time, JobId>> jobs;
  for (const JobId id : holders) {
    const std::int64_t end = findings.state.jobs.at(id).record().end_time();
    jobs.emplace_back(end == 0 ? Time::max() : from_epoch(end), id);
  }
  return foremost(findings, std::move(jobs));
}

std::vector<JobId> first_in_queue(const Findings& findings, const std::map<JobId, Place>& ahead) {
  std::vector<std::pair<Place, JobId>> jobs;
  jobs.reserve(ahead.size());
  for (const auto& [id, place] : ahead) jobs.emplace_back(place, id);
  return foremost(findings, std::move(jobs));
}

// A job that a limit bars holds nobody up.
bool competes_for(Findings& findings, const Shape& shape, const std::vector<bool>& nodes) {
  const State& state = findings.state;
  if (state.scheduler.limits().in_use() && state.scheduler.limits().bars_start(shape.charges(state.now))) return false;

  for (const Shape::Component& component : shape.components) {
    for (const NodeId id : *component.eligible) {
      if (!findings.trials.spend(1)) return false;
      if (nodes[number(id)]) return true;
    }
  }
  return false;
}

void describe_competitor(const pb::JobRecord& job, pb::CompetingJob& competitor) {
  competitor.set_id(format_job_id(job));
  competitor.set_user(job.user());
  competitor.set_name(job.spec().name());
  competitor.set_state(job.state());
  competitor.set_nodes(fold_hosts(job.nodes()));
  competitor.set_priority(job.priority());
  competitor.set_time(job.state() == pb::JOB_RUNNING ? job.end_time() : 0);
  for (const auto& [tres, count] : job.nodes().empty() ? requested_counts(job) : allocated_counts(job)) {
    if (tres.starts_with(kFractionPrefix)) continue;
    pb::Amount& amount = *competitor.add_amounts();
    amount.set_tres(tres);
    amount.set_count(count);
  }
}

}  // namespace

void add_preemption(Findings& findings) {
  Blocker blocker;
  std::uint64_t victims = 0;
  for (const JobId id : findings.holders) {
    const pb::JobRecord& job = findings.state.jobs.at(id).record();
    if (!job.has_preemption() || JobId{job.preemption().by_job()} != findings.leader()) continue;
    if (++victims <= kMostJobsNamed && findings.visibility.sees_job(job)) blocker.jobs.push_back(format_job_id(job));
    blocker.until = std::max(blocker.until, job.preemption().deadline());
  }
  blocker.fact = blocker::Preempting{victims};
  if (victims != 0) findings.blockers.push_back(std::move(blocker));
}

std::vector<std::string> note_holders(Findings& findings, std::span<const NodeId> nodes, const AllocTest& holds) {
  std::set<JobId> found;
  for (const NodeId node : nodes) {
    const auto& allocs = findings.state.sched_node(node).allocs;
    if (found.size() >= kMostJobsCounted || !findings.trials.spend(allocs.size() / 8)) {
      findings.counts_cut_short = true;
      break;
    }
    for (const auto& [id, alloc] : allocs) {
      if (holds(id, alloc)) found.insert(id);
    }
  }
  findings.holders.insert(found.begin(), found.end());
  return typed_ids(findings.state, first_to_end(findings, found));
}

JobsAhead note_jobs_ahead(Findings& findings, const ShapeQueue& shape_queue, std::span<const NodeId> nodes) {
  const Queue& queue = findings.state.scheduler.queue();
  const Queue::Entry* entry = queue.find(findings.leader());
  if (entry == nullptr || nodes.empty()) return {};
  const Place own = queue.place_of(shape_queue, entry->rank);
  std::vector<bool> is_wanted(findings.state.nodes.size());
  for (const NodeId node : nodes) is_wanted[number(node)] = true;

  std::map<JobId, Place> found;
  std::size_t shape_queues = 0;
  for (const ShapeQueueRef& other : queue.heads()) {
    if (other->place >= own) break;
    if (++shape_queues > kMostQueuesLookedAt || found.size() >= kMostJobsCounted) {
      findings.counts_cut_short = true;
      break;
    }
    if (!competes_for(findings, other->shape(), is_wanted)) continue;
    for (const Rank& rank : other->jobs) {
      const Place place = queue.place_of(*other, rank);
      if (place >= own || found.size() >= kMostJobsCounted) break;
      if (rank.job != findings.leader()) found.emplace(rank.job, place);
    }
  }
  if (found.size() >= kMostJobsCounted) findings.counts_cut_short = true;
  JobsAhead ahead{.first_ids = typed_ids(findings.state, first_in_queue(findings, found))};
  for (const auto& [id, place] : found) ahead.count += queue.find(id)->tasks;
  findings.ahead.merge(found);
  return ahead;
}

void list_competing_jobs(const Findings& findings, pb::Wait& wait) {
  const State& state = findings.state;
  wait.set_counts_cut_short(findings.counts_cut_short);
  wait.set_holder_count(findings.holders.size());
  for (const JobId id : first_to_end(findings, findings.holders))
    describe_competitor(state.jobs.at(id).record(), *wait.add_holders());
  wait.set_ahead_count(findings.ahead.size());
  for (const JobId id : first_in_queue(findings, findings.ahead)) {
    pb::CompetingJob& competitor = *wait.add_ahead();
    state.jobs.at(id).glance([&](const pb::JobRecord& job) { describe_competitor(job, competitor); });
    competitor.set_priority(state.scheduler.queue().priority_of(*state.scheduler.queue().find(id)));
    competitor.set_time(expected_start_of(state, state.scheduler.forecast(id, state.now)));
  }
}

}  // namespace spur::explain
