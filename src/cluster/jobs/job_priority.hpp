// The priority of one job, for its record, for sprio and for `scontrol top`.
#pragma once

#include "cluster/state.hpp"

namespace spur {

// From when its age counts, or 0 if it does not.
std::int64_t aged_since(const State& state, const pb::JobRecord& job);

// For a pending job: 0 while it is held, and else its highest in any of its partitions.
std::uint32_t priority_of(const State& state, const pb::JobRecord& job);
void add_priority_parts(const State& state, const Job& job, pb::JobInfo& info);

// Puts it ahead of its user's other jobs of the same partition, account and QOS, by lowering theirs.
Status move_to_top(State& state, const Caller& caller, Job& job);

}  // namespace spur
