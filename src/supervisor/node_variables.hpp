// The variables that tell a process what it holds on this node.
#pragma once

#include <span>

#include "proto/node.pb.h"
#include "syntax/job_variables.hpp"

namespace spur::supervisor {

// SLURMD_NODENAME, SLURM_CPUS_ON_NODE, SLURM_GPUS_ON_NODE, SLURM_SHARDS_ON_NODE, TMPDIR unless the user has one, and
// the visible devices, for what the job or one of its steps holds. Inherited values that do not apply are removed.
void set_node_variables(Environment& environment, const pb::Launch& launch, const pb::NodeShare& share);

// CUDA_VISIBLE_DEVICES, ROCR_VISIBLE_DEVICES and GPU_DEVICE_ORDINAL, such as for one task's part of its step's GPUs.
// With no GPUs they are empty on a node that has some, and unset on one that has none.
void set_visible_devices(Environment& environment, const pb::Launch& launch, std::span<const pb::GpuShare> gpus);

// "0,2", for SLURM_JOB_GPUS and SLURM_STEP_GPUS.
std::string format_gpu_indexes(const pb::NodeShare& share);

}  // namespace spur::supervisor
