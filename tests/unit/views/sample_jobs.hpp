// Hand-made records, as the controller would send them.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <ctime>
#include <string>

#include "model/ids.hpp"
#include "syntax/arrays.hpp"
#include "views/rows/job_row.hpp"

namespace spur::cli {

constexpr std::int64_t kNoon = 2'119'780'800;  // 2037-03-04T12:00:00 UTC

class ViewsTest : public testing::Test {
 protected:
  ViewsTest() {
    ::setenv("TZ", "UTC", 1);
    ::tzset();
    ::unsetenv("SLURM_TIME_FORMAT");
    view = View();
    view.now = from_epoch(kNoon);
    view.cluster = "test";
  }

  View view;
};

inline pb::JobInfo pending_job(std::uint32_t id, const std::string& name = "wait") {
  pb::JobInfo info;
  info.set_reason("Priority");
  pb::JobRecord& job = *info.mutable_record();
  job.set_id(id);
  job.set_priority(1000);
  job.set_submit_time(kNoon - 600);
  job.set_eligible_time(kNoon - 600);
  job.set_time_limit_minutes(24 * 60);
  job.mutable_requested()->set_nodes(1);
  job.mutable_requested()->set_tasks(1);
  job.mutable_requested()->set_cpus(1);
  pb::JobSpec& spec = *job.mutable_spec();
  spec.set_name(name);
  spec.set_partitions("main");
  spec.set_work_dir("/work");
  spec.set_output("slurm-%j.out");
  return info;
}

inline pb::JobInfo waiting_array(std::uint32_t id, std::string_view tasks) {
  pb::JobInfo info = pending_job(id, "sweep");
  const ArraySpec spec = parse_array(tasks).value();
  pb::ArrayPlace& place = *info.mutable_record()->mutable_array();
  place.set_job(id);
  place.set_throttle(spec.throttle);
  *place.mutable_waiting() = spec.tasks.to_ranges();
  return info;
}

// Ninety seconds old, with two CPUs, 2G and the first two GPUs on each of g1 and g2.
inline pb::JobInfo running_job(std::uint32_t id, const std::string& name = "train") {
  pb::JobInfo info = pending_job(id, name);
  info.clear_reason();
  pb::JobRecord& job = *info.mutable_record();
  job.set_state(pb::JOB_RUNNING);
  job.set_partition("main");
  job.set_billing(4);
  job.set_start_time(kNoon - 90);
  job.set_end_time(job.start_time() + 24 * 3600);
  for (const char* node : {"g1", "g2"}) {
    pb::NodeShare& share = *job.add_nodes();
    share.set_node(node);
    share.set_tasks(1);
    share.set_memory_mb(2048);
    for (const std::uint32_t index : {0U, 1U}) {
      share.add_cpus(index);
      pb::GpuShare& gpu = *share.add_gpus();
      gpu.set_index(index);
      gpu.set_type("a100");
    }
  }
  return info;
}

inline pb::JobInfo array_task(std::uint32_t id, std::uint32_t array, std::uint32_t index) {
  pb::JobInfo info = running_job(id, "sweep");
  info.mutable_record()->mutable_array()->set_job(array);
  info.mutable_record()->mutable_array()->set_task(index);
  return info;
}

// On all that the job holds, from its start.
inline pb::StepRecord& add_step(pb::JobInfo& info, StepId id, const std::string& name) {
  pb::StepRecord& step = *info.add_steps();
  step.set_id(number(id));
  step.set_name(name);
  step.set_state(pb::JOB_RUNNING);
  step.set_start_time(info.record().start_time());
  *step.mutable_nodes() = info.record().nodes();
  return step;
}

}  // namespace spur::cli
