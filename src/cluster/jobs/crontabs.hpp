// scrontab: each user's table of recurring jobs. An entry has one job, of which each run is an attempt.
#pragma once

#include "cluster/requests.hpp"

namespace spur {

Answer get_crontab(const State& state, const Call& call);
Answer set_crontab(State& state, const Call& call);

std::optional<Time> next_cron_time(const pb::JobSpec& spec, Time after);

// For a job with a `cron_schedule` that has just finished. Returns when it is to run again, or nothing if it is not: it
// was cancelled, say, and its entry has been switched off.
std::optional<Time> next_recurrence(State& state, const Job& job);

}  // namespace spur
