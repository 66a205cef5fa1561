// All that `spur why` has to tell of a job, an array or a heterogeneous job, before it is put into words or JSON.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "client/controller_client.hpp"
#include "model/tres.hpp"
#include "views/table/view.hpp"

namespace spur::cli {

// A record that has started, or has ended without.
struct Course {
  // Of one thing, what the job used and what it had. Either may be unknown.
  struct Use {
    std::optional<double> used;
    std::optional<double> asked;
  };

  const pb::JobRecord& job() const { return info.record(); }

  pb::JobInfo info;
  std::vector<pb::StepRecord> failed_steps;  // Those in which a task failed of itself, the earliest failure first.
  Use seconds;
  Use cpus;  // Busy, on average. So for `gpus`.
  Use memory_mb;
  Use gpus;
  Use gpu_memory_mb;
  std::optional<Result<std::string>> error_output;  // Its last lines, once the job has ended.
};

struct Story {
  std::string id;
  View view;
  pb::Explanation explanation;
  // Of an array, only the task that failed first, or else the one that ran longest.
  std::vector<Course> courses;
  // These are for several tasks of an array.
  std::map<pb::JobState, std::uint64_t> tasks;
  std::vector<pb::JobRecord> failed_tasks;  // The first few to fail.
};

// 12_3, where Slurm has 12_[3] for a task that never started.
std::string plain_id(const pb::JobRecord& job);
TresCounts amounts_of(const pb::Rival& rival);

Result<Story> find_story(ControllerClient& controller, const pb::JobSelector& selector);

class Page;

// job_course.cpp
std::string job_title(const pb::JobRecord& job);                           // Job 12 (train)
std::string outcome_in_words(const pb::JobRecord& job, const View& view);  // failed with exit code 4
std::string amounts_in_words(const TresCounts& counts);                    // 2 a100 GPUs, 4 CPUs, 8G
void tell_attempts(const pb::JobRecord& job, Page& page);
void tell_course(const Course& course, const View& view, Page& page);
void tell_tasks(const Story& story, Page& page);

// wait_page.cpp
void tell_waits(const Story& story, Page& page);

// why_json.cpp
std::string story_json(const Story& story);

}  // namespace spur::cli
