#include "scheduler/shape.hpp"

#include <algorithm>
#include <unordered_set>

#include "scheduler/misfit.hpp"
#include "scheduler/placement.hpp"

namespace spur {
namespace {

std::shared_ptr<const std::vector<NodeId>> eligible_nodes(const Demand& demand, const Pool& pool,
                                                          const Machines& machines) {
  if (demand.constraint.features.empty() && demand.excluded_nodes.empty() && demand.allowed_nodes.empty()) {
    return pool.nodes;
  }
  const std::unordered_set<std::string> excluded(demand.excluded_nodes.begin(), demand.excluded_nodes.end());
  const std::vector<std::string>& allowed = demand.allowed_nodes;
  auto eligible = std::make_shared<std::vector<NodeId>>();
  std::copy_if(pool.nodes->begin(), pool.nodes->end(), std::back_inserter(*eligible), [&](NodeId node) {
    const Machine& machine = machines[number(node)];
    return demand.constraint.each_node.holds(machine.features) && !excluded.contains(machine.name) &&
           (allowed.empty() || std::binary_search(allowed.begin(), allowed.end(), machine.name));
  });
  return eligible;
}

Result<Shape::Component> make_component(const Ask::Component& asked, uid_t user, const Machines& machines,
                                        const Policy& policy) {
  const pb::Partition& partition = asked.pool->partition;
  Shape::Component component{.demand = SPUR_TRY(make_demand(*asked.resources, user, partition, policy)),
                             .partition = partition.name()};
  component.eligible = eligible_nodes(component.demand, *asked.pool, machines);
  const std::vector<NodeId>& eligible = *component.eligible;

  Demand narrowest = component.demand;
  narrowest.as_many_nodes_as_free = false;
  const auto placement = place(narrowest, eligible, Outlook(machines, Outlook::Basis::kIdleAndRepaired), policy);
  // Daemons start in any order, so a job may come before the nodes that it is for.
  const bool may_yet_fit = machines.empty() || std::any_of(eligible.begin(), eligible.end(), [&](NodeId node) {
                             return machines[number(node)].provisional;
                           });
  if (!placement && !may_yet_fit) return fail(explain_misfit(narrowest, partition.name(), eligible, machines, policy));
  component.size = size_of(narrowest, placement ? static_cast<std::uint32_t>(placement->size()) : narrowest.min_nodes);
  return component;
}

}  // namespace

std::string Ask::key() const {
  std::string key =
      fmt::format("{} {} {}", user, time_limit.value_or(Minutes{0}).count(), min_time.value_or(Minutes{0}).count());
  for (const Component& component : components) {
    key += fmt::format(" {} {} ", component.pool->partition.name(), component.resources->ByteSizeLong());
    component.resources->AppendToString(&key);
  }
  return key;
}

Result<Shape> Shape::make(const Ask& ask, const Machines& machines, const Policy& policy) {
  Shape shape{.tier = ask.components.front().pool->partition.priority_tier(),
              .time_limit = ask.time_limit,
              .min_time = ask.min_time};
  bool sizes_known = true;
  for (const Ask::Component& asked : ask.components) {
    shape.components.push_back(SPUR_TRY(make_component(asked, ask.user, machines, policy)));
    for (const NodeId node : *shape.components.back().eligible) sizes_known &= !machines[number(node)].provisional;
  }
  if (shape.components.size() > 1 && sizes_known && !machines.empty() &&
      !shape.place(Outlook(machines, Outlook::Basis::kIdleAndRepaired), policy)) {
    return fail(Error{.message = std::string(kNoSuchNodes),
                      .cause = "each component of the job fits alone, but they do not fit together",
                      .cure = "ask for less, or send the components to different nodes"});
  }
  return shape;
}

std::optional<Allocation> Shape::place(Outlook outlook, const Policy& policy) const {
  Allocation allocation;
  for (const Component& component : components) {
    if (!allocation.empty()) {
      for (const Placed& placed : allocation.back()) outlook.assume(placed.node).add(placed.tenancy);
    }
    std::optional<Placement> placement = spur::place(component.demand, *component.eligible, outlook, policy);
    if (!placement) return std::nullopt;
    allocation.push_back(std::move(*placement));
  }
  return allocation;
}

std::size_t Shape::breadth() const {
  std::size_t nodes = 0;
  for (const Component& component : components) nodes += component.eligible->size();
  return nodes;
}

}  // namespace spur
