// Jobs and steps that belong to a running srun or salloc end when it does. A connection that is seen to close ends them
// at once; after a restart or a silence the command has SlurmdTimeout to come back.
#pragma once

#include <optional>

#include "cluster/state.hpp"

namespace spur {

void attend(State& state, const Job& job, ClientLiveness& client_liveness, SessionId session);
// For a job that was loaded from the store.
void expect_attendants(const State& state, Job& job);

void end_session(State& state, SessionId session, bool closed);

std::optional<Time> next_absence(const Job& job);
void end_if_unattended(State& state, Job& job);

}  // namespace spur
