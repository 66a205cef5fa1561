#include "scheduler/placement/sched_nodes.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "base/text.hpp"
#include "model/job_state.hpp"
#include "syntax/hostlist.hpp"

namespace spur {
namespace {

// Past these, what has been kept is dropped, and made again as it is needed.
constexpr std::size_t kMostNodeSets = 1024;
constexpr std::size_t kMostHorizons = 128;
constexpr std::size_t kMostChangesPerNode = 8;

std::string model_of(const pb::Gpu& gpu) {
  return fmt::format("{} {} {} {} {};", gpu.shards(), gpu.memory_mb(), gpu.reserved_memory_mb(), gpu.type().size(),
                     gpu.type());
}

// All that decides whether a job fits on the idle node, and how well.
std::string class_key_of(const SchedNode& sched_node) {
  const pb::Hardware& has = sched_node.hardware;
  std::string text = fmt::format("{} {} {} {} {} {} {} {} {} {};", has.cpus(), has.sockets(), has.cores_per_socket(),
                                 has.threads_per_core(), has.memory_mb(), has.tmp_disk_mb(), sched_node.provisional,
                                 sched_node.weight, sched_node.only_user.value_or(0), join(sched_node.features, ","));
  text +=
      fmt::format("{} {};", fmt::join(has.system_cpus().begin(), has.system_cpus().end(), ","), has.system_memory_mb());
  for (const pb::Gpu& gpu : has.gpus()) text += model_of(gpu);
  for (const pb::Gres& offered : has.counted())
    text += fmt::format("{}={} {};", counted_key(offered), count_of(offered), offered.no_consume());
  for (const Reservation& reservation : sched_node.reservations)
    text += fmt::format("{}@{};", reservation.name, to_epoch(reservation.period.from));
  return text;
}

}  // namespace

void SchedNodes::describe(NodeId node, NodeTraits traits) {
  if (number(node) == sched_nodes_.size()) sched_nodes_.emplace_back();
  SchedNode& sched_node = sched_nodes_.at(number(node));
  static_cast<NodeTraits&>(sched_node) = std::move(traits);
  sched_node.gpu_models.clear();
  std::map<std::string, std::uint32_t> models;
  for (const pb::Gpu& gpu : sched_node.hardware.gpus())
    sched_node.gpu_models.push_back(models.try_emplace(model_of(gpu), models.size()).first->second);
  surveyed_ = false;
}

void SchedNodes::survey(std::span<const Partition> partitions, const std::vector<Reservation>& reservations) {
  for (SchedNode& sched_node : sched_nodes_) sched_node.reservations.clear();
  for (const Reservation& reservation : reservations) {
    for (const NodeId node : reservation.nodes) {
      sched_nodes_[number(node)].reservations.push_back(
          {.name = reservation.name, .period = reservation.period, .maintenance = reservation.maintenance});
    }
  }
  std::vector<std::uint32_t> by_name(sched_nodes_.size());
  std::iota(by_name.begin(), by_name.end(), 0);
  std::sort(by_name.begin(), by_name.end(),
            [&](std::uint32_t a, std::uint32_t b) { return host_before(sched_nodes_[a].name, sched_nodes_[b].name); });
  for (std::uint32_t order = 0; order < by_name.size(); ++order) sched_nodes_[by_name[order]].order = order;
  sort_into_kinds(partitions);
  sort_into_cells();

  surveyed_ = true;
  ++surveys_;
  some_serve_one_user_ = std::any_of(begin(), end(), [](const SchedNode& it) { return it.only_user.has_value(); });
  node_indexes_ = {};
  node_sets_.clear();
  horizons_.clear();
  changes_.clear();
  free_times_.assign(sched_nodes_.size(), {});
  rooms_after_preemption_.assign(sched_nodes_.size(), {});
  for (std::uint32_t node = 0; node < sched_nodes_.size(); ++node) {
    for (const Basis basis : {Basis::kPresent, Basis::kIdle, Basis::kIdleAndRepaired}) refile(NodeId{node}, basis);
  }
}

void SchedNodes::sort_into_kinds(std::span<const Partition> partitions) {
  std::vector<std::string> class_keys;
  class_keys.reserve(sched_nodes_.size());
  for (const SchedNode& sched_node : sched_nodes_) class_keys.push_back(class_key_of(sched_node));
  for (const Partition& partition : partitions) {
    for (const NodeId node : *partition.nodes) class_keys[number(node)] += ' ' + partition.record.name();
  }
  nodes_by_kind_.clear();
  std::unordered_map<std::string, Kind> kinds;
  for (std::uint32_t node = 0; node < sched_nodes_.size(); ++node) {
    const auto [kind, is_new] = kinds.try_emplace(class_keys[node], Kind{static_cast<std::uint32_t>(kinds.size())});
    (is_new ? nodes_by_kind_.emplace_back() : nodes_by_kind_[number(kind->second)]).push_back(NodeId{node});
    sched_nodes_[node].kind = kind->second;
  }
}

void SchedNodes::set_topologies(std::vector<std::shared_ptr<const Topology>> topologies) {
  topologies_ = std::move(topologies);
  surveyed_ = false;
}

std::shared_ptr<const Topology> SchedNodes::find_topology(std::string_view name) const {
  for (const std::shared_ptr<const Topology>& topology : topologies_) {
    const pb::Topology& description = topology->description();
    if (name.empty() ? description.is_default() : description.name() == name)
      return description.kind() == pb::Topology::FLAT ? nullptr : topology;
  }
  return nullptr;
}

void SchedNodes::sort_into_cells() {
  cells_.clear();
  std::map<std::vector<Topology::UnitId>, std::uint32_t> known;
  for (std::uint32_t node = 0; node < sched_nodes_.size(); ++node) {
    sched_nodes_[node].cell.reset();
    if (topologies_.empty()) continue;
    std::vector<Topology::UnitId> leaves;
    for (const auto& topology : topologies_) leaves.push_back(topology->leaf_of(NodeId{node}));
    const auto [cell, is_new] = known.try_emplace(leaves, known.size());
    sched_nodes_[node].cell = cell->second;
    for (std::size_t at = 0; is_new && at < leaves.size(); ++at) cells_[topologies_[at].get()].push_back(leaves[at]);
  }
  for (const auto& topology : topologies_) cells_.try_emplace(topology.get());
}

void SchedNodes::refile(NodeId node, Basis basis) {
  if (!surveyed_) return;
  const SchedNode& sched_node = sched_nodes_[number(node)];
  NodeIndex& node_index = node_indexes_.at(static_cast<std::size_t>(basis));
  if (basis == Basis::kIdleAndRepaired) return node_index.file(node, sched_node, Load{}, policy_);
  if (!sched_node.in_service) return node_index.remove(node, sched_node);
  node_index.file(node, sched_node, basis == Basis::kPresent ? sched_node.load : sched_node.fenced, policy_);
}

void SchedNodes::note_change(NodeId node) {
  const bool is_owned = !sched_nodes_[number(node)].load.owned_topologies().entries().empty();
  is_owned ? void(nodes_of_leaf_owners_.insert(node)) : void(nodes_of_leaf_owners_.erase(node));
  if (!surveyed_) return;
  refile(node, Basis::kPresent);
  free_times_[number(node)].clear();
  rooms_after_preemption_[number(node)].clear();
  if (changes_.size() >= kMostChangesPerNode * sched_nodes_.size()) {
    horizons_.clear();
    changes_.clear();
  }
  if (!horizons_.empty()) changes_.push_back(node);
}

bool SchedNodes::set_in_service(NodeId node, bool in_service) {
  if (std::exchange(sched_nodes_.at(number(node)).in_service, in_service) == in_service) return false;
  refile(node, Basis::kIdle);
  note_change(node);
  return true;
}

bool SchedNodes::set_power(NodeId node, pb::Power::State power) {
  if (std::exchange(sched_nodes_.at(number(node)).power, power) == power) return false;
  note_change(node);
  return true;
}

bool SchedNodes::vacate(JobId job, NodeId node) {
  SchedNode& sched_node = sched_nodes_.at(number(node));
  const auto held = sched_node.allocs.extract(job);
  if (!held) return false;
  sched_node.load.remove(held.mapped().node_alloc);
  note_change(node);
  return true;
}

void SchedNodes::occupy(JobId job, NodeId node, RunningAlloc alloc) {
  SchedNode& sched_node = sched_nodes_.at(number(node));
  const auto [held, is_new] = sched_node.allocs.try_emplace(job);
  if (!is_new) sched_node.load.remove(held->second.node_alloc);
  held->second = std::move(alloc);
  sched_node.load.add(held->second.node_alloc);
  note_change(node);
}

void SchedNodes::fence(NodeId node, const pb::GpuFaults& faults) {
  SchedNode& sched_node = sched_nodes_.at(number(node));
  sched_node.load.remove(sched_node.fence);
  sched_node.fence = {.dormant = true};
  for (const pb::GpuFault& fault : faults.faults()) sched_node.fence.share.add_gpus()->set_index(fault.index());
  sched_node.load.add(sched_node.fence);
  sched_node.fenced = {};
  sched_node.fenced.add(sched_node.fence);
  refile(node, Basis::kIdle);
  note_change(node);
}

NodeSetRef SchedNodes::node_set(const std::string& name, const std::vector<NodeId>& nodes,
                                const std::function<bool(const SchedNode&)>& keeps) const {
  SPUR_ASSERT(surveyed_ || sched_nodes_.empty());
  if (const auto known = node_sets_.find(name); known != node_sets_.end()) return known->second;
  std::vector<NodeId> kept;
  std::copy_if(nodes.begin(), nodes.end(), std::back_inserter(kept),
               [&](NodeId node) { return keeps(sched_nodes_[number(node)]); });
  if (node_sets_.size() >= kMostNodeSets) node_sets_.clear();
  return node_sets_[name] = node_set(std::move(kept));
}

NodeSetRef SchedNodes::node_set(std::vector<NodeId> nodes) const {
  std::vector<bool> is_member(sched_nodes_.size());
  std::set<Kind> kinds;
  for (const NodeId node : nodes) {
    is_member[number(node)] = true;
    kinds.insert(sched_nodes_[number(node)].kind);
  }
  std::vector<NodeId> left_out;
  for (const Kind kind : kinds) {
    std::copy_if(nodes_by_kind_[number(kind)].begin(), nodes_by_kind_[number(kind)].end(), std::back_inserter(left_out),
                 [&](NodeId node) { return !is_member[number(node)]; });
  }
  return std::make_shared<NodeSet>(std::move(nodes), std::vector(kinds.begin(), kinds.end()), std::move(left_out));
}

Time SchedNodes::time_of_room(NodeId node, const Room& need) const {
  const SchedNode& sched_node = sched_nodes_[number(node)];
  if (!sched_node.in_service) return Time::max();
  FreeTimes& free_times = free_times_[number(node)];
  if (free_times.empty()) {
    std::multimap<Time, const NodeAlloc*> releases;
    for (const auto& [job, alloc] : sched_node.allocs) releases.emplace(alloc.until, &alloc.node_alloc);
    Load load = sched_node.load;
    free_times.emplace_back(Time::min(), room_of(sched_node.hardware, load, policy_));
    for (const auto& [time, node_alloc] : releases) {
      load.remove(*node_alloc);
      free_times.emplace_back(time, room_of(sched_node.hardware, load, policy_));
    }
  }
  const auto step =
      std::find_if(free_times.begin(), free_times.end(), [&](const auto& it) { return it.second.covers(need); });
  return step == free_times.end() ? Time::max() : step->first;
}

const Horizon& SchedNodes::horizon(const NodeSetRef& nodes, const Room& need) const {
  auto known = horizons_.find({nodes, need});
  if (known == horizons_.end()) {
    if (horizons_.size() >= kMostHorizons) horizons_.clear();
    std::vector<Time> times(sched_nodes_.size(), Time::max());
    for (const NodeId node : *nodes) times[number(node)] = time_of_room(node, need);
    known = horizons_.try_emplace({nodes, need}, KeptHorizon{Horizon(times), changes_.size()}).first;
  }
  KeptHorizon& kept = known->second;
  for (; kept.changes_seen < changes_.size(); ++kept.changes_seen) {
    const NodeId node = changes_[kept.changes_seen];
    if (nodes->contains(node)) kept.horizon.set(node, time_of_room(node, need));
  }
  return kept.horizon;
}

}  // namespace spur
