// Finds the jobs that ids name, at a cost that does not depend on the length of the queue.
#pragma once

#include <vector>

#include "cluster/state.hpp"

namespace spur {

// In order of id. Its step is not looked at.
std::vector<Job*> select_jobs(State& state, const pb::JobSelector& selector);

// Every part of the filter, its states included.
bool matches_in_queue(const pb::JobFilter& filter, const Job& job);

}  // namespace spur
