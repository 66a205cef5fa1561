#include "model/outcome.hpp"

#include <algorithm>

#include "model/job_state.hpp"

namespace spur {

void Outcomes::add(const pb::JobRecord& job) {
  if (!is_finished(job) || (job.het().offset() != 0 && whole_.known)) return;
  const Outcome own{.known = true,
                    .succeeded = job.state() == pb::JOB_COMPLETED,
                    .start_time = job.start_time() != 0 ? job.start_time() : job.end_time()};
  // A task that failed may have been purged already, but those that ended later have heard of it.
  const bool succeeded = whole_.succeeded && own.succeeded && !job.array().failed();
  whole_ = {.known = true, .succeeded = succeeded, .start_time = std::max(whole_.start_time, own.start_time)};
  if (job.array().has_task()) tasks_[job.array().task()] = own;
  if (is_array_remainder(job)) never_started_.emplace_back(IndexSet(job.array().waiting()), own);
}

IndexSet Outcomes::tasks() const {
  std::vector<IndexSet::Range> ranges;
  ranges.reserve(tasks_.size());
  for (const auto& [task, outcome] : tasks_) ranges.push_back({task, task, 1});
  for (const auto& [tasks, outcome] : never_started_)
    ranges.insert(ranges.end(), tasks.ranges().begin(), tasks.ranges().end());
  return IndexSet(std::move(ranges));
}

Outcome Outcomes::of_task(std::uint32_t task) const {
  if (const auto own = tasks_.find(task); own != tasks_.end()) return own->second;
  for (const auto& [tasks, outcome] : never_started_) {
    if (tasks.contains(task)) return outcome;
  }
  return {};
}

}  // namespace spur
