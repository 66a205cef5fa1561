// What srun's --input, --output, --error and --pty mean for each end of a step.
#pragma once

#include "cli/run/running_step.hpp"
#include "cli/run/srun_options.hpp"

namespace spur::cli {

// Opens the files that are on this machine, and tells `launch` of the rest. It must have its work_dir.
Result<LocalStreams> redirect(const SrunOptions& options, const StepLayout& layout, pb::StepLaunch& launch);

}  // namespace spur::cli
