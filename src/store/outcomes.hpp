// How a job that has left the queue ended, for the jobs that depend on it.
#pragma once

#include "model/ids.hpp"
#include "model/outcome.hpp"
#include "store/store.hpp"

namespace spur {

// It blocks, and reads every task of an array.
Result<Outcomes> find_outcomes(Store& store, JobId job);

}  // namespace spur
