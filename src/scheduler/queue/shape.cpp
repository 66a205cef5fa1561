#include "scheduler/queue/shape.hpp"

#include <algorithm>
#include <unordered_set>

#include "base/text.hpp"
#include "scheduler/placement/misfit.hpp"
#include "scheduler/placement/node_fit.hpp"
#include "scheduler/placement/placement.hpp"
#include "scheduler/topology/topology_rules.hpp"

namespace spur {
namespace {

// Equal for requests that leave the same nodes to choose from.
std::string node_set_name(const pb::Resources& asked, const Demand& demand, const Partition& partition) {
  return fmt::format("{}\n{}\n{}:{}\n{}\n{}\n", partition.record.name(), asked.constraint(),
                     asked.extra_constraint().size(), asked.extra_constraint(), join(demand.excluded_nodes, ","),
                     join(demand.allowed_nodes, ","));
}

NodeSetRef allowed_nodes(const std::string& name, const Demand& demand, const Partition& partition,
                         const SchedNodes& sched_nodes) {
  const std::unordered_set<std::string> excluded(demand.excluded_nodes.begin(), demand.excluded_nodes.end());
  const std::vector<std::string>& allowed = demand.allowed_nodes;
  return sched_nodes.node_set(name, *partition.nodes, [&](const SchedNode& sched_node) {
    return demand.constraint.each_node.holds(sched_node.features) && demand.extra_constraint.holds(sched_node.extra) &&
           !excluded.contains(sched_node.name) &&
           (allowed.empty() || std::binary_search(allowed.begin(), allowed.end(), sched_node.name));
  });
}

NodeSetRef without_useless_kinds(std::string name, const NodeSetRef& allowed, const Partition& partition,
                                 const Demand& demand, const SchedNodes& sched_nodes, const Policy& policy) {
  if (!treats_equivalents_alike(demand)) return allowed;
  const Load idle;
  std::vector<Kind> useful;
  for (const Kind kind : allowed->kinds()) {
    if (NodeFit(demand, policy, sched_nodes.example_of(kind), idle).most()) useful.push_back(kind);
  }
  if (useful.size() == allowed->kinds().size()) return allowed;
  name += "kinds";
  for (const Kind kind : useful) name += fmt::format(" {}", number(kind));
  return sched_nodes.node_set(name, *partition.nodes, [&](const SchedNode& sched_node) {
    return allowed->contains(sched_nodes.id_of(sched_node)) &&
           std::binary_search(useful.begin(), useful.end(), sched_node.kind);
  });
}

bool has_provisional(const NodeSet& nodes, const SchedNodes& sched_nodes) {
  return std::any_of(nodes.kinds().begin(), nodes.kinds().end(),
                     [&](Kind kind) { return sched_nodes.example_of(kind).provisional; });
}

Want want_of(const Demand& demand, const pb::NodeShare& share, const Policy& policy) {
  const pb::GpuShare& first = share.gpus().empty() ? pb::GpuShare::default_instance() : share.gpus(0);
  return {.cpus = static_cast<std::uint32_t>(share.cpus_size()),
          .memory_mb = policy.memory_is_consumable ? share.memory_mb() : 0,
          .gpus = is_share(first) ? 0 : static_cast<std::uint32_t>(share.gpus_size()),
          .shards = first.shards(),
          .gpu_type = demand.gpus_per_node.empty() ? demand.gpu_type : demand.gpus_per_node.front().type(),
          .gpu_memory_mb = first.memory_mb()};
}

pb::Partition as_waived(pb::Partition partition, const JobAssoc& assoc) {
  if (assoc.has(pb::Qos::PARTITION_MAX_NODES)) partition.clear_max_nodes();
  if (assoc.has(pb::Qos::PARTITION_MIN_NODES)) partition.clear_min_nodes();
  return partition;
}

Result<Shape::Component> make_component(const QueueRequest::Component& asked, const SchedNodes& sched_nodes,
                                        const Policy& policy) {
  const JobAssoc& assoc = asked.assoc;
  const pb::Partition partition = as_waived(asked.partition->record, assoc);
  Shape::Component component{.demand = SPUR_TRY(make_demand(*asked.resources, assoc.user, partition, policy)),
                             .partition = partition.name(),
                             .assoc = assoc,
                             .billing_weights = BillingWeights(partition, policy.priority)};
  if (component.demand.memory == Demand::Memory::kNone) {
    MemoryCeiling& ceiling = component.demand.memory_ceiling;
    const std::optional<std::uint64_t> of_partition = std::exchange(ceiling, asked.memory_ceiling).per_node;
    if (of_partition) ceiling.per_node = std::min(*of_partition, ceiling.per_node.value_or(*of_partition));
  }
  component.demand.reservation = assoc.reservation;
  component.demand.flexible = assoc.any_nodes;
  const std::string name = node_set_name(*asked.resources, component.demand, *asked.partition);
  component.eligible = allowed_nodes(name, component.demand, *asked.partition, sched_nodes);

  Demand narrowest = component.demand;
  narrowest.as_many_nodes_as_free = false;
  const auto placement =
      place(narrowest, *component.eligible, AssumedLoads(sched_nodes, AssumedLoads::Basis::kIdleAndRepaired), policy);
  // Daemons start in any order, so a job may come before the nodes that it is for.
  const bool may_yet_fit = sched_nodes.empty() || has_provisional(*component.eligible, sched_nodes);
  if (!placement && !may_yet_fit)
    return fail(explain_misfit(narrowest, partition.name(), *component.eligible, sched_nodes, policy));
  component.size = size_of(narrowest, placement ? static_cast<std::uint32_t>(placement->size()) : narrowest.min_nodes);
  if (placement) component.want = want_of(narrowest, placement->front().node_alloc.share, policy);
  if (!may_yet_fit)
    component.eligible =
        without_useless_kinds(name, component.eligible, *asked.partition, narrowest, sched_nodes, policy);

  const TopologyRequest request{*asked.resources, partition, asked.waits_for_switches, component.size.nodes()};
  const Status fits = apply_topology(request, *component.eligible, sched_nodes, policy, component.demand);
  if (!fits && !may_yet_fit) return fail(fits.error());
  if (component.demand.topology.segment != 0) component.size = size_of(narrowest, component.demand.min_nodes);
  return component;
}

}  // namespace

Result<Shape> Shape::make(const QueueRequest& request, const SchedNodes& sched_nodes, const Policy& policy) {
  Shape shape{.tier = request.components.front().partition->record.priority_tier(),
              .time_limit = request.time_limit,
              .min_time = request.min_time};
  bool sizes_known = true;
  for (const QueueRequest::Component& asked : request.components) {
    shape.components.push_back(SPUR_TRY(make_component(asked, sched_nodes, policy)));
    sizes_known &= !has_provisional(*shape.components.back().eligible, sched_nodes);
  }
  if (shape.components.size() > 1 && sizes_known && !sched_nodes.empty() &&
      !shape.place(AssumedLoads(sched_nodes, AssumedLoads::Basis::kIdleAndRepaired), policy)) {
    return fail(Error{.message = std::string(kNoSuchNodes),
                      .cause = "each component of the job fits alone, but they do not fit together",
                      .cure = "ask for less, or send the components to different nodes"});
  }
  return shape;
}

std::optional<Allocation> Shape::place(AssumedLoads assumed_loads, const Policy& policy) const {
  Allocation allocation;
  for (const Component& component : components) {
    if (!allocation.empty()) {
      for (const Placed& placed : allocation.back()) assumed_loads.assume(placed.node).add(placed.node_alloc);
    }
    std::optional<Placement> placement = spur::place(component.demand, *component.eligible, assumed_loads, policy);
    if (!placement) return std::nullopt;
    allocation.push_back(std::move(*placement));
  }
  return allocation;
}

Shape Shape::narrowed(const std::function<bool(NodeId)>& keeps) const {
  Shape shape = *this;
  for (Component& component : shape.components) {
    std::vector<NodeId> kept;
    std::copy_if(component.eligible->begin(), component.eligible->end(), std::back_inserter(kept), keeps);
    component.eligible = std::make_shared<NodeSet>(std::move(kept));
  }
  return shape;
}

Shape Shape::without_topology() const {
  Shape shape = *this;
  for (Component& component : shape.components) component.demand.topology = {};
  return shape;
}

std::vector<TresCharge> Shape::charges(Time start) const {
  std::vector<TresCharge> charges;
  for (const Component& component : components) {
    TresCharge& charge =
        charges.emplace_back(charge_for_request(component.assoc, component.size, component.billing_weights));
    charge.start = start;
    charge.time_limit = time_limit;
  }
  return charges;
}

std::vector<TresCharge> Shape::charges(const Slot& slot) const {
  std::vector<TresCharge> charges;
  for (std::size_t i = 0; i < components.size(); ++i) {
    std::vector<const pb::NodeShare*> shares;
    for (const Placed& placed : slot.allocation[i]) shares.push_back(&placed.node_alloc.share);
    TresCharge& charge =
        charges.emplace_back(charge_for_shares(components[i].assoc, shares, components[i].billing_weights));
    charge.start = slot.start;
    charge.time_limit = slot.time_limit;
  }
  return charges;
}

std::size_t Shape::breadth() const {
  std::size_t nodes = 0;
  for (const Component& component : components) nodes += component.eligible->size();
  return nodes;
}

std::size_t Shape::effort() const {
  constexpr std::size_t kLooksForEachNode = 16;
  std::size_t looks = 0;
  for (const Component& component : components) {
    const std::size_t all = component.eligible->size();
    looks +=
        treats_equivalents_alike(component.demand) ? std::min(all, kLooksForEachNode * component.size.nodes()) : all;
  }
  return looks;
}

}  // namespace spur
