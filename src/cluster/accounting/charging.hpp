// Charging jobs' time to their accounts: each job when it stops running, and all that run every PriorityCalcPeriod.
// A charge is committed with what caused it, so that a restart neither loses nor repeats one.
#pragma once

#include "cluster/state.hpp"

namespace spur {

// What a second of a started job counts as.
double usage_rate(const State& state, const pb::JobRecord& job);

// For a job that is about to end or be suspended. Nothing, unless it is running.
void charge_job(State& state, const pb::JobRecord& job, Time until);
void charge_running_jobs(State& state);
void save_charges(State& state);

// Call this once the association table and the counters have been restored.
void recover_usage(State& state, const pb::Records& stored);
// This puts the configuration's rules about usage in force.
void follow_usage_rules(State& state);
// Chore::kChargeUsage: charges, works out fair shares and priorities anew, and stops the jobs whose
// budget is spent.
void tend_usage(State& state);

}  // namespace spur
