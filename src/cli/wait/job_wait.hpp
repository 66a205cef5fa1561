// Waits for jobs to end. It asks the controller once for each, or where it shows progress a few times a second at most.
#pragma once

#include <functional>
#include <vector>

#include "cli/wait/outcome.hpp"
#include "client/controller_client.hpp"

namespace spur::cli {

// Called for each id as soon as all that it stands for has ended.
using OnOutcome = std::function<void(const pb::JobSelector&, const Outcome&)>;

// In the order of `jobs`. Fails as soon as one turns out to name nothing.
Result<std::vector<Outcome>> await_outcomes(ControllerClient& client, const std::vector<pb::JobSelector>& jobs,
                                            bool with_progress, const OnOutcome& on_outcome);

// One line on standard error. That a job has completed is told only to a terminal.
void print_outcome(const pb::JobSelector& job, const Outcome& outcome);

}  // namespace spur::cli
