// The parts of the answer to why one job waits. Each adds what it finds to `wait`.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>

#include "cluster/explain/trials.hpp"

namespace spur::answers {

struct Inquiry {
  const pb::JobRecord& job() const { return wait.job(); }
  // The record under which the scheduler knows it.
  JobId leader() const { return JobId{job().has_het() ? job().het().leader() : job().id()}; }
  pb::Blocker& add_blocker(pb::Blocker::Kind kind, std::string text, std::string cure = {}) {
    pb::Blocker& blocker = *wait.add_blockers();
    blocker.set_kind(kind);
    blocker.set_text(std::move(text));
    blocker.set_cure(std::move(cure));
    return blocker;
  }

  State& state;
  const Visibility& visibility;
  Trials& trials;
  pb::Wait& wait;
  std::set<JobId> holders;
  std::map<JobId, Place> ahead;
};

// own_blockers.cpp: holds, dependencies, the begin time, the array's throttle and the job's reservation.
void add_own_blockers(Inquiry& inquiry);

// partition_blockers.cpp: each partition's state and rules, the limits that hold there, and then the room in it. It
// adds nothing if any partition would start the job.
void add_partition_blockers(Inquiry& inquiry);

// room_blockers.cpp. These two are for a shape of one component. The first gives the nodes that could take a part of
// it.
std::vector<NodeId> suitable_nodes(const State& state, const Shape& shape);
void add_room_blockers(Inquiry& inquiry, const Shape& shape, std::span<const NodeId> suitable);

// rivals.cpp. The first two name a few of the jobs in the blocker, too.
using HoldingTest = std::function<bool(JobId, const RunningAlloc&)>;
void note_holders(Inquiry& inquiry, std::span<const NodeId> nodes, const HoldingTest& holds, pb::Blocker& blocker);
// Returns how many are ahead of the job in that line, and could use any of those nodes.
std::uint64_t note_jobs_ahead(Inquiry& inquiry, const ShapeQueue& shape_queue, std::span<const NodeId> nodes,
                              pb::Blocker& blocker);
void add_rivals(Inquiry& inquiry);
// 0 where the scheduler cannot tell.
std::int64_t expected_start_of(const State& state, const Slot* slot);

// explanations.cpp: a blocker that tells of private nodes, partitions or reservations keeps only its kind.
void hide_private_blockers(const PrivateData& hidden, pb::Wait& wait);

// alternatives.cpp
void add_alternatives(Inquiry& inquiry, const Caller& caller);

}  // namespace spur::answers
