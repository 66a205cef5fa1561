// Agents coming and going, and what they report.
#pragma once

#include "cluster/state.hpp"

namespace spur {

void handle_agent_message(State& state, const AgentLink& link, const pb::FromAgent& message);
void unlink_node(State& state, LinkId link);
// Closes it from this side, if it has one.
void drop_link(State& state, Node& node);

// Sets the alarms that notice when the node has been silent for SlurmdTimeout, and when its ResumeAfter has come.
void watch_node(State& state, NodeId id);
void ring_node_alarm(State& state, NodeId id, Time due);

// Ends its jobs for a node that has been set down. If it cannot be told, no job starts again before its lease is over.
void evacuate_node(State& state, NodeId id);
// For a node whose jobs are known to have stopped.
void lose_all_shares(State& state, NodeId id);
// Follow these with node_changed(). Both stop the runs of another store that it has.
void undrain_node(State& state, NodeId id);
void resume_node(State& state, NodeId id);

}  // namespace spur
