// Builds the controller's memory from the configuration and the store's live records.
#pragma once

#include "cluster/state.hpp"

namespace spur {

void recover(State& state, pb::Records stored);

}  // namespace spur
