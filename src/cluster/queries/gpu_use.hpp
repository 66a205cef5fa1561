// `spur top`: the nodes' latest readings of their GPUs, beside the jobs that hold them. Readings are never stored.
#pragma once

#include "cluster/state.hpp"

namespace spur {

void take_gpu_readings(State& state, NodeId id, const pb::GpuReadings& readings);

}  // namespace spur
