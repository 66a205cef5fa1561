// Keeps the scheduler's view of the site's rules in step with the state: its reservations, and what counts against
// limits.
#pragma once

#include "accounts/transaction.hpp"
#include "cluster/state.hpp"

namespace spur {

// Each of these puts only the jobs that the change can affect into the backlog. The first follows a change to the
// layout or to the reservations.
void refresh_rules(State& state);
void refresh_partition(State& state, const std::string& name);
void refresh_accounts(State& state, const Transaction& transaction);

// For each job that has been edited, before the scheduler next looks.
void recount(State& state, const pb::JobRecord& job);

}  // namespace spur
