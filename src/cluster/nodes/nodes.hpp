// Nodes and partitions: what they have, and whether they are in service.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "cluster/state.hpp"

namespace spur {

// At a start: those that slurm.conf defines, and the dynamic ones among those that are stored.
void load_nodes(State& state, pb::Records& stored);
// Call this after the site has changed, and the nodes that it drops have been removed.
void define_nodes_again(State& state);
// Without a definition it is dynamic, and its record says what it has.
NodeId add_node(State& state, pb::NodeRecord record, const NodeDefinition* definition);
// For one with neither jobs nor a link. Its id is left vacant, with no name, until another node is added.
void remove_node(State& state, NodeId id);
inline bool is_dynamic(const Node& node) { return node.definition == node.own_definition.get(); }
inline bool is_cloud(const Node& node) {
  return node.definition != nullptr && node.definition->state == NodeDefinition::State::kCloud;
}
// Where commands and other agents reach it. This is empty for a node on the controller's machine that has no NodeAddr.
const std::string& address_of(const Node& node);
// After the `definition` in its record has changed, and before node_changed().
void redefine_node(State& state, Node& node);

// A host list, in which ALL, the names of node sets, and functions such as switch{NAME} may stand.
Result<std::set<NodeId>> nodes_named(const State& state, std::string_view list);
// This passes over the names that stand for nothing.
std::set<NodeId> known_nodes_among(const State& state, std::string_view list);
std::string host_list_of(const State& state, const std::vector<NodeId>& nodes);
Result<std::string> edited_host_list(const State& state, const std::vector<NodeId>& present, const pb::ListEdit& edit);

// After its record has changed: saves it, and tells the scheduler.
void node_changed(State& state, NodeId id);
// After its link or its stray runs have changed.
void refresh_service(State& state, NodeId id);

void note_job_left(State& state, NodeId id);
void set_outage(State& state, Node& node, std::string reason, uid_t by);
// For a cause that the controller has found by itself.
void drain_node(State& state, NodeId id, std::string reason);

std::shared_ptr<const std::vector<NodeId>> members_of(const State& state, const pb::Partition& partition);
// Those of slurm.conf, with what scontrol has changed.
void load_partitions(State& state);
// If a node or a partition has changed: works out which nodes each partition has, and queues every job anew.
void refresh_layout(State& state);

}  // namespace spur
