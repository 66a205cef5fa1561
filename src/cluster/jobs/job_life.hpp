// A job's way from the queue to its nodes and back.
//
//   pending -> running <-> suspended -> ended, with nodes unreleased -> finished -> out of the queue after MinJobAge
//      ^                                   | requeued
//      +-----------------------------------+
//
// An ended job keeps its share of a node until that node reports that none of its processes is left.
#pragma once

#include <optional>
#include <string>

#include "cluster/state.hpp"

namespace spur {

JobId next_job_id(State& state);
// A new job, or a new record of an array.
Job& add_job(State& state, pb::JobRecord record);

void start_job(State& state, JobId id, Scheduler::Start start);
void suspend_job(State& state, Job& job);
void resume_job(State& state, Job& job);

// Tells the scheduler what a started job holds, and until when.
void refresh_holdings(State& state, const Job& job);
// After its time limit has changed, or it was suspended or resumed: its end time, its holdings, and its nodes' clocks.
void refresh_clock(State& state, Job& job);

struct Ending {
  pb::JobState state = pb::JOB_COMPLETED;
  Reason reason = Reason::kNone;
  std::string limit;  // If a limit of its association or QOS has stopped it, this is Slurm's reason for that limit.
  pb::ExitStatus exit;
  std::optional<uid_t> cancelled_by;
  std::optional<Time> at;                 // If not now.
  std::optional<std::uint32_t> known_on;  // The node that reported it, which need not be told.
};

// With JOB_REQUEUED, the job is pending again once it has left its nodes.
void end_job(State& state, Job& job, const Ending& ending);
// For a job that holds nothing any more. It is pending again, from `begin` if that is given.
void begin_next_attempt(State& state, Job& job, std::optional<Time> begin = {});
// Whether it is of a kind that can be, whatever --no-requeue says.
bool may_requeue(State& state, Job& job);
// Ends a started job for a fault that is not its own: it goes back to the queue if it may, and else is NODE_FAIL.
void fail_over(State& state, Job& job, bool never_started);
// After fail_over() for a launch that came to nothing. The job is held if that keeps happening, or else given `hold`.
void count_failed_launch(State& state, Job& job, pb::Hold hold = pb::NOT_HELD);
// For a batch job that has been started, whatever it has come to.
void requeue_job(State& state, Job& job, pb::Hold hold);

// None of the job's processes is left on that node, or it has been given up for lost.
void release_share(State& state, Job& job, std::uint32_t node_index);
// Whether --no-kill lets the job run on without that node.
bool survives_loss_of(const Job& job, std::uint32_t node_index);
void lose_share(State& state, Job& job, std::uint32_t node_index);
std::optional<std::uint32_t> unreleased_index(const Job& job, const std::string& node);

// For a job that has ended: from when the scheduler no longer counts on getting back what it still holds.
Time overdue_at(const State& state, const pb::JobRecord& job);

// Takes a finished job out of the queue if MinJobAge has passed for it. Returns whether it did.
bool remove_if_old(State& state, Job& job);

void set_alarm(State& state, Job& job);
// It may remove the job.
void ring_alarm(State& state, Job& job);

}  // namespace spur
