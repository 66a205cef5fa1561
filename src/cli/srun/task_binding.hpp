// srun --cpu-bind and --gpu-bind, as the nodes are told them.
#pragma once

#include <string_view>

#include "base/result.hpp"
#include "proto/stream.pb.h"
#include "syntax/job_variables.hpp"

namespace spur::cli {

// [quiet,|verbose,]{none|rank|threads|cores|sockets|ldoms|map_cpu:LIST|mask_cpu:LIST}
Result<pb::Binding> read_cpu_binding(std::string_view text);

// SLURM_CPU_BIND_TYPE and its kin.
void set_cpu_binding_variables(Environment& environment, const pb::Binding& binding);

// With no text, --gpus-per-task and --ntasks-per-gpu bind.
Result<pb::Binding> read_gpu_binding(const std::optional<std::string>& text, const pb::Resources& resources);

}  // namespace spur::cli
