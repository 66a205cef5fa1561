#include "cluster/jobs/dependencies.hpp"

#include <algorithm>

#include "cluster/jobs/arrays.hpp"
#include "syntax/dependencies.hpp"

namespace spur {
namespace {

enum class Verdict { kWaiting, kMet, kFailed };

// How far the job that a dependency names has got.
struct Progress {
  std::optional<Time> started;  // Or was cancelled.
  bool finished = false;
  std::optional<bool> succeeded;  // Unknown if even the history has lost it.
};

Progress progress_of(const Job& job) {
  Progress progress{.finished = job.finished(), .succeeded = job.state() == pb::JOB_COMPLETED};
  if (!job.pending())
    progress.started = from_epoch(job.record().start_time() != 0 ? job.record().start_time() : job.record().end_time());
  return progress;
}

Progress progress_of(const State& state, const Array& array) {
  Progress progress{.started = Time{}, .finished = array.unfinished.empty(), .succeeded = !array.outcome.failed()};
  if (array.has_waiting_tasks()) return {};
  for (const JobId id : array.on_nodes)
    progress.started = std::max(progress.started, progress_of(state.jobs.at(id)).started);
  return progress;
}

// Nothing if the job, or that task of it, has left the queue.
std::optional<Progress> progress_in_queue(const State& state, JobId id, std::optional<std::uint32_t> task) {
  const auto array = state.arrays.find(id);
  if (array == state.arrays.end())
    return state.jobs.contains(id) ? std::optional(progress_of(state.jobs.at(id))) : std::nullopt;
  if (!task) return progress_of(state, array->second);
  const std::optional<JobId> record = record_of_task(state, array->second, *task);
  return record ? std::optional(progress_of(state.jobs.at(*record))) : std::nullopt;
}

// It has got nowhere for as long as the history has yet to answer.
Progress progress_in_history(State& state, pb::Dependency& dependency, const Job& dependent) {
  const bool only_has_to_start = dependency.kind() == pb::Dependency::AFTER;
  if (only_has_to_start && (dependency.delay_minutes() == 0 || dependency.start_time() != 0))
    return {.started = from_epoch(dependency.start_time())};
  if (dependency.kind() == pb::Dependency::AFTER_ANY) return {.finished = true};
  const JobId id{dependency.job()};
  const Outcomes* outcomes = outcomes_of(state, id, dependent.id());
  if (outcomes == nullptr) return {};
  const std::optional<std::uint32_t> task = task_named(dependency, dependent);
  Outcome outcome = task ? outcomes->of_task(*task) : outcomes->whole();
  if (!outcome.known && !dependency.has_array_task()) {
    // A task that has no counterpart waits for the whole array.
    if (const std::optional<Progress> whole = progress_in_queue(state, id, std::nullopt)) return *whole;
    outcome = outcomes->whole();
  }
  if (only_has_to_start) dependency.set_start_time(outcome.start_time);
  return {.started = from_epoch(outcome.start_time),
          .finished = true,
          .succeeded = outcome.known ? std::optional(outcome.succeeded) : std::nullopt};
}

Verdict judge(State& state, pb::Dependency& dependency, const Job& job) {
  if (dependency.kind() == pb::Dependency::SINGLETON)
    return has_namesake_ahead(state, job.record()) ? Verdict::kWaiting : Verdict::kMet;
  const JobId id{dependency.job()};
  // Some of a shared record's tasks may be about to get a record of their own.
  if (const auto asked = state.departed.questions.find(id);
      asked != state.departed.questions.end() && asked->second.contains(job.id()))
    return dependency.failed() ? Verdict::kFailed : Verdict::kWaiting;
  const std::optional<Progress> in_queue = progress_in_queue(state, id, task_named(dependency, job));
  // A failure is judged again only while its job is in the queue, from where it can still be requeued.
  if (!in_queue && dependency.failed()) return Verdict::kFailed;
  const Progress progress = in_queue ? *in_queue : progress_in_history(state, dependency, job);
  if (dependency.kind() == pb::Dependency::AFTER) {
    const bool due = progress.started && *progress.started + Minutes{dependency.delay_minutes()} <= state.now;
    return due ? Verdict::kMet : Verdict::kWaiting;
  }
  if (!progress.finished) return Verdict::kWaiting;
  if (dependency.kind() == pb::Dependency::AFTER_ANY) return Verdict::kMet;
  return progress.succeeded == (dependency.kind() != pb::Dependency::AFTER_NOT_OK) ? Verdict::kMet : Verdict::kFailed;
}

bool leads_back_to(State& state, JobId start, JobId dependent) {
  std::set<JobId> seen{start};
  for (std::vector<JobId> open{start}; !open.empty();) {
    const JobId id = open.back();
    open.pop_back();
    for (const Job* job : state.family(id)) {
      if (job->id() == dependent) return true;
      for (const pb::Dependency& next : job->record().dependencies().list()) {
        if (next.job() != 0 && seen.insert(JobId{next.job()}).second) open.push_back(JobId{next.job()});
      }
    }
  }
  return false;
}

Failed dependency_problem(std::string cause) {
  return fail(Error{.message = "Job dependency problem", .cause = std::move(cause)});
}

Status check_target(const State& state, const pb::Dependency& dependency) {
  const JobId id{dependency.job()};
  if (dependency.job() == 0 || dependency.job() > state.counters.last_job()) {
    return dependency_problem(fmt::format("there has never been a job {}", dependency.job()));
  }
  const bool known = state.jobs.contains(id) || state.arrays.contains(id);
  if (known && dependency.has_array_task() && !state.arrays.contains(id)) {
    return dependency_problem(fmt::format("job {} is not an array", dependency.job()));
  }
  return {};
}

}  // namespace

Result<pb::Dependencies> read_dependencies(State& state, std::string_view text, std::optional<JobId> dependent) {
  pb::Dependencies dependencies = SPUR_TRY(parse_dependencies(text));
  for (const pb::Dependency& dependency : dependencies.list()) {
    if (dependency.kind() == pb::Dependency::SINGLETON) continue;
    SPUR_CHECK(check_target(state, dependency));
    if (dependent && leads_back_to(state, JobId{dependency.job()}, *dependent)) return fail("Circular job dependency");
  }
  return dependencies;
}

std::optional<std::uint32_t> task_named(const pb::Dependency& dependency, const Job& dependent) {
  if (dependency.has_array_task()) return dependency.array_task();
  const bool paired = dependency.kind() == pb::Dependency::AFTER_CORRESPONDING && dependent.record().array().has_task();
  return paired ? std::optional(dependent.record().array().task()) : std::nullopt;
}

void settle_dependencies(State& state, Job& job) {
  if (job.record().dependencies().list().empty()) return;
  const pb::Dependencies& dependencies = job.record().dependencies();
  google::protobuf::RepeatedPtrField<pb::Dependency> left;
  bool changed = false;
  for (pb::Dependency dependency : dependencies.list()) {
    const std::int64_t start_time = dependency.start_time();
    const Verdict verdict = judge(state, dependency, job);
    changed |= start_time != dependency.start_time();
    changed |= verdict == Verdict::kMet || dependency.failed() != (verdict == Verdict::kFailed);
    dependency.set_failed(verdict == Verdict::kFailed);
    if (verdict != Verdict::kMet) left.Add(std::move(dependency));
  }
  if (!changed) return;
  if (left.empty() || (dependencies.any() && left.size() < dependencies.list_size())) {
    state.edit(job).clear_dependencies();
  } else {
    *state.edit(job).mutable_dependencies()->mutable_list() = std::move(left);
  }
}

bool never_satisfied(const pb::Dependencies& dependencies) {
  const auto& list = dependencies.list();
  const auto failures = std::count_if(list.begin(), list.end(), [](const pb::Dependency& one) { return one.failed(); });
  return failures != 0 && (!dependencies.any() || failures == list.size());
}

std::optional<Time> delayed_dependency_due(const State& state, const Job& job) {
  std::optional<Time> first;
  for (const pb::Dependency& dependency : job.record().dependencies().list()) {
    if (dependency.kind() != pb::Dependency::AFTER) continue;
    const std::optional<Progress> progress =
        progress_in_queue(state, JobId{dependency.job()}, task_named(dependency, job));
    std::optional<Time> started = progress ? progress->started : std::nullopt;
    if (!progress && dependency.start_time() != 0) started = from_epoch(dependency.start_time());
    if (started) first = std::min(first.value_or(Time::max()), *started + Minutes{dependency.delay_minutes()});
  }
  return first;
}

}  // namespace spur
