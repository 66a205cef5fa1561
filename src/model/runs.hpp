// What the controller and the nodes must read alike in the messages about a run.
#pragma once

#include <cerrno>

#include "base/result.hpp"
#include "model/ids.hpp"
#include "proto/node.pb.h"

namespace spur {

inline RunId to_run_id(const pb::RunId& run) { return {JobId{run.job()}, Attempt{run.attempt()}}; }

// Whether that one of the job's nodes runs its batch script.
inline bool runs_script(const pb::JobRecord& job, std::uint32_t node_index) {
  return job.spec().kind() == pb::JobSpec::BATCH && job.het().offset() == 0 && node_index == 0;
}

// Says why a run could not be started, and who is to blame. A spool that takes no writes may mend by itself, and so may
// whatever fails with kBusy. Anything else drains the node until an administrator has looked at it.
inline void blame_for_false_start(const Error& error, pb::RunEnd& end) {
  const int cause = error.system_error;
  end.set_detail(error.message);
  end.set_spool_at_fault(cause == ENOSPC || cause == EDQUOT || cause == EROFS || cause == EIO);
  end.set_node_at_fault(!end.spool_at_fault() && error.code != Errc::kBusy);
}

}  // namespace spur
