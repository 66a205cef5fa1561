// Nodes and partitions: what they have, and whether they are in service.
#pragma once

#include <string>

#include "cluster/state.hpp"

namespace spur {

NodeId add_node(State& state, pb::NodeRecord record, const NodeDefinition* definition);

// After its record has changed: saves it, and tells the scheduler.
void node_changed(State& state, NodeId id);
// After its link or its stray runs have changed.
void refresh_service(State& state, NodeId id);

void set_outage(State& state, Node& node, std::string reason, uid_t by);
// For a cause that the controller has found by itself.
void drain_node(State& state, NodeId id, std::string reason);

void load_partitions(State& state);
// If a node or a partition has changed: works out which nodes each partition has, and queues every job anew.
void refresh_layout(State& state);

}  // namespace spur
