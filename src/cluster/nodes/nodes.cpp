#include "cluster/nodes/nodes.hpp"

#include <algorithm>
#include <map>

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "cluster/nodes/node_links.hpp"
#include "cluster/nodes/reboots.hpp"
#include "cluster/nodes/topology.hpp"
#include "cluster/queries/changes.hpp"
#include "cluster/triggers.hpp"
#include "config/hardware.hpp"
#include "config/node_keys.hpp"
#include "config/partition_keys.hpp"
#include "syntax/constraint.hpp"
#include "syntax/hostlist.hpp"

namespace spur {
namespace {

bool same_traits(const NodeTraits& a, const NodeTraits& b) {
  return std::tie(a.provisional, a.features, a.weight, a.only_user, a.topology, a.extra) ==
             std::tie(b.provisional, b.features, b.weight, b.only_user, b.topology, b.extra) &&
         a.hardware.SerializeAsString() == b.hardware.SerializeAsString();
}

// An Extra that is not a JSON object has no values, and neither do the lists and objects within one.
ExtraValues extra_values_of(const pb::NodeRecord& record) {
  ExtraValues values;
  const auto is_shallow = [](int depth, auto /*event*/, auto& /*value*/) { return depth <= 1; };
  const nlohmann::json object = nlohmann::json::parse(record.extra(), is_shallow, false);
  if (!object.is_object()) return values;
  for (const auto& [key, value] : object.items()) {
    if (value.is_boolean()) values[key] = value.get<bool>();
    if (value.is_number()) values[key] = value.get<double>();
    if (value.is_string()) values[key] = value.get<std::string>();
  }
  return values;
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
  NodeTraits traits{.name = record.name(),
                    .hardware = std::move(resolved->hardware),
                    .provisional = resolved->provisional,
                    .features = split_list(record.has_features() ? record.features() : defined.features),
                    .weight = record.has_weight() ? record.weight() : defined.weight,
                    .topology = record.has_topology() ? record.topology() : defined.topology};
  traits.hardware.set_nvlink_domain(record.survey().measured().nvlink_domain());
  if (state.policy().extra_constraints) traits.extra = extra_values_of(record);
  if (record.agent_uid() != 0) traits.only_user = record.agent_uid();
  if (number(id) < state.scheduler.sched_nodes().size() && same_traits(traits, state.sched_node(id))) return;
  state.scheduler.describe(id, std::move(traits));
  state.layout_changed = true;
}

// Reservations follow the nodes that come, go or break.
void tell_reservations(State& state) {
  if (!state.reservations.empty()) state.remind(Chore::kReservations, state.now);
}

// Reboots and power saving wait for a node to fall idle, or to come back.
void tell_power_management(State& state, NodeId id) {
  look_at_power_soon(state);
  if (!state.node(id).record.has_reboot()) return;
  state.rebooting.insert(id);
  state.remind(Chore::kReboots, state.now);
}

// Dynamic nodes belong to a node set by their features, which they have only once they are known.
void add_dynamic_nodes_with(const State& state, const std::string& features, std::set<NodeId>& ids) {
  if (features.empty()) return;
  const FeatureTest wanted = parse_constraint(features).value_or(Constraint{}).each_node;
  for (const NodeId id : state.nodes_by_name) {
    if (is_dynamic(state.nodes[number(id)]) && wanted.holds(state.sched_node(id).features)) ids.insert(id);
  }
}

// Says whether the name stands for anything.
bool add_nodes_named(const State& state, const std::string& name, std::set<NodeId>& ids) {
  if (const std::optional<NodeId> id = state.find_node(name)) {
    ids.insert(*id);
  } else if (const auto set = state.site.node_sets.find(name); set != state.site.node_sets.end()) {
    for (const std::string& member : set->second.nodes) {
      if (const std::optional<NodeId> member_id = state.find_node(member)) ids.insert(*member_id);
    }
    add_dynamic_nodes_with(state, set->second.features, ids);
  } else if (equal_ignoring_case(name, "ALL")) {
    ids.insert(state.nodes_by_name.begin(), state.nodes_by_name.end());
  } else {
    return false;
  }
  return true;
}

void fit_to_definition(const State& state, const NodeDefinition& definition, pb::NodeRecord& record) {
  record.set_name(definition.name);
  record.clear_dynamic();
  record.clear_definition();
  // The node's own gres.conf may have changed together with slurm.conf, so it is judged when its agent reports it.
  if (record.survey().has_gres_conf() && !resolve_hardware(state.site, &definition, &record.survey())) {
    record.mutable_survey()->clear_gres();
    record.mutable_survey()->set_has_gres_conf(false);
  }
}

// A cloud's node is off until it has been heard from. Any other takes the State of its line.
void take_defined_state(State& state, Node& node) {
  if (is_cloud(node) && !node.record.has_survey() && !node.record.has_power())
    node.record.mutable_power()->set_state(pb::Power::POWERED_DOWN);
  if (is_dynamic(node) || is_cloud(node) || node.definition->state == NodeDefinition::State::kUnknown) return;
  const NodeDefinition& definition = *node.definition;
  if (definition.state == NodeDefinition::State::kDown) node.record.set_down(true);
  if (definition.state == NodeDefinition::State::kDrain) node.record.set_drained(true);
  set_outage(state, node, definition.reason.empty() ? "set in slurm.conf" : definition.reason, state.identity.uid);
}

void add_defined_node(State& state, pb::NodeRecord record, const NodeDefinition& definition) {
  fit_to_definition(state, definition, record);
  add_node(state, std::move(record), &definition);
}

// The file's partitions, less those that scontrol has deleted or made anew, and then those that it has made.
std::vector<pb::Partition> partitions_before_changes(const State& state) {
  std::vector<pb::Partition> partitions = state.site.partitions;
  std::map<std::uint32_t, std::string> created;
  for (const auto& named : state.partition_changes) {
    const pb::PartitionChanges& changes = named.second;
    if (changes.created() != 0) created.emplace(changes.created(), changes.name());
    if (changes.created() != 0 || changes.deleted()) {
      std::erase_if(partitions, [&](const pb::Partition& partition) { return partition.name() == changes.name(); });
    }
  }
  for (const auto& [place, name] : created) partitions.emplace_back(usual_partition()).set_name(name);
  return partitions;
}

}  // namespace

void define_nodes_again(State& state) {
  for (Node& node : state.nodes) node.definition = node.own_definition.get();
  for (const NodeDefinition& definition : state.site.nodes) {
    const std::optional<NodeId> id = state.find_node(definition.name);
    if (!id) {
      add_defined_node(state, {}, definition);
      continue;
    }
    Node& node = state.node(*id);
    node.definition = &definition;
    node.own_definition.reset();
    // What scontrol has laid over the file goes. A node that is out of service stays so.
    pb::NodeRecord& record = node.record;
    const bool is_altered = record.dynamic() || record.has_features() || record.has_weight() || record.has_topology();
    record.clear_features();
    record.clear_weight();
    record.clear_topology();
    fit_to_definition(state, definition, record);
    take_defined_state(state, node);
    if (is_altered) node_changed(state, *id);
  }
  for (const auto& [name, id] : state.node_ids) {
    describe_node(state, id);
    watch_node(state, id);
    refresh_service(state, id);
  }
}

void load_nodes(State& state, pb::Records& stored) {
  std::map<std::string, pb::NodeRecord> records;
  for (pb::NodeRecord& record : *stored.mutable_nodes()) records[record.name()].Swap(&record);
  for (const NodeDefinition& definition : state.site.nodes) {
    add_defined_node(state, std::move(records[definition.name]), definition);
    records.erase(definition.name);
  }
  for (auto& [name, record] : records) {
    if (record.dynamic() || state.site.nodes.empty()) add_node(state, std::move(record), nullptr);
  }
  for (const auto& [name, id] : state.node_ids) {
    watch_node(state, id);
    refresh_service(state, id);
  }
}

NodeId add_node(State& state, pb::NodeRecord record, const NodeDefinition* definition) {
  const auto is_vacant = [](const Node& node) { return node.record.name().empty(); };
  if (state.node_ids.size() == state.nodes.size()) state.nodes.emplace_back();
  const auto place = std::find_if(state.nodes.rbegin(), state.nodes.rend(), is_vacant);
  const NodeId id{static_cast<std::uint32_t>(&*place - state.nodes.data())};
  state.node_ids.emplace(record.name(), id);
  *place = {.record = std::move(record), .definition = definition, .heard_at = state.now};
  if (definition == nullptr) redefine_node(state, *place);
  take_defined_state(state, *place);
  describe_node(state, id);
  state.layout_changed = true;
  return id;
}

void remove_node(State& state, NodeId id) {
  const std::string name = state.sched_node(id).name;
  auto& unsaved = *state.effects.records.mutable_nodes();
  unsaved.erase(std::remove_if(unsaved.begin(), unsaved.end(), [&](const auto& it) { return it.name() == name; }),
                unsaved.end());
  state.effects.records.add_removed_nodes(name);
  state.node_ids.erase(name);
  state.node(id) = {};
  state.scheduler.set_in_service(id, false);
  state.scheduler.describe(id, {});
  state.layout_changed = true;
}

void redefine_node(State& state, Node& node) {
  node.own_definition.reset();
  if (!node.record.definition().empty()) {
    Result<NodeDefinition> definition = config::definition_in(node.record);
    if (definition) node.own_definition = std::make_unique<NodeDefinition>(std::move(*definition));
    if (!definition) state.note(log::Level::kWarning, "node {}: {}", node.record.name(), describe(definition.error()));
  }
  node.definition = node.own_definition.get();
}

Result<std::set<NodeId>> nodes_named(const State& state, std::string_view list) {
  std::set<NodeId> ids;
  for (const std::string_view item : split_hosts(list)) {
    if (item.ends_with('}')) {
      ids.merge(SPUR_TRY(nodes_of_function(state, item)));
      continue;
    }
    for (const std::string& name : SPUR_TRY(expand_hosts(item))) {
      if (add_nodes_named(state, name, ids)) continue;
      return fail(Error{.message = "Invalid node name specified", .cause = fmt::format("there is no node '{}'", name)});
    }
  }
  return ids;
}

std::set<NodeId> known_nodes_among(const State& state, std::string_view list) {
  std::set<NodeId> ids;
  for (const std::string& name : expand_hosts(list).value_or(std::vector<std::string>{}))
    add_nodes_named(state, name, ids);
  return ids;
}

// A cloud's machine has a new address each time that it is made, and the name of its node may resolve to none.
const std::string& address_of(const Node& node) {
  if (node.record.has_given_address()) return node.record.given_address();
  const bool goes_by_link = node.definition == nullptr || (is_cloud(node) && !node.record.address().empty() &&
                                                           node.definition->address == node.definition->name);
  return goes_by_link ? node.record.address() : node.definition->address;
}

std::string host_list_of(const State& state, const std::vector<NodeId>& nodes) {
  std::vector<std::string> names;
  names.reserve(nodes.size());
  for (const NodeId id : nodes) names.push_back(state.sched_node(id).name);
  std::sort(names.begin(), names.end(), host_before);
  return fold_hosts(names);
}

Result<std::string> edited_host_list(const State& state, const std::vector<NodeId>& present, const pb::ListEdit& edit) {
  const std::set<NodeId> named = SPUR_TRY(nodes_named(state, edit.list()));
  std::vector<NodeId> nodes = edit.how() == pb::ListEdit::SET ? std::vector<NodeId>() : present;
  std::erase_if(nodes, [&](NodeId id) { return named.contains(id); });
  if (edit.how() != pb::ListEdit::REMOVE) nodes.insert(nodes.end(), named.begin(), named.end());
  return host_list_of(state, nodes);
}

void node_changed(State& state, NodeId id) {
  describe_node(state, id);
  refresh_service(state, id);
  const pb::NodeRecord& record = *state.effects.records.add_nodes() = state.node(id).record;
  auto& removed = *state.effects.records.mutable_removed_nodes();
  removed.erase(std::remove(removed.begin(), removed.end(), record.name()), removed.end());
  tell_reservations(state);
  tell_triggers(state, id);
}

void refresh_service(State& state, NodeId id) {
  const Node& node = state.node(id);
  const pb::NodeRecord& record = node.record;
  const bool is_ready = node.link && !node.awaits_health_check && node.stale_runs.empty() && node.foreign_runs.empty();
  const bool can_work = is_powered_on(record) ? is_ready && !is_rebooting(record) : can_be_woken(state, record);
  state.scheduler.set_power(id, record.power().state());
  state.scheduler.set_in_service(id, can_work && !record.drained() && !record.down());
  tell_power_management(state, id);
  note_change(state, id);
  for (const auto& [job, alloc] : state.sched_node(id).allocs) {
    if (state.jobs.at(job).record().awaits_nodes()) state.review_later(job);
  }
}

void note_job_left(State& state, NodeId id) {
  state.node(id).last_busy_time = to_epoch(state.now);
  tell_triggers(state, id);
  tell_power_management(state, id);
}

void set_outage(State& state, Node& node, std::string reason, uid_t by) {
  pb::Outage& outage = *node.record.mutable_outage();
  outage.set_reason(std::move(reason));
  outage.set_uid(by);
  outage.set_time(to_epoch(state.now));
}

void drain_node(State& state, NodeId id, std::string reason) {
  Node& node = state.node(id);
  if (node.record.drained() && !node.record.drained_for_ailment()) return;
  node.record.set_drained_for_ailment(false);
  state.note(log::Level::kWarning, "node {} is drained: {}", node.record.name(), reason);
  node.record.set_drained(true);
  set_outage(state, node, std::move(reason), state.identity.uid);
  node_changed(state, id);
}

std::shared_ptr<const std::vector<NodeId>> members_of(const State& state, const pb::Partition& partition) {
  auto members = std::make_shared<std::vector<NodeId>>(state.nodes_by_name);
  if (partition.all_nodes()) return members;
  std::set<NodeId> listed = known_nodes_among(state, partition.nodes());
  for (const std::string& features : partition.node_features()) add_dynamic_nodes_with(state, features, listed);
  std::erase_if(*members, [&](NodeId id) { return !listed.contains(id); });
  return members;
}

void load_partitions(State& state) {
  state.partitions.clear();
  std::optional<std::string> chosen_default;
  for (pb::Partition& partition : partitions_before_changes(state)) {
    pb::PartitionChanges& changes = state.partition_changes[partition.name()];
    changes.set_name(partition.name());
    for (const pb::Setting& setting : changes.settings()) {
      if (const Status set = set_partition_key(partition, setting.key(), setting.value()); !set) {
        state.note(log::Level::kWarning, "partition {}: {}", partition.name(), describe(set.error()));
      }
      if (equal_ignoring_case(setting.key(), "Default") && partition.is_default()) chosen_default = partition.name();
    }
    state.partitions.push_back({.record = std::move(partition)});
  }
  if (chosen_default) {
    for (Partition& partition : state.partitions)
      partition.record.set_is_default(partition.record.name() == *chosen_default);
  }
  state.layout_changed = true;
}

void refresh_layout(State& state) {
  state.layout_changed = false;
  state.nodes_by_name.clear();
  state.features.clear();
  state.gres_names = {std::string(kGpu), std::string(kShard)};
  state.gres_names.insert(state.policy().gres_types.begin(), state.policy().gres_types.end());
  for (const SchedNode& sched_node : state.scheduler.sched_nodes()) {
    if (sched_node.name.empty()) continue;
    state.nodes_by_name.push_back(state.node_ids.at(sched_node.name));
    state.features.insert(sched_node.features.begin(), sched_node.features.end());
    for (const pb::Gres& gres : sched_node.hardware.counted()) state.gres_names.insert(gres.name());
  }
  std::sort(state.nodes_by_name.begin(), state.nodes_by_name.end(),
            [&](NodeId a, NodeId b) { return host_before(state.sched_node(a).name, state.sched_node(b).name); });
  for (Partition& partition : state.partitions) partition.nodes = members_of(state, partition.record);
  tell_reservations(state);
}

}  // namespace spur
