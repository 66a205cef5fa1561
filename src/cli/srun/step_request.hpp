// Asking the controller for a step.
#pragma once

#include "cli/srun/srun_options.hpp"
#include "client/controller_client.hpp"

namespace spur::cli {

// For a step in a job that srun did not make. A job's variables reach its srun commands as if they were options, and
// are dropped where they contradict what was typed, or describe some other job (`variables_apply`).
pb::CreateStep describe_step(const SrunOptions& options, bool variables_apply);

// The job that a selector names. For the task of an array that takes a look-up.
Result<std::uint32_t> find_job(ControllerClient& client, const pb::JobSelector& selector);

// Waits for the job to have room, for at most `limit`.
Result<pb::StepGrant> create_step(const Invocation& invocation, ControllerClient& client, pb::CreateStep step,
                                  std::optional<Seconds> limit, bool quiet);

}  // namespace spur::cli
