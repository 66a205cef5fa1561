// New jobs.
#pragma once

#include "cluster/state.hpp"

namespace spur {

// For a request of one component. It changes nothing.
Result<pb::JobRecord> admit_submission(State& state, const Caller& caller, const pb::Submit& request);
Job& add_batch_job(State& state, pb::JobRecord record, pb::Payload payload);

// To be called after a round of the scheduler.
void answer_submissions(State& state);

}  // namespace spur
