// Jobs that have left the queue, and that a dependency still names. Only the history knows how they ended, so the
// cluster asks for that through its Effects, and the dependent jobs wait for the answer.
#pragma once

#include <map>
#include <set>

#include "model/ids.hpp"
#include "model/outcome.hpp"

namespace spur {

struct State;

struct DepartedJobs {
  std::map<JobId, std::set<JobId>> questions;  // For each id that has been asked about, the jobs that wait to hear.
  std::map<JobId, Outcomes> answers;           // Kept only until those jobs have been reviewed.
};

// Null if the history has yet to answer. `dependent` is then reviewed when it has.
const Outcomes* outcomes_of(State& state, JobId departed, JobId dependent);

void take_outcomes(State& state, JobId departed, Outcomes outcomes);

}  // namespace spur
