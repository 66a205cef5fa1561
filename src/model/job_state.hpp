// Questions about a job that every program asks in the same way.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.hpp"
#include "model/ids.hpp"
#include "model/reason.hpp"
#include "proto/job.pb.h"

namespace spur {

// COMPLETED, NODE_FAIL...
std::string_view state_name(pb::JobState state);

// This attempt will not run any more, though it may still be completing.
bool has_ended(pb::JobState state);

// How far an attempt has got. The stored state does not tell all of these apart.
enum class Phase {
  kPending,
  kConfiguring,  // It has its nodes, and waits for them to boot or for the controller's prolog.
  kRunning,
  kSuspended,
  kCompleting,  // It has ended, and still holds some of its nodes.
  kFinished,
};
Phase phase_of(const pb::JobRecord& job);
// The job has nodes, and they have not been told of it.
inline bool is_unlaunched(const pb::JobRecord& job) { return job.in_prolog() || job.awaits_nodes(); }
inline bool is_configuring(const pb::JobRecord& job) { return phase_of(job) == Phase::kConfiguring; }
inline bool is_completing(const pb::JobRecord& job) { return phase_of(job) == Phase::kCompleting; }
inline bool is_finished(const pb::JobRecord& job) { return phase_of(job) == Phase::kFinished; }

// Its GPU memory is all in host memory, so its GPUs may be another job's.
inline bool is_parked(const pb::JobRecord& job) {
  return job.has_parking() && job.parking().stage() == pb::Parking::PARKED;
}
// Its GPU memory is on its way into host memory, or back.
inline bool is_moving(const pb::JobRecord& job) {
  return job.state() == pb::JOB_SUSPENDED && job.has_parking() && !is_parked(job);
}
// Such a victim keeps its work, and goes on later.
inline bool only_pauses(pb::PreemptMode mode) { return mode == pb::PREEMPT_SUSPEND || mode == pb::PREEMPT_PARK; }

// The record that the waiting tasks of an array share.
bool is_array_remainder(const pb::JobRecord& job);

// A pending batch job that has no tie to any other job or to a reservation, and holds nothing.
bool waits_alone(const pb::JobRecord& job);

// The one of the two that says how much memory the job is to have: its own request, or else the default that it got.
const pb::Resources& memory_request(const pb::JobRecord& job);

// Only an operator may release such a hold.
inline bool is_admin_hold(pb::Hold hold) {
  return hold == pb::HELD_BY_ADMIN || hold == pb::HELD_FOR_LAUNCHES || hold == pb::HELD_FOR_GPU_FAULTS;
}
Reason hold_reason(pb::Hold hold);
inline bool ended_for(const pb::JobRecord& job, Reason reason) { return job.end_reason() == reason_name(reason); }

// Clear() keeps the memory of a message's strings but frees the messages in it, and making those again for each job
// would be most of the cost of reading a long queue. This keeps the ones that every job has.
void clear_for_reuse(pb::JobRecord& job);

RunId run_of(const pb::JobRecord& job);
// This is the array's id for a task, and otherwise the job's own.
inline JobId submission_of(const pb::JobRecord& job) { return JobId{job.has_array() ? job.array().job() : job.id()}; }

// Without the time that it spent suspended.
Seconds time_used(const pb::JobRecord& job, Time now);

// The status that a shell would show: the code, or 128 plus the signal.
int shell_status(const pb::ExitStatus& exit);

// Whichever has the higher shell status.
const pb::ExitStatus& worse_exit(const pb::ExitStatus& a, const pb::ExitStatus& b);

pb::ExitStatus exit_from_wait_status(int wait_status);
// What Slurm records for a job or a step that has run out of memory: 0:125.
pb::ExitStatus out_of_memory_exit();

inline std::uint64_t count_of(const pb::Gres& gres) { return gres.has_count() ? gres.count() : 1; }

}  // namespace spur
