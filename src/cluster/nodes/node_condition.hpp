// What an agent finds wrong with its own node. An ailment drains the node, and the drain ends with the ailment.
#pragma once

#include "cluster/state.hpp"

namespace spur {

void take_condition(State& state, NodeId id, const pb::NodeCondition& condition);

}  // namespace spur
