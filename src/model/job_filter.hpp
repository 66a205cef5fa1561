// Which jobs a filter picks. The queue and the history select with the same code.
#pragma once

#include <optional>

#include "model/index_set.hpp"
#include "proto/client.pb.h"

namespace spur {

// Whether the selector names the record, or some of the waiting tasks that it holds. Its step is not looked at.
bool selects(const pb::JobSelector& selector, const pb::JobRecord& job);

// squeue finds a name in any letter case. scancel, which must not hit more than was meant, does not.
enum class NameCase { kExact, kAny };

// Every part of the filter but its states, whose meaning differs between the queue and the history.
bool matches(const pb::JobFilter& filter, const pb::JobRecord& job, NameCase names = NameCase::kExact);

// For an array's shared record: those of its waiting tasks that the filter picks.
IndexSet selected_tasks(const pb::JobFilter& filter, const pb::JobRecord& job);

// This makes the filter pick the jobs that hold nodes: the running, the suspended and the completing ones.
inline void pick_jobs_on_nodes(pb::JobFilter& filter) {
  for (const pb::JobState state : {pb::JOB_RUNNING, pb::JOB_SUSPENDED}) filter.add_states(state);
  filter.set_completing(true);
}

inline bool names_states(const pb::JobFilter& filter) {
  return !filter.states().empty() || filter.completing() || filter.configuring() || filter.stopped() ||
         !filter.holds().empty();
}

}  // namespace spur
