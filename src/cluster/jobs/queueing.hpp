// What a pending job waits for. It is in the scheduler's queue exactly while that is nothing but room, a limit or a
// licence.
#pragma once

#include <optional>
#include <string_view>

#include "cluster/state.hpp"

namespace spur {

// Brings the job's dependencies, priority and place in the queue up to date, and ends it if it can never start.
void review(State& state, Job& job);

// Slurm's word for it, by the same tests that keep the job waiting.
std::string_view pending_reason(State& state, Job& job);

// When something about a pending job changes by itself.
std::optional<Time> next_review(const State& state, const Job& job);

// After an array's shared record has lost a task.
void rerank(State& state, const Job& job);

Ask ask_of(const State& state, const pb::JobRecord& job, const Partition& partition);
// One for each of its partitions that is open to it, and where it could fit.
std::vector<ShapeQueueRef> shape_queues_of(State& state, const pb::JobRecord& job);
// For a heterogeneous job, with each component in the first of its partitions that it fits.
Result<ShapeQueueRef> joint_shape_queue(State& state, std::span<const pb::JobRecord* const> components);

// The limit that the job would have there, in minutes, and 0 for none. A job that names no time, or a range of times,
// gets the most that the partition and its own limits allow.
std::uint32_t time_limit_in(const State& state, const pb::JobRecord& job, const Partition& partition);
bool exceeds_time_limit(const State& state, const pb::JobRecord& job, const JobAssoc& terms,
                        const Partition& partition);
bool exceeds_node_limits(const pb::JobRecord& job, const JobAssoc& terms, const pb::Partition& partition);
bool admits_groups(const pb::Partition& partition, const Caller& caller);

// For a job with a deadline.
Time latest_start(const pb::JobRecord& job);

}  // namespace spur
