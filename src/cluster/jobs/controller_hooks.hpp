// PrologSlurmctld and EpilogSlurmctld. A started job's nodes hear of it only once its prolog has succeeded.
#pragma once

#include "cluster/state.hpp"

namespace spur {

// For a job that has just been given its nodes, or that was found `in_prolog` at a start.
void run_controller_prolog(State& state, const Job& job);
void take_prolog_outcome(State& state, RunId run, const Status& outcome);

// For an attempt that has given its nodes back. Nothing waits for it.
void run_controller_epilog(State& state, const Job& job);

}  // namespace spur
