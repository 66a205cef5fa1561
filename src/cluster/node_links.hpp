// Agents coming and going, and what they report.
#pragma once

#include "cluster/state.hpp"

namespace spur {

void handle_agent_message(State& state, const AgentLink& link, const pb::FromAgent& message);
void unlink_node(State& state, LinkId link);

// Sets the alarm that notices when the node has been silent for SlurmdTimeout.
void watch_node(State& state, NodeId id);
void ring_node_alarm(State& state, NodeId id, Time due);

// Ends its jobs. If it cannot be told, they are given up for lost.
void evacuate_node(State& state, NodeId id);
void stop_foreign_runs(State& state, NodeId id);

}  // namespace spur
