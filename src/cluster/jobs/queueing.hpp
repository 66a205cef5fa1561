// What a pending job waits for. It is in the scheduler's queue exactly while that is nothing but room, a limit or a
// licence.
#pragma once

#include <optional>
#include <string_view>

#include "cluster/state.hpp"

namespace spur {

// Brings the job's dependencies, priority and place in the queue up to date, and ends it if it can never start.
void review(State& state, Job& job);

// When something about a pending job changes by itself.
std::optional<Time> next_review(const State& state, const Job& job);

// After an array's shared record has lost a task.
void rerank(State& state, const Job& job);

QueueRequest queue_request_of(const State& state, const pb::JobRecord& job, const Partition& partition);
// One for each of its partitions that is open to it, and where it could fit.
ShapeQueuesOfJob shape_queues_of(const State& state, const pb::JobRecord& job);
// For a heterogeneous job, with each component in the first of its partitions that it fits.
Result<ShapeQueueRef> joint_shape_queue(const State& state, std::span<const pb::JobRecord* const> components);

// A job with a deadline must start by this time.
Time latest_start(const pb::JobRecord& job);

// Until then the job waits for nodes under as few switches as it has asked for.
Time switch_wait_end(const pb::JobRecord& job);

}  // namespace spur
