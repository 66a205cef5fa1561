// What the controller and the nodes must read alike in the messages about a run.
#pragma once

#include "model/ids.hpp"
#include "proto/node.pb.h"

namespace spur {

inline RunId to_run_id(const pb::RunId& run) { return {JobId{run.job()}, Attempt{run.attempt()}}; }

// Whether that one of the job's nodes runs its batch script.
inline bool runs_script(const pb::JobRecord& job, std::uint32_t node_index) {
  return job.spec().kind() == pb::JobSpec::BATCH && job.het().offset() == 0 && node_index == 0;
}

}  // namespace spur
