// spur wait and spur logs: how far the jobs that an id stands for have got, at a cost that does not grow with them.
#pragma once

#include <optional>

#include "cluster/state.hpp"

namespace spur {

// The answer, if the watch has come to its end with this change to a job.
std::optional<pb::Reply> reply_to_watch(State& state, const pb::WatchJobs& watch, const Job& changed);

// A set of tasks would cost a step for each of them, so commands ask about one at a time.
Status check_one_task_at_most(const pb::JobSelector& selector);

}  // namespace spur
