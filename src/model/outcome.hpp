// How the records under one job id have ended, as the history has it.
#pragma once

#include <cstdint>
#include <map>

#include "model/index_set.hpp"
#include "proto/job.pb.h"

namespace spur {

struct Outcome {
  bool known = false;  // False if the history has no such job, or has purged it.
  bool succeeded = true;
  std::int64_t start_time = 0;  // When the last of it started, or else was cancelled.
};

class Outcomes {
 public:
  // Takes the last attempt of one record. One that has not finished is left out.
  void add(const pb::JobRecord& job);

  // Of the job, of all of an array's tasks together, or of the first component of a heterogeneous job.
  const Outcome& whole() const { return whole_; }
  Outcome of_task(std::uint32_t task) const;
  // The tasks whose outcome is known.
  IndexSet tasks() const;

 private:
  Outcome whole_;
  std::map<std::uint32_t, Outcome> tasks_;
  std::vector<std::pair<IndexSet, Outcome>> never_started_;  // The tasks that ended while they shared a record.
};

}  // namespace spur
