// What srun's --input, --output, --error and --pty mean for each end of a step.
#pragma once

#include "cli/srun/srun_options.hpp"
#include "cli/steps/running_step.hpp"

namespace spur::cli {

// Opens the files of one part of a step that are on this machine, and tells the part's `launch` of the rest. The launch
// must have its work_dir.
Status redirect(const SrunOptions& options, const StepLayout& layout, std::size_t part, pb::StepLaunch& launch,
                LocalStreams& streams);

}  // namespace spur::cli
