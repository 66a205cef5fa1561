// A GPU that its node reports as faulty is given to nobody until the node says otherwise, and its job starts again.
#pragma once

#include "cluster/state.hpp"

namespace spur {

void take_gpu_faults(State& state, NodeId id, pb::GpuFaults faults);

// Has the node forget its hardware faults, now or when it next has a link. It changes the node's record.
void lift_gpu_faults(State& state, NodeId id);

}  // namespace spur
