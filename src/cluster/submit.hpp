// New jobs.
#pragma once

#include "cluster/state.hpp"

namespace spur {

// To be called after a round of the scheduler.
void answer_submissions(State& state);

}  // namespace spur
