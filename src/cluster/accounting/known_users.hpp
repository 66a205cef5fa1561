// The names and groups of the users who have submitted jobs. They are kept in the store, so that a user directory which
// is away, even across a restart, neither takes a job's account from it nor a user's rights.
#pragma once

#include "cluster/state.hpp"

namespace spur {

// Gives a caller whom the directory could not name the name that the uid had before.
Caller with_known_name(const State& state, Caller caller);
std::string known_name(const State& state, uid_t uid, const std::string& name);

// Refuses a job whose user has no name where it could then be recorded without its account.
Status check_user_is_named(const State& state, const pb::JobRecord& job);

// For a job that has been accepted from this caller.
void remember_user(State& state, const Caller& caller, const pb::JobRecord& job);

// The error for a request that cannot be judged without an answer from the directory.
Failed directory_is_away(std::string cause);

}  // namespace spur
