// sbatch, which is also `spur submit`: queues a script.
#pragma once

#include "cli/command.hpp"

namespace spur::cli {

extern const Command kSbatchCommand;

}  // namespace spur::cli
