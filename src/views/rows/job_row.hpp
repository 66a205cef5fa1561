// A job and its steps as Slurm's users know them. squeue, scontrol, sacct and --json all take their answers from here.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "proto/client.pb.h"
#include "views/table/view.hpp"

namespace spur {

struct JobRow {
  JobRow(const pb::JobInfo& job_info, const View& job_view);

  bool has_started() const { return !job.nodes().empty(); }
  bool is_batch() const { return spec.kind() == pb::JobSpec::BATCH; }

  // Orders the tasks of an array, and the components of a heterogeneous job, at the place of the whole.
  std::int64_t id_rank() const;
  // "3", or "4-9%2" for the tasks that wait. Empty outside an array.
  std::string array_tasks() const;
  // "7-9". Empty for a job that is not heterogeneous.
  std::string het_ids() const;

  std::string_view state() const;
  // What Slurm shows in place of the record's state, such as COMPLETING or SPECIAL_EXIT. It is empty for most jobs.
  std::string_view state_flag() const;
  std::string_view reason() const;
  const std::string& partition() const;
  const std::string& user() const { return view.user(job.uid(), job.user()); }
  const std::string& mail_user() const;

  // What it has, or before it starts what it asks for. A completing job has the nodes that it has yet to give back.
  std::string node_list() const;
  std::uint64_t node_count() const;
  std::uint64_t cpu_count() const;
  std::uint64_t task_count() const;
  std::string_view batch_host() const;

  std::uint32_t cpus_per_task() const;
  std::uint64_t min_cpus_per_node() const;
  const pb::Resources& memory() const;  // Its own request, or else the default that it got.
  std::uint64_t min_memory_mb() const;  // For each CPU or for each node, as it was asked.
  std::string_view oversubscribe() const;
  std::string_view exclusive() const;
  std::string_view held_licenses() const { return has_started() ? spec.licenses() : std::string_view(); }

  // Actual or expected; 0 where neither is known. A job that ended in the queue starts at its end.
  std::int64_t start_time() const;
  std::int64_t end_time() const;  // While it is being preempted, that of its grace.
  std::int64_t accrue_time() const { return std::max(job.accrue_time(), job.eligible_time()); }
  Seconds time_used() const;
  std::optional<Seconds> time_limit() const;

  // Absolute. With `expanded`, as much of the pattern as is known yet is filled in. Empty for an interactive job.
  std::string input_path(bool expanded) const;
  std::string output_path(bool expanded) const;
  std::string error_path(bool expanded) const;

  const pb::JobInfo& info;
  const pb::JobRecord& job;
  const pb::JobSpec& spec;
  const pb::Resources& asked;
  const View& view;
};

struct StepRow : JobRow {
  StepRow(const JobRow& owner, const pb::StepRecord& job_step) : JobRow(owner), step(job_step) {}

  std::string step_id() const;      // 12.0, 12_3.batch
  std::string raw_step_id() const;  // With the job's own number, even in an array.
  Seconds step_time_used() const;
  std::optional<Seconds> step_time_limit() const;
  std::string_view distribution() const;

  const pb::StepRecord& step;
};

// "3:0"
std::string format_exit(const pb::ExitStatus& exit);

// Visits each waiting task of an array's shared record as if it had a record of its own, and any other job as it is.
void for_each_task(const pb::JobInfo& info, const std::function<void(const pb::JobInfo&)>& visit);

}  // namespace spur
