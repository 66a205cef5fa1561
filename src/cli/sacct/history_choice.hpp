// Which records sacct shows: what it asks the controller for, and what it then leaves out itself.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <limits>
#include <optional>
#include <string>

#include "syntax/times.hpp"
#include "views/rows/job_choice.hpp"
#include "views/rows/job_row.hpp"

namespace spur::cli {

struct HistoryChoice : JobChoice {
  struct Bounds {
    std::uint64_t least = 0;
    std::uint64_t most = std::numeric_limits<std::uint64_t>::max();

    bool contain(std::uint64_t value) const { return least <= value && value <= most; }
  };

  std::optional<Time> since;
  std::optional<PeriodEnd> until;
  bool all_users = false;
  bool without_steps = false;
  bool every_attempt = false;

  Bounds node_count;
  Bounds cpu_count;
  std::optional<std::uint32_t> least_limit_minutes;
  std::optional<std::uint32_t> most_limit_minutes;
  std::optional<std::string> constraints;
  std::optional<std::string> reasons;
  std::optional<std::string> flags;
  std::optional<std::string> associations;
  std::optional<bool> whole_het_jobs;
};

// With Slurm's defaults for the users and the period. Absent if no record can match.
Result<std::optional<pb::ListHistory>> history_query(const HistoryChoice& choice, uid_t caller, Time now);

// The conditions that are not in the query.
bool passes(const HistoryChoice& choice, const JobRow& row);

// For --whole-hetjob=no: whether the filter names the job by more than being a component of a leader that it names.
bool is_named_itself(const pb::JobFilter& filter, const pb::JobRecord& job);

// For --truncate: moves the times that lie outside the query's period to its edges.
void truncate_to_period(pb::JobInfo& info, const pb::ListHistory& query);

}  // namespace spur::cli
