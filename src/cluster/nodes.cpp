#include "cluster/nodes.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "base/text.hpp"
#include "config/hardware.hpp"
#include "config/partition_keys.hpp"
#include "syntax/hostlist.hpp"

namespace spur {
namespace {

bool same_traits(const MachineTraits& a, const MachineTraits& b) {
  return std::tie(a.provisional, a.features, a.weight, a.only_user) ==
             std::tie(b.provisional, b.features, b.weight, b.only_user) &&
         a.hardware.SerializeAsString() == b.hardware.SerializeAsString();
}

void describe_node(State& state, NodeId id) {
  Node& node = state.node(id);
  pb::NodeRecord& record = node.record;
  Result<ResolvedHardware> resolved =
      resolve_hardware(state.site, node.definition, record.has_survey() ? &record.survey() : nullptr);
  if (!resolved) {
    if (!record.drained()) set_outage(state, node, describe(resolved.error()), state.identity.uid);
    record.set_drained(true);
    resolved = ResolvedHardware{.provisional = true, .notes = {describe(resolved.error())}};
  }
  node.hardware_notes = std::move(resolved->notes);

  const NodeDefinition& defined = node.definition != nullptr ? *node.definition : NodeDefinition{};
  MachineTraits traits{.name = record.name(),
                       .hardware = std::move(resolved->hardware),
                       .provisional = resolved->provisional,
                       .features = split_list(record.has_features() ? record.features() : defined.features),
                       .weight = record.has_weight() ? record.weight() : defined.weight};
  if (record.agent_uid() != 0) traits.only_user = record.agent_uid();
  if (number(id) < state.scheduler.machines().size() && same_traits(traits, state.machine(id))) return;
  state.scheduler.describe(id, std::move(traits));
  state.layout_changed = true;
}

std::shared_ptr<const std::vector<NodeId>> members_of(const State& state, const pb::Partition& partition) {
  auto members = std::make_shared<std::vector<NodeId>>(state.nodes_by_name);
  if (partition.all_nodes()) return members;
  const std::vector<std::string> names = expand_hosts(partition.nodes()).value_or(std::vector<std::string>{});
  const std::unordered_set<std::string> listed(names.begin(), names.end());
  std::erase_if(*members, [&](NodeId id) { return !listed.contains(state.machine(id).name); });
  return members;
}

}  // namespace

NodeId add_node(State& state, pb::NodeRecord record, const NodeDefinition* definition) {
  const NodeId id{static_cast<std::uint32_t>(state.nodes.size())};
  state.node_ids.emplace(record.name(), id);
  state.nodes.push_back({.record = std::move(record), .definition = definition, .heard_at = state.now});
  describe_node(state, id);
  return id;
}

void node_changed(State& state, NodeId id) {
  describe_node(state, id);
  refresh_service(state, id);
  *state.effects.records.add_nodes() = state.node(id).record;
}

void refresh_service(State& state, NodeId id) {
  const Node& node = state.node(id);
  state.scheduler.set_in_service(id, node.link && !node.record.drained() && !node.record.down() &&
                                         node.stale_runs.empty() && node.foreign_runs.empty());
}

void set_outage(State& state, Node& node, std::string reason, uid_t by) {
  pb::Outage& outage = *node.record.mutable_outage();
  outage.set_reason(std::move(reason));
  outage.set_uid(by);
  outage.set_time(to_epoch(state.now));
}

void drain_node(State& state, NodeId id, std::string reason) {
  Node& node = state.node(id);
  if (node.record.drained()) return;
  state.note(log::Level::kWarning, "node {} is drained: {}", node.record.name(), reason);
  node.record.set_drained(true);
  set_outage(state, node, std::move(reason), state.identity.uid);
  node_changed(state, id);
}

void load_partitions(State& state) {
  state.pools.clear();
  std::optional<std::string> chosen_default;
  for (pb::Partition partition : state.site.partitions) {
    for (const pb::Setting& setting : state.partition_changes[partition.name()].settings()) {
      if (const Status set = set_partition_key(partition, setting.key(), setting.value()); !set) {
        state.note(log::Level::kWarning, "partition {}: {}", partition.name(), describe(set.error()));
      }
      if (equal_ignoring_case(setting.key(), "Default") && partition.is_default()) chosen_default = partition.name();
    }
    state.pools.push_back({.partition = std::move(partition)});
  }
  if (chosen_default) {
    for (Pool& pool : state.pools) pool.partition.set_is_default(pool.partition.name() == *chosen_default);
  }
  state.layout_changed = true;
}

void refresh_layout(State& state) {
  if (!std::exchange(state.layout_changed, false)) return;
  state.nodes_by_name.clear();
  state.features.clear();
  state.gres_names = {std::string(kGpu), std::string(kShard)};
  state.gres_names.insert(state.policy().gres_types.begin(), state.policy().gres_types.end());
  for (const Machine& machine : state.scheduler.machines()) {
    state.nodes_by_name.push_back(state.node_ids.at(machine.name));
    state.features.insert(machine.features.begin(), machine.features.end());
    for (const pb::Gres& gres : machine.hardware.counted()) state.gres_names.insert(gres.name());
  }
  std::sort(state.nodes_by_name.begin(), state.nodes_by_name.end(),
            [&](NodeId a, NodeId b) { return host_before(state.machine(a).name, state.machine(b).name); });
  for (Pool& pool : state.pools) pool.nodes = members_of(state, pool.partition);

  state.scheduler.clear_queue();
  for (const auto& [id, job] : state.jobs) {
    if (job.pending()) state.review_later(id);
  }
}

}  // namespace spur
