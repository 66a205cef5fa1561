// The mail that --mail-type asks for. An array is reported as a whole unless ARRAY_TASKS is given.
#pragma once

#include <optional>

#include "cluster/state.hpp"

namespace spur {

void mail_start(State& state, const Job& job);  // Before its array is told of the start,
void mail_end(State& state, const Job& job);    // and after it is told of the end.
void mail_requeue(State& state, const Job& job);
void mail_invalid_dependency(State& state, const Job& job);

// For the shares of its time limit that the job has reached.
void mail_time_limit(State& state, Job& job);
std::optional<Time> next_time_limit_mail(const Job& job);

}  // namespace spur
