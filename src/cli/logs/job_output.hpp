// Puts what an id stands for on standard output: a job's file, or those of an array's tasks in turn.
#pragma once

#include "cli/command.hpp"
#include "cli/logs/job_log.hpp"

namespace spur::cli {

struct OutputChoice : LogChoice {
  bool follow = false;
  bool json = false;
};

// Returns the exit status of `spur logs`.
Result<int> print_output(const Invocation& invocation, ControllerClient& client, const pb::JobSelector& job,
                         const OutputChoice& choice);

// For --follow: shows the job's output until it has ended, and returns its status.
Result<int> follow_to_end(const Invocation& invocation, ControllerClient& client, std::uint32_t job);

}  // namespace spur::cli
