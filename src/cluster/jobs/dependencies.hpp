// Jobs that wait for other jobs. Each is listed under the ids that it names, and looked at only when one of those
// starts or finishes.
#pragma once

#include <optional>
#include <string_view>

#include "cluster/state.hpp"
#include "model/index_set.hpp"

namespace spur {

// Refuses a job that never existed, and a circle through `dependent`.
Result<pb::Dependencies> read_dependencies(State& state, std::string_view text, std::optional<JobId> dependent);

// To be called when an unfinished job's record is added, or its dependencies or its name have changed.
void watch_dependencies(State& state, Job& job);
// To be called before its name changes.
void leave_singletons(State& state, const Job& job);

// Drops the dependencies that are met, and marks those that no longer can be.
void settle_dependencies(State& state, Job& job);
bool never_satisfied(const pb::Dependencies& dependencies);
// When an "after:JOB+MINUTES" will be met.
std::optional<Time> delayed_dependency_due(const State& state, const Job& job);

// Gives a record of its own to each task of `waiting` whose counterpart under aftercorr is among the `finished` tasks
// of `array`, since it can no longer share one with those that still wait.
void split_counterparts(State& state, Job& waiting, JobId array, const IndexSet& finished);

// The job has started, or finished.
void wake_dependents(State& state, const Job& job);

}  // namespace spur
