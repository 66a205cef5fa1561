// The jobs that hold what a waiting job needs, and those that are to get it first.
#include <algorithm>

#include "cluster/explain/inquiry.hpp"
#include "cluster/explain/proposal.hpp"
#include "cluster/jobs/selection.hpp"
#include "syntax/hostlist.hpp"
#include "syntax/job_ids.hpp"
#include "syntax/plain_words.hpp"

namespace spur::answers {
namespace {

constexpr std::size_t kMostRivalsNamed = 8;
constexpr std::size_t kMostRivalsCounted = 2000;
constexpr std::size_t kMostQueuesLookedAt = 2000;

std::string id_of(const State& state, JobId id) {
  return state.jobs.at(id).glance([](const pb::JobRecord& job) { return format_job_id(job); });
}

// The few that come first, of those that the caller may see.
template <class Order>
std::vector<JobId> foremost(const Inquiry& inquiry, std::vector<std::pair<Order, JobId>> jobs) {
  std::erase_if(jobs,
                [&](const auto& job) { return !sees_job(inquiry.visibility, inquiry.state.jobs.at(job.second)); });
  const std::size_t count = std::min(jobs.size(), kMostRivalsNamed);
  std::partial_sort(jobs.begin(), jobs.begin() + count, jobs.end());
  std::vector<JobId> ids;
  ids.reserve(count);
  for (std::size_t i = 0; i < count; ++i) ids.push_back(jobs[i].second);
  return ids;
}

std::vector<JobId> first_to_end(const Inquiry& inquiry, const std::set<JobId>& holders) {
  std::vector<std::pair<Time, JobId>> jobs;
  for (const JobId id : holders) {
    const std::int64_t end = inquiry.state.jobs.at(id).record().end_time();
    jobs.emplace_back(end == 0 ? Time::max() : from_epoch(end), id);
  }
  return foremost(inquiry, std::move(jobs));
}

std::vector<JobId> first_in_queue(const Inquiry& inquiry, const std::map<JobId, Place>& ahead) {
  std::vector<std::pair<Place, JobId>> jobs;
  jobs.reserve(ahead.size());
  for (const auto& [id, place] : ahead) jobs.emplace_back(place, id);
  return foremost(inquiry, std::move(jobs));
}

// A job that a limit bars holds nobody up.
bool competes_for(Inquiry& inquiry, const Shape& shape, const std::vector<bool>& nodes) {
  State& state = inquiry.state;
  if (state.scheduler.limits().in_use() && state.scheduler.limits().bars_start(shape.charges(state.now))) return false;

  for (const Shape::Component& component : shape.components) {
    for (const NodeId id : *component.eligible) {
      if (!inquiry.trials.spend(1)) return false;
      if (nodes[number(id)]) return true;
    }
  }
  return false;
}

TresCounts wants_of(const pb::JobRecord& job) {
  TresCounts counts = requested_counts(job);
  const pb::Resources& asked = job.spec().resources();
  if (asked.has_gpu_memory_mb() && gpu_request(asked) == nullptr) counts.emplace(kGpuShare, asked.gpu_memory_mb());
  return counts;
}

void describe_rival(const pb::JobRecord& job, pb::Rival& rival) {
  rival.set_id(format_job_id(job));
  rival.set_user(job.user());
  rival.set_name(job.spec().name());
  rival.set_state(job.state());
  rival.set_nodes(fold_hosts(job.nodes()));
  rival.set_priority(job.priority());
  rival.set_time(job.state() == pb::JOB_RUNNING ? job.end_time() : 0);
  for (const auto& [tres, count] : job.nodes().empty() ? wants_of(job) : allocated_counts(job)) {
    pb::Amount& amount = *rival.add_amounts();
    amount.set_tres(tres);
    amount.set_count(count);
  }
}

void add_preemption(Inquiry& inquiry) {
  pb::Blocker blocker;
  std::size_t victims = 0;
  for (const JobId id : inquiry.holders) {
    const pb::JobRecord& job = inquiry.state.jobs.at(id).record();
    if (!job.has_preemption() || JobId{job.preemption().by_job()} != inquiry.leader()) continue;
    if (++victims <= kMostRivalsNamed && inquiry.visibility.sees_job(job)) blocker.add_jobs(format_job_id(job));
    blocker.set_until(std::max(blocker.until(), job.preemption().deadline()));
  }
  if (victims == 0) return;
  blocker.set_kind(pb::Blocker::PREEMPTION);
  const std::string one = blocker.jobs().empty() ? "a job" : "job " + blocker.jobs(0);
  blocker.set_text(victims == 1 ? fmt::format("{} is being preempted for it, and has yet to leave", one)
                                : fmt::format("{} jobs are being preempted for it, and have yet to leave", victims));
  *inquiry.wait.add_blockers() = std::move(blocker);
}

}  // namespace

void note_holders(Inquiry& inquiry, std::span<const NodeId> nodes, const HoldingTest& holds, pb::Blocker& blocker) {
  std::set<JobId> found;
  for (const NodeId node : nodes) {
    const auto& holdings = inquiry.state.sched_node(node).holdings;
    if (found.size() >= kMostRivalsCounted || !inquiry.trials.spend(holdings.size() / 8)) {
      inquiry.wait.set_counts_cut_short(true);
      break;
    }
    for (const auto& [id, holding] : holdings) {
      if (holds(id, holding)) found.insert(id);
    }
  }
  for (const JobId id : first_to_end(inquiry, found)) blocker.add_jobs(id_of(inquiry.state, id));
  inquiry.holders.merge(found);
}

std::uint64_t note_jobs_ahead(Inquiry& inquiry, const ShapeQueue& shape_queue, std::span<const NodeId> nodes,
                              pb::Blocker& blocker) {
  const Queue& queue = inquiry.state.scheduler.queue();
  const Queue::Entry* entry = queue.find(inquiry.leader());
  if (entry == nullptr || nodes.empty()) return 0;
  const Place own = queue.place_of(shape_queue, entry->rank);
  std::vector<bool> is_wanted(inquiry.state.nodes.size());
  for (const NodeId node : nodes) is_wanted[number(node)] = true;

  std::map<JobId, Place> found;
  std::size_t shape_queues = 0;
  for (const auto& [head, other] : queue.heads()) {
    if (head >= own) break;
    if (++shape_queues > kMostQueuesLookedAt || found.size() >= kMostRivalsCounted) {
      inquiry.wait.set_counts_cut_short(true);
      break;
    }
    if (!competes_for(inquiry, other->shape, is_wanted)) continue;
    for (const Rank& rank : other->jobs) {
      const Place place = queue.place_of(*other, rank);
      if (place >= own || found.size() >= kMostRivalsCounted) break;
      if (rank.job != inquiry.leader()) found.emplace(rank.job, place);
    }
  }
  if (found.size() >= kMostRivalsCounted) inquiry.wait.set_counts_cut_short(true);
  std::uint64_t jobs = 0;
  for (const auto& [id, place] : found) jobs += queue.find(id)->tasks;
  for (const JobId id : first_in_queue(inquiry, found)) blocker.add_jobs(id_of(inquiry.state, id));
  inquiry.ahead.merge(found);
  return jobs;
}

void add_rivals(Inquiry& inquiry) {
  State& state = inquiry.state;
  add_preemption(inquiry);
  inquiry.wait.set_holder_count(inquiry.holders.size());
  for (const JobId id : first_to_end(inquiry, inquiry.holders))
    describe_rival(state.jobs.at(id).record(), *inquiry.wait.add_holders());
  inquiry.wait.set_ahead_count(inquiry.ahead.size());
  for (const JobId id : first_in_queue(inquiry, inquiry.ahead)) {
    pb::Rival& rival = *inquiry.wait.add_ahead();
    state.jobs.at(id).glance([&](const pb::JobRecord& job) { describe_rival(job, rival); });
    rival.set_priority(state.scheduler.queue().priority_of(*state.scheduler.queue().find(id)));
    rival.set_time(expected_start_of(state, state.scheduler.forecast(id, state.now)));
  }
}

std::int64_t expected_start_of(const State& state, const Slot* slot) {
  // Behind a job without a time limit there is no telling.
  return slot == nullptr || slot->start > state.now + kUnlimitedRun / 2 ? 0 : to_epoch(slot->start);
}

}  // namespace spur::answers
