// Finds the jobs that ids name, at a cost that does not depend on the length of the queue.
#pragma once

#include <vector>

#include "cluster/state.hpp"
#include "model/job_filter.hpp"

namespace spur {

// In order of id. Its step is not looked at.
std::vector<Job*> select_jobs(State& state, const pb::JobSelector& selector);

bool sees_job(const Visibility& visibility, const Job& job);
// Those that the caller may see. The others are treated as if they did not exist.
std::vector<Job*> select_jobs(State& state, const pb::JobSelector& selector, const Visibility& visibility);
// False for an id that the queue does not have. All the records of an array share one user.
bool sees_any_of(State& state, JobId id, const Visibility& visibility);

// Every part of a filter but its ids, which select_jobs() is for.
class QueueFilter {
 public:
  explicit QueueFilter(const pb::JobFilter& filter, NameCase names = NameCase::kExact);

  bool admits(const Job& job) const;

 private:
  const pb::JobFilter& filter_;
  NameCase names_;
  pb::JobFilter rest_;  // What only the whole record can answer.
  bool has_rest_ = false;
};

}  // namespace spur
