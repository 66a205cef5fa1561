// `scontrol update` of nodes and partitions. What it changes is stored, and outlasts a restart.
#include "base/text.hpp"
#include "cluster/node_links.hpp"
#include "cluster/nodes.hpp"
#include "cluster/requests.hpp"
#include "config/partition_keys.hpp"
#include "syntax/hostlist.hpp"

namespace spur {
namespace {

Result<std::vector<NodeId>> nodes_named(const State& state, const std::string& list) {
  if (equal_ignoring_case(list, "ALL")) return state.nodes_by_name;
  std::vector<NodeId> ids;
  for (const std::string& name : SPUR_TRY(expand_hosts(list))) {
    const std::optional<NodeId> id = state.find_node(name);
    if (!id)
      return fail(Error{.message = "Invalid node name specified", .cause = fmt::format("there is no node '{}'", name)});
    ids.push_back(*id);
  }
  return ids;
}

void update_node(State& state, NodeId id, const pb::UpdateNodes& request, uid_t by) {
  Node& node = state.node(id);
  pb::NodeRecord& record = node.record;
  if (request.has_features()) record.set_features(request.features());
  if (request.has_weight()) record.set_weight(request.weight());
  if (request.has_comment()) record.set_comment(request.comment());
  if (request.state() == pb::UpdateNodes::DRAIN) record.set_drained(true);
  if (request.state() == pb::UpdateNodes::DOWN || request.state() == pb::UpdateNodes::RESUME) {
    record.set_down(request.state() == pb::UpdateNodes::DOWN);
    record.set_down_for_silence(false);
  }
  if (request.state() == pb::UpdateNodes::RESUME || request.state() == pb::UpdateNodes::UNDRAIN) {
    record.set_drained(false);
    if (!record.down()) record.clear_outage();
    stop_foreign_runs(state, id);
    if (!node.link) node.heard_at = state.now;
    watch_node(state, id);
  }
  if (request.has_reason()) set_outage(state, node, request.reason(), by);
  state.note(log::Level::kInfo, "node {} was updated by uid {}", record.name(), by);
  node_changed(state, id);
  if (request.state() == pb::UpdateNodes::DOWN) evacuate_node(state, id);
}

void drop_setting(pb::PartitionChanges& changes, std::string_view key) {
  auto& settings = *changes.mutable_settings();
  settings.erase(std::remove_if(settings.begin(), settings.end(),
                                [&](const pb::Setting& setting) { return equal_ignoring_case(setting.key(), key); }),
                 settings.end());
}

}  // namespace

Answer update_nodes(State& state, const Call& call) {
  const pb::UpdateNodes& request = call.request.update_nodes();
  const bool takes_out = request.state() == pb::UpdateNodes::DRAIN || request.state() == pb::UpdateNodes::DOWN;
  if (takes_out && request.reason().empty()) return fail("You must specify a reason when DOWNING or DRAINING a node");
  for (const NodeId id : SPUR_TRY(nodes_named(state, request.nodes())))
    update_node(state, id, request, call.caller.uid);
  return pb::Reply{};
}

Answer update_partition(State& state, const Call& call) {
  const pb::UpdatePartition& request = call.request.update_partition();
  const Pool* pool = state.find_pool(request.name());
  if (pool == nullptr) return fail("Invalid partition name specified");
  pb::Partition changed = pool->partition;
  for (const pb::Setting& setting : request.settings())
    SPUR_CHECK(set_partition_key(changed, setting.key(), setting.value()));
  if (!changed.all_nodes() && !changed.nodes().empty()) SPUR_CHECK(nodes_named(state, changed.nodes()));

  for (auto& [name, changes] : state.partition_changes) {
    changes.set_name(name);
    if (name == request.name()) {
      for (const pb::Setting& setting : request.settings()) {
        drop_setting(changes, setting.key());
        *changes.add_settings() = setting;
      }
    } else if (changed.is_default()) {
      drop_setting(changes, "Default");
    }
    *state.effects.records.add_partitions() = changes;
  }
  load_partitions(state);
  return pb::Reply{};
}

}  // namespace spur
