// How the jobs that one id stands for have ended.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "model/index_set.hpp"
#include "proto/job.pb.h"

namespace spur::cli {

struct Outcome {
  // Takes in one finished record.
  void add(const pb::JobRecord& job);
  // "FAILED (exit code 4)", or for an array "38 COMPLETED, 2 FAILED (tasks 5,9)".
  std::string text() const;

  pb::JobState state = pb::JOB_COMPLETED;  // That of the worst.
  pb::ExitStatus exit;                     // Likewise.
  int status = 0;                          // As a shell has it, and 0 only if all completed.
  std::map<pb::JobState, std::uint32_t> tasks;
  std::vector<IndexSet::Range> failed_tasks;
};

}  // namespace spur::cli
