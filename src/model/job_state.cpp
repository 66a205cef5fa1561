#include "model/job_state.hpp"

#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <memory>

namespace spur {

std::string_view state_name(pb::JobState state) {
  // protobuf searches for the name each time, and a listing asks several times for each job.
  static const auto kNames = [] {
    std::array<std::string_view, pb::JobState_ARRAYSIZE> names;
    for (int known = 0; known < pb::JobState_ARRAYSIZE; ++known)
      names.at(known) = std::string_view(pb::JobState_Name(known)).substr(std::string_view("JOB_").size());
    return names;
  }();
  return pb::JobState_IsValid(state) ? kNames.at(state) : "UNKNOWN";
}

bool has_ended(pb::JobState state) {
  return state != pb::JOB_PENDING && state != pb::JOB_RUNNING && state != pb::JOB_SUSPENDED;
}

Phase phase_of(const pb::JobRecord& job) {
  if (job.state() == pb::JOB_PENDING) return Phase::kPending;
  if (has_ended(job.state())) return job.unreleased().empty() ? Phase::kFinished : Phase::kCompleting;
  if (is_unlaunched(job)) return Phase::kConfiguring;
  return job.state() == pb::JOB_SUSPENDED ? Phase::kSuspended : Phase::kRunning;
}

bool is_array_remainder(const pb::JobRecord& job) { return job.has_array() && !job.array().has_task(); }

void clear_for_reuse(pb::JobRecord& job) {
  job.mutable_spec()->mutable_resources()->Clear();
  job.mutable_requested()->Clear();
  std::unique_ptr<pb::Size> requested(job.release_requested());
  std::unique_ptr<pb::JobSpec> spec(job.release_spec());
  std::unique_ptr<pb::Resources> resources(spec->release_resources());
  spec->Clear();
  job.Clear();
  spec->set_allocated_resources(resources.release());
  job.set_allocated_spec(spec.release());
  job.set_allocated_requested(requested.release());
}

bool waits_alone(const pb::JobRecord& job) {
  return job.state() == pb::JOB_PENDING && job.spec().kind() == pb::JobSpec::BATCH && !job.has_array() &&
         !job.has_het() && job.dependencies().list().empty() && job.spec().reservation().empty() &&
         job.unreleased().empty();
}

const pb::Resources& memory_request(const pb::JobRecord& job) {
  const pb::Resources& asked = job.spec().resources();
  return asked.memory_case() != pb::Resources::MEMORY_NOT_SET ? asked : job.default_memory();
}

Reason hold_reason(pb::Hold hold) {
  switch (hold) {
    case pb::HELD_BY_ADMIN:
    case pb::HELD_FOR_GPU_FAULTS:
      return Reason::kJobHeldAdmin;
    case pb::HELD_FOR_RESERVATION:
      return Reason::kReservationDeleted;
    case pb::HELD_FOR_PROLOG:
      return Reason::kLaunchFailedHeld;
    case pb::HELD_FOR_LAUNCHES:
      return Reason::kLaunchLimitHeld;
    default:
      return Reason::kJobHeldUser;
  }
}

RunId run_of(const pb::JobRecord& job) { return {JobId{job.id()}, Attempt{job.attempt()}}; }

Seconds time_used(const pb::JobRecord& job, Time now) {
  if (job.start_time() == 0) return Seconds{0};
  std::int64_t until = to_epoch(now);
  if (job.state() == pb::JOB_SUSPENDED) until = job.suspend_time();
  if (has_ended(job.state())) until = job.end_time();
  return Seconds{std::max<std::int64_t>(0, until - job.start_time() - job.suspended_seconds())};
}

int shell_status(const pb::ExitStatus& exit) {
  return static_cast<int>(exit.signal() != 0 ? 128 + exit.signal() : exit.code());
}

const pb::ExitStatus& worse_exit(const pb::ExitStatus& a, const pb::ExitStatus& b) {
  return shell_status(b) > shell_status(a) ? b : a;
}

pb::ExitStatus out_of_memory_exit() {
  constexpr std::uint32_t kOutOfMemorySignal = 125;
  pb::ExitStatus exit;
  exit.set_signal(kOutOfMemorySignal);
  return exit;
}

pb::ExitStatus exit_from_wait_status(int wait_status) {
  pb::ExitStatus exit;
  if (WIFSIGNALED(wait_status)) {
    exit.set_signal(WTERMSIG(wait_status));
  } else {
    exit.set_code(WEXITSTATUS(wait_status));
  }
  return exit;
}

}  // namespace spur
