// The work that a change to the site leaves for the jobs that it can affect.
//
// One change may affect a million jobs, so they are gone through a slice at a time, and requests are answered between
// the slices. No job starts meanwhile, so the scheduler decides as if it had all been done at once. One slice is enough
// for a queue of ordinary length.
#pragma once

#include <sys/types.h>

#include <set>
#include <vector>

#include "model/ids.hpp"

namespace spur {

struct State;

struct Backlog {
  std::set<JobId> jobs;
  std::set<uid_t> users;       // Each stands for all its unfinished jobs.
  std::vector<JobId> in_hand;  // The last comes first.
  bool has_grown = false;      // Since the last slice.
  bool has_had_slice = false;  // In this round.
  bool lacks_counts = false;   // Some jobs do not yet count against their limits.
};

// Each of these jobs is counted against its limits again. It is reviewed if it is pending, and otherwise its place on
// its nodes is renewed.
void refresh_jobs(State& state, std::set<JobId> jobs);
void refresh_jobs_of(State& state, std::set<uid_t> users);
void refresh_jobs_on_nodes(State& state);
// These are the pending jobs that one of their partitions is closed to, or has no nodes for.
void refresh_shut_out_jobs(State& state);
void refresh_all_jobs(State& state);

// This includes the settling of the scheduler's queue.
bool has_backlog(const State& state);
void work_off_a_slice(State& state);

}  // namespace spur
