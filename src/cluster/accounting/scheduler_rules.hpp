// Keeps the scheduler's view of the site's rules in step with the state: its reservations, and what counts against
// limits.
#pragma once

#include "cluster/state.hpp"

namespace spur {

// After refresh_layout() has emptied the queue.
void refresh_rules(State& state);

// For each job that has been edited, before the scheduler next looks.
void recount(State& state, const pb::JobRecord& job);

}  // namespace spur
