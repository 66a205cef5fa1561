#include "cluster/explain/partition_blockers.hpp"

#include <algorithm>

#include "cluster/accounting/job_assoc.hpp"
#include "cluster/explain/competing_jobs.hpp"
#include "cluster/explain/room_blockers.hpp"
#include "cluster/jobs/obstacles.hpp"
#include "cluster/jobs/partition_limits.hpp"
#include "cluster/jobs/queueing.hpp"
#include "scheduler/topology/leaf_candidates.hpp"

namespace spur::explain {
namespace {

constexpr std::size_t kWorkForEachNode = 4;

blocker::Fact details_of(Reason obstacle, const Findings& findings, const Partition& partition) {
  const pb::JobRecord& job = findings.job;
  const pb::Partition& record = partition.record;
  if (obstacle == Reason::kPartitionDown || obstacle == Reason::kPartitionInactive)
    return blocker::PartitionClosed{record.name(), obstacle};
  if (obstacle == Reason::kPartitionTimeLimit) {
    return blocker::PartitionTimeLimit{record.name(), Minutes{record.max_time_minutes()},
                                       Minutes{time_limit_in(findings.state, job, partition)}};
  }
  if (obstacle == Reason::kPartitionNodeLimit) {
    const std::uint32_t asked = job.requested().nodes();
    return blocker::PartitionNodeLimit{record.name(),
                                       asked < record.min_nodes() ? record.min_nodes() : record.max_nodes(), asked};
  }
  const JobAssoc assoc = assoc_of(findings.state, job, &partition);
  const Error error = objection_to(findings.state, job, assoc, partition).value_or(Objection{}).error;
  return blocker::Refusal{.cause = error.cause, .cure = error.cure};
}

// This returns whether there were any.
bool add_limit_blockers(Findings& findings, const TresCharge& charge) {
  const Limits& limits = findings.state.scheduler.limits();
  const std::vector<Excess> excesses = limits.excesses_of(charge);
  for (const Excess& excess : excesses) {
    const LimitViolation& violation = excess.violation;
    Blocker& blocker = findings.add(blocker::Limit{excess.is_license, violation.reason, violation.cause, violation.tres,
                                                   excess.wanted, excess.available});
    if (!excess.is_license && excess.group == nullptr) continue;
    const auto counts = [&](JobId id, const RunningAlloc& /*alloc*/) { return limits.adds_to(id, excess); };
    blocker.jobs = note_holders(findings, findings.state.nodes_by_name, counts);
  }
  return !excesses.empty();
}

void add_queue_blocker(Findings& findings, const ShapeQueue& shape_queue, std::span<const NodeId> suitable,
                       bool has_room) {
  using Effect = blocker::JobsAhead::Effect;
  JobsAhead ahead = note_jobs_ahead(findings, shape_queue, suitable);
  if (ahead.count == 0 && !has_room) return;
  const Effect with_room = findings.state.policy().backfill ? Effect::kWouldBeDelayed : Effect::kMayNotBePassed;
  findings.add(blocker::JobsAhead{has_room ? with_room : Effect::kShareItsNodes, ahead.count}).jobs =
      std::move(ahead.first_ids);
}

// This returns false unless the topology is all that keeps the job from having room.
bool add_topology_blocker(Findings& findings, const Shape& shape) {
  const State& state = findings.state;
  const Shape::Component& job = shape.components.front();
  const TopologyRules& rules = job.demand.topology;
  const AssumedLoads loads(state.scheduler.sched_nodes(), AssumedLoads::Basis::kPresent, shape.shortest_run(state.now));
  if (!rules.map || !shape.without_topology().place(loads, state.policy())) return false;

  using Rule = blocker::TooScattered::Rule;
  blocker::TooScattered fact{Rule::kOneSwitchAbove, job.size.nodes()};
  if (rules.keeps_to_blocks) fact = {Rule::kBlocks, fact.nodes, rules.map->block_sizes().front()};
  if (rules.segment != 0) fact = {Rule::kSegments, fact.nodes, rules.segment};
  if (rules.most_leaves != 0) fact = {Rule::kSwitches, fact.nodes, rules.most_leaves};
  const LeafCandidates candidates(job.demand, *job.eligible, loads, state.policy());
  for (const LeafCapacity& leaf : candidates.survey(std::vector(candidates.groups().size(), true)).capacities)
    fact.most_in_a_leaf = std::max(fact.most_in_a_leaf, leaf.nodes);
  const Time wait_ends = rules.most_leaves != 0 ? switch_wait_end(findings.job) : Time::max();
  findings.add(fact).until = wait_ends == Time::max() ? 0 : to_epoch(wait_ends);
  return true;
}

void add_blockers_in(Findings& findings, const Partition& partition) {
  const State& state = findings.state;
  for (const Reason obstacle : partition_obstacles(state, findings.job, &partition))
    findings.add(details_of(obstacle, findings, partition));
  const Result<ShapeQueueRef> shape_queue =
      state.scheduler.shape_queue_for(queue_request_of(state, findings.job, partition));
  if (!shape_queue) {
    findings.add(blocker::Refusal{true, shape_queue.error().cause, shape_queue.error().cure});
    return;
  }
  const Shape shape = (*shape_queue)->shape();
  const std::optional<Allocation> room = shape.place(
      AssumedLoads(state.scheduler.sched_nodes(), AssumedLoads::Basis::kPresent, shape.shortest_run(state.now)),
      state.policy());
  if (room && state.scheduler.would_start_now(**shape_queue, state.now, findings.leader())) return;

  // Some limits show only once the job is on particular nodes and GPUs.
  const bool is_barred =
      add_limit_blockers(findings, shape.charges(state.now).front()) ||
      (room && add_limit_blockers(findings, shape.charges(Slot{state.now, *room, shape.time_limit}).front()));
  const std::vector<NodeId> suitable = suitable_nodes(state, shape);
  if (!room && !add_topology_blocker(findings, shape)) add_room_blockers(findings, shape, suitable);
  if (!room || !is_barred) add_queue_blocker(findings, **shape_queue, suitable, room.has_value());
}

// A fact that holds in several partitions is told once.
void merge_blockers(std::vector<Blocker>& all, std::vector<Blocker> found, const std::string& partition) {
  for (Blocker& blocker : found) {
    const auto same = std::find_if(all.begin(), all.end(), [&](const Blocker& it) { return it.fact == blocker.fact; });
    if (same != all.end()) {
      same->partitions += "," + partition;
    } else {
      all.emplace_back(std::move(blocker)).partitions = partition;
    }
  }
}

}  // namespace

void add_partition_blockers(Findings& findings) {
  Findings within{findings.state, findings.visibility, findings.trials, findings.job};
  std::vector<Blocker> all;
  for (const std::string_view open : partitions_open_to(findings.job)) {
    const std::string name(open);
    const Partition* partition = findings.state.find_partition(name);
    if (partition == nullptr) {
      within.add(blocker::PartitionClosed{name});
    } else if (findings.trials.spend(kWorkForEachNode * partition->nodes->size())) {
      add_blockers_in(within, *partition);
    } else {
      break;
    }
    if (within.blockers.empty()) return;
    merge_blockers(all, std::exchange(within.blockers, {}), name);
  }
  for (Blocker& blocker : all) {
    if (blocker.partitions == findings.job.spec().partitions()) blocker.partitions.clear();
    findings.blockers.push_back(std::move(blocker));
  }
  findings.holders.merge(within.holders);
  findings.ahead.merge(within.ahead);
  findings.counts_cut_short |= within.counts_cut_short;
}

}  // namespace spur::explain
