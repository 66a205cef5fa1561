// Which nodes a reservation holds.
#pragma once

#include <vector>

#include "cluster/state.hpp"

namespace spur {

// Those of its list that exist.
std::vector<NodeId> reserved_nodes(const State& state, const pb::Reservation& reservation);

// For one that is made or changed: takes all the nodes that it asks for, or chooses `node_count` of them, and then
// refuses if other reservations or jobs have any of them at its time. `before` is what it was.
Status settle_nodes(State& state, pb::Reservation& reservation, const pb::Reservation& before);

// After nodes or partitions have changed: follows them, and replaces chosen nodes that are out of service if it can.
void follow_nodes(State& state, pb::Reservation& reservation);

}  // namespace spur
