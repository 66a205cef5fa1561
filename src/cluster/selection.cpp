#include "cluster/selection.hpp"

#include <algorithm>

#include "cluster/arrays.hpp"
#include "model/job_filter.hpp"

namespace spur {

std::vector<Job*> select_jobs(State& state, const pb::JobSelector& selector) {
  const JobId id{selector.job()};
  const auto array = state.arrays.find(id);
  if (array != state.arrays.end() && selector.tasks_size() == 1 &&
      selector.tasks(0).first() == selector.tasks(0).last()) {
    const std::optional<JobId> record = record_of_task(state, array->second, selector.tasks(0).first());
    return record ? std::vector{&state.jobs.at(*record)} : std::vector<Job*>{};
  }
  std::vector<Job*> jobs = state.family(id);
  std::erase_if(jobs, [&](const Job* job) { return !selects(selector, job->record); });
  return jobs;
}

bool matches_in_queue(const pb::JobFilter& filter, const Job& job) {
  const auto& states = filter.states();
  const bool any_state = states.empty() && !filter.completing();
  const bool in_state = is_completing(job.record)
                            ? filter.completing()
                            : std::find(states.begin(), states.end(), job.record.state()) != states.end();
  return (any_state || in_state) && matches(filter, job.record);
}

}  // namespace spur
