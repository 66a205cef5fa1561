#include "cluster/dependencies.hpp"

#include <algorithm>

#include "cluster/arrays.hpp"
#include "syntax/dependencies.hpp"

namespace spur {
namespace {

enum class Verdict { kWaiting, kMet, kFailed };

// How far the job that a dependency names has got.
struct Progress {
  std::optional<Time> started;  // Or was cancelled.
  bool finished = false;
  std::optional<bool> succeeded;  // Unknown once it has left the queue.
};

Progress progress_of(const Job& job) {
  Progress progress{.finished = job.finished(), .succeeded = job.state() == pb::JOB_COMPLETED};
  if (!job.pending())
    progress.started = from_epoch(job.record().start_time() != 0 ? job.record().start_time() : job.record().end_time());
  return progress;
}

Progress progress_of(const State& state, const Array& array) {
  Progress progress{.started = Time{}, .finished = array.unfinished.empty(), .succeeded = !array.outcome.failed()};
  if (array.unfinished.size() > array.holding_nodes.size()) return {};
  for (const JobId id : array.holding_nodes)
    progress.started = std::max(progress.started, progress_of(state.jobs.at(id)).started);
  return progress;
}

Progress progress_of(const State& state, JobId id, std::optional<std::uint32_t> task) {
  const Progress gone{.started = Time{}, .finished = true};
  const auto array = state.arrays.find(id);
  if (array == state.arrays.end()) return state.jobs.contains(id) ? progress_of(state.jobs.at(id)) : gone;
  if (!task) return progress_of(state, array->second);
  if (const auto record = record_of_task(state, array->second, *task)) return progress_of(state.jobs.at(*record));
  return {.started = Time{}, .finished = true, .succeeded = !array->second.outcome.failed()};
}

std::optional<std::uint32_t> task_named(const pb::Dependency& dependency, const Job& dependent) {
  if (dependency.has_array_task()) return dependency.array_task();
  const bool paired = dependency.kind() == pb::Dependency::AFTER_CORRESPONDING && dependent.record().array().has_task();
  return paired ? std::optional(dependent.record().array().task()) : std::nullopt;
}

std::pair<uid_t, std::string> namesake_key(const Job& job) { return {job.uid(), job.spec().name()}; }

bool has_namesake_ahead(const State& state, const Job& job) {
  const auto group = state.namesakes.find(namesake_key(job));
  if (group == state.namesakes.end()) return false;
  const JobId own = job.record().has_array() ? JobId{job.record().array().job()} : job.id();
  return std::any_of(group->second.begin(), group->second.end(), [&](JobId id) {
    const Job& other = state.jobs.at(id);
    const JobId submission = other.record().has_array() ? JobId{other.record().array().job()} : id;
    return submission != own && (submission < own || !other.pending());
  });
}

Verdict judge(const State& state, const pb::Dependency& dependency, const Job& job) {
  if (dependency.kind() == pb::Dependency::SINGLETON)
    return has_namesake_ahead(state, job) ? Verdict::kWaiting : Verdict::kMet;
  const Progress progress = progress_of(state, JobId{dependency.job()}, task_named(dependency, job));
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
  if (!known && dependency.kind() != pb::Dependency::AFTER && dependency.kind() != pb::Dependency::AFTER_ANY) {
    return dependency_problem(
        fmt::format("job {} left the queue more than MinJobAge ago; sacct shows how it ended", dependency.job()));
  }
  if (known && dependency.has_array_task() && !state.arrays.contains(id)) {
    return dependency_problem(fmt::format("job {} is not an array", dependency.job()));
  }
  return {};
}

bool pairs_with(const Job& job, JobId array) {
  const auto& list = job.record().dependencies().list();
  return std::any_of(list.begin(), list.end(), [&](const pb::Dependency& dependency) {
    return dependency.kind() == pb::Dependency::AFTER_CORRESPONDING && JobId{dependency.job()} == array;
  });
}

// Tasks whose counterparts have finished can no longer share a record with those that still wait.
void split_counterparts(State& state, Job& waiting, const Job& finished) {
  const pb::ArrayPlace& place = finished.record().array();
  if (!waiting.pending() || !is_array_remainder(waiting.record()) || !pairs_with(waiting, JobId{place.job()})) return;
  const IndexSet done = place.has_task() ? IndexSet({{place.task(), place.task(), 1}}) : IndexSet(place.waiting());
  for (const std::uint32_t task : done.intersection(IndexSet(waiting.record().array().waiting())).indexes()) {
    split_off(state, waiting, IndexSet({{task, task, 1}}));
  }
}

void join_namesakes(State& state, const Job& job, bool is_singleton) {
  if (state.namesakes.empty() && !is_singleton) return;
  const auto key = namesake_key(job);
  if (const auto group = state.namesakes.find(key); group != state.namesakes.end()) {
    group->second.insert(job.id());
  } else if (is_singleton) {
    const auto same_name = [&](const pb::JobRecord& record) { return record.spec().name() == key.second; };
    for (const auto& [id, other] : state.jobs) {
      if (!other.finished() && other.uid() == key.first && other.glance(same_name)) state.namesakes[key].insert(id);
    }
  }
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

void watch_dependencies(State& state, Job& job) {
  bool is_singleton = false;
  std::vector<JobId> paired;
  for (const pb::Dependency& dependency : job.record().dependencies().list()) {
    const JobId target{dependency.job()};
    is_singleton |= dependency.kind() == pb::Dependency::SINGLETON;
    if (!state.jobs.contains(target) && !state.arrays.contains(target)) continue;
    state.dependents[target].insert(job.id());
    if (dependency.kind() == pb::Dependency::AFTER_CORRESPONDING && state.arrays.contains(target))
      paired.push_back(target);
  }
  join_namesakes(state, job, is_singleton);
  if (!is_array_remainder(job.record())) return;
  for (const JobId array : paired) {
    for (const Job* counterpart : state.family(array)) {
      if (counterpart->finished()) split_counterparts(state, job, *counterpart);
    }
  }
}

void leave_namesakes(State& state, const Job& job) {
  const auto group = state.namesakes.empty() ? state.namesakes.end() : state.namesakes.find(namesake_key(job));
  if (group == state.namesakes.end()) return;
  group->second.erase(job.id());
  if (group->second.empty()) {
    state.namesakes.erase(group);
    return;
  }
  // Only the first in line can have become free to go.
  const Job& first = state.jobs.at(*group->second.begin());
  for (const Job* next : state.family(first.record().has_array() ? JobId{first.record().array().job()} : first.id())) {
    state.review_later(next->id());
  }
}

void settle_dependencies(State& state, Job& job) {
  if (job.record().dependencies().list().empty()) return;
  pb::Dependencies& dependencies = *job.record().mutable_dependencies();
  google::protobuf::RepeatedPtrField<pb::Dependency> left;
  bool changed = false;
  for (pb::Dependency dependency : dependencies.list()) {
    // A failure is judged again while its job is known, since that may have been requeued.
    const bool forgotten = dependency.failed() && state.family(JobId{dependency.job()}).empty();
    const Verdict verdict = forgotten ? Verdict::kFailed : judge(state, dependency, job);
    changed |= verdict == Verdict::kMet || dependency.failed() != (verdict == Verdict::kFailed);
    dependency.set_failed(verdict == Verdict::kFailed);
    if (verdict != Verdict::kMet) left.Add(std::move(dependency));
  }
  if (!changed) return;
  if (left.empty() || (dependencies.any() && left.size() < dependencies.list_size())) {
    job.record().clear_dependencies();
  } else {
    *dependencies.mutable_list() = std::move(left);
  }
  state.touch(job);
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
    if (const auto started = progress_of(state, JobId{dependency.job()}, task_named(dependency, job)).started) {
      first = std::min(first.value_or(Time::max()), *started + Minutes{dependency.delay_minutes()});
    }
  }
  return first;
}

void wake_dependents(State& state, const Job& job) {
  if (job.finished()) leave_namesakes(state, job);
  for (const JobId named : {job.id(), JobId{job.record().array().job()}}) {
    const auto listed = state.dependents.find(named);
    if (listed == state.dependents.end()) continue;
    std::erase_if(listed->second, [&](JobId id) {
      const Job* dependent = state.find_job(id);
      return dependent == nullptr || dependent->record().dependencies().list().empty();
    });
    for (const JobId id : std::vector(listed->second.begin(), listed->second.end())) {
      if (job.finished() && job.record().has_array()) split_counterparts(state, state.jobs.at(id), job);
      state.review_later(id);
    }
  }
}

}  // namespace spur
