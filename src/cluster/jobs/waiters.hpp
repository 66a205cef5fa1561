// Requests that are answered when a job or a step has got somewhere.
#pragma once

#include <functional>

#include "cluster/state.hpp"

namespace spur {

// After the job has changed.
void answer_waiters(State& state, const Job& job);

// Forgets those of the requests about a job, and about its steps, that are picked.
void drop_waiters(State& state, JobId id, const std::function<bool(Asker)>& picked);

}  // namespace spur
