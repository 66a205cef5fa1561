// All the nodes, with the indexes that spare a placement from looking at each.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <set>
#include <span>

#include "scheduler/backfill/horizon.hpp"
#include "scheduler/placement/node_index.hpp"
#include "scheduler/placement/node_set.hpp"
#include "scheduler/placement/stranding.hpp"
#include "scheduler/topology/topology.hpp"

namespace spur {

// A partition with its nodes, in the order of their names.
struct Partition {
  pb::Partition record;
  std::shared_ptr<const std::vector<NodeId>> nodes;
};

class SchedNodes {
 public:
  // What the nodes are taken to carry.
  enum class Basis {
    kPresent,
    kIdle,
    kIdleAndRepaired,  // Nodes and GPUs that are out of service, or reserved, count too.
  };

  explicit SchedNodes(const Policy& policy) : policy_(policy) {}

  // By NodeId.
  const SchedNode& operator[](std::size_t index) const { return sched_nodes_[index]; }
  NodeId id_of(const SchedNode& node) const { return NodeId{static_cast<std::uint32_t>(&node - sched_nodes_.data())}; }
  auto begin() const { return sched_nodes_.begin(); }
  auto end() const { return sched_nodes_.end(); }
  std::size_t size() const { return sched_nodes_.size(); }
  bool empty() const { return sched_nodes_.empty(); }

  // Adds the node if its id is the next one. Nothing can be placed from then until the next survey().
  void describe(NodeId node, NodeTraits traits);
  // These take effect with the next survey().
  void set_topologies(std::vector<std::shared_ptr<const Topology>> topologies);
  // Sorts the nodes into kinds. Node sets from before are void.
  void survey(std::span<const Partition> partitions, const std::vector<Reservation>& reservations);
  std::uint64_t surveys() const { return surveys_; }
  // An agent that does not run as root serves only its own user.
  bool some_serve_one_user() const { return some_serve_one_user_; }

  // The first three return whether anything has changed.
  bool set_in_service(NodeId node, bool in_service);
  bool set_power(NodeId node, pb::Power::State power);
  bool vacate(JobId job, NodeId node);
  void occupy(JobId job, NodeId node, RunningAlloc alloc);
  void fence(NodeId node, const pb::GpuFaults& faults);

  const std::vector<std::shared_ptr<const Topology>>& topologies() const { return topologies_; }
  // An empty name stands for the default. The answer is null if the topology is flat, or if there is none.
  std::shared_ptr<const Topology> find_topology(std::string_view name) const;
  const std::vector<Topology::UnitId>& leaf_of_cell(const Topology& topology) const { return cells_.at(&topology); }
  // The nodes of the jobs that have their leaves to themselves.
  const std::set<NodeId>& nodes_of_leaf_owners() const { return nodes_of_leaf_owners_; }

  // What jobs have lately asked of them.
  const RequestMix& mix() const { return mix_; }
  void note_request(const Want& want) { mix_.note(want); }

  // Those of `nodes` that pass. The answer is remembered under `name`, which must stand for both.
  NodeSetRef node_set(const std::string& name, const std::vector<NodeId>& nodes,
                      const std::function<bool(const SchedNode&)>& keeps) const;
  NodeSetRef node_set(std::vector<NodeId> nodes) const;
  // Any node of that kind.
  const SchedNode& example_of(Kind kind) const { return sched_nodes_[number(nodes_of(kind).front())]; }
  const std::vector<NodeId>& nodes_of(Kind kind) const { return nodes_by_kind_[number(kind)]; }
  const NodeIndex& node_index(Basis basis) const { return node_indexes_.at(static_cast<std::size_t>(basis)); }
  // For each of the nodes, when its jobs' time limits leave it that much room. It holds until the next call or change.
  const Horizon& horizon(const NodeSetRef& nodes, const Room& need) const;

  // This remembers what `work_out` gives, until the node changes.
  template <class WorkOut>
  const Room& room_after_preemption(NodeId node, const Preemptor& preemptor, WorkOut work_out) const {
    auto& known = rooms_after_preemption_[number(node)];
    const auto own = std::find_if(known.begin(), known.end(), [&](const auto& it) { return it.first == preemptor; });
    return own != known.end() ? own->second : known.emplace_back(preemptor, work_out()).second;
  }

 private:
  // The room that a node has from each time on.
  using FreeTimes = std::vector<std::pair<Time, Room>>;

  struct KeptHorizon {
    Horizon horizon;
    std::size_t changes_seen = 0;
  };

  void sort_into_kinds(std::span<const Partition> partitions);
  void sort_into_cells();
  void refile(NodeId node, Basis basis);
  void note_change(NodeId node);
  Time time_of_room(NodeId node, const Room& need) const;

  const Policy& policy_;
  std::vector<SchedNode> sched_nodes_;
  RequestMix mix_;
  bool surveyed_ = false;
  std::uint64_t surveys_ = 1;
  bool some_serve_one_user_ = false;
  std::vector<std::vector<NodeId>> nodes_by_kind_;
  std::array<NodeIndex, 3> node_indexes_;
  std::vector<std::shared_ptr<const Topology>> topologies_;
  std::map<const Topology*, std::vector<Topology::UnitId>> cells_;
  std::set<NodeId> nodes_of_leaf_owners_;

  // These are worked out when first needed.
  mutable std::map<std::string, NodeSetRef> node_sets_;
  mutable std::vector<FreeTimes> free_times_;                                            // By NodeId.
  mutable std::vector<std::vector<std::pair<Preemptor, Room>>> rooms_after_preemption_;  // By NodeId.
  mutable std::map<std::pair<NodeSetRef, Room>, KeptHorizon> horizons_;
  std::vector<NodeId> changes_;  // For the horizons to catch up with.
};

}  // namespace spur
