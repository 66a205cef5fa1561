#include "cluster/jobs/dependents.hpp"

#include <algorithm>

#include "cluster/jobs/arrays.hpp"
#include "cluster/jobs/dependencies.hpp"

namespace spur {
namespace {

// A job is reviewed once it has had one piece of news for so many of its dependencies, or else within a second. A
// job that needs all of them, and hears of them one by one, therefore starts without delay.
constexpr std::uint64_t kDependenciesPerEvent = 32;

bool has_departed_tasks(const State& state, JobId id) {
  const auto array = state.arrays.find(id);
  if (array == state.arrays.end()) return !state.jobs.contains(id);
  std::size_t in_queue = array->second.by_task.size();
  for (const JobId shared : array->second.shared) in_queue += state.jobs.at(shared).glance(jobs_in);
  const auto count = [](const pb::JobRecord& task) { return task.array().count(); };
  return in_queue < state.jobs.at(*array->second.records.begin()).glance(count);
}

bool pairs_with(const Job& job, JobId array) {
  const auto& list = job.record().dependencies().list();
  return std::any_of(list.begin(), list.end(), [&](const pb::Dependency& dependency) {
    return dependency.kind() == pb::Dependency::AFTER_CORRESPONDING && JobId{dependency.job()} == array;
  });
}

IndexSet tasks_of(const pb::ArrayPlace& place) {
  return place.has_task() ? IndexSet({{place.task(), place.task(), 1}}) : IndexSet(place.waiting());
}

Dependents::Stage stage_of(const Array& array) {
  if (array.unfinished.empty()) return Dependents::Stage::kFinished;
  return array.has_waiting_tasks() ? Dependents::Stage::kWaiting : Dependents::Stage::kStarted;
}

// Those that no longer wait are taken off the list.
void wake_each(State& state, std::set<JobId>& dependents) {
  std::erase_if(dependents, [&](JobId id) {
    const Job* dependent = state.find_job(id);
    const std::uint64_t awaited = dependent == nullptr ? 0 : dependent->record().dependencies().list_size();
    if (awaited > kDependenciesPerEvent && ++state.deferred_news[id] * kDependenciesPerEvent < awaited) {
      state.remind(Chore::kDeferredDependents, std::chrono::floor<Seconds>(state.now) + Seconds{1});
    } else if (dependent != nullptr) {
      state.deferred_news.erase(id);
      state.review_later(id);
    }
    return awaited == 0;
  });
}

void wake_dependents_of_array(State& state, Dependents& dependents, const Job& job) {
  const JobId array{job.record().array().job()};
  const IndexSet tasks = tasks_of(job.record().array());
  for (const JobId id : job.finished() ? dependents.paired : std::set<JobId>()) {
    if (Job* waiting = state.find_job(id)) split_counterparts(state, *waiting, array, tasks);
  }
  wake_each(state, dependents.paired);

  // A task that has no counterpart waits for the whole array, so a new stage is news to everyone.
  const Dependents::Stage stage = stage_of(state.arrays.at(array));
  const bool is_new_stage = std::exchange(dependents.stage, stage) != stage;
  if (is_new_stage) wake_each(state, dependents.of_whole);
  const auto end = is_new_stage ? dependents.of_task.end() : dependents.of_task.upper_bound(tasks.max());
  for (auto next = dependents.of_task.lower_bound(is_new_stage ? 0 : tasks.min()); next != end; ++next) {
    if (is_new_stage || tasks.contains(next->first)) wake_each(state, next->second);
  }
}

}  // namespace

void split_counterparts(State& state, Job& waiting, JobId array, const IndexSet& finished) {
  if (!waiting.pending() || !is_array_remainder(waiting.record()) || !pairs_with(waiting, array)) return;
  for (const std::uint32_t task : finished.intersection(IndexSet(waiting.record().array().waiting())).indexes()) {
    split_off(state, waiting, IndexSet({{task, task, 1}}));
  }
}

void watch_dependencies(State& state, Job& job) {
  std::vector<JobId> paired;
  for (const pb::Dependency& dependency : job.record().dependencies().list()) {
    const JobId target{dependency.job()};
    const bool is_paired = dependency.kind() == pb::Dependency::AFTER_CORRESPONDING && is_array_remainder(job.record());
    if (is_paired && has_departed_tasks(state, target)) outcomes_of(state, target, job.id());
    if (!state.arrays.contains(target)) {
      if (state.jobs.contains(target)) state.dependents[target].of_whole.insert(job.id());
    } else if (is_paired) {
      state.dependents[target].paired.insert(job.id());
      paired.push_back(target);
    } else {
      const std::optional<std::uint32_t> task = task_named(dependency, job);
      (task ? state.dependents[target].of_task[*task] : state.dependents[target].of_whole).insert(job.id());
    }
  }
  join_namesakes(state, job);
  for (const JobId array : paired) {
    for (const Job* counterpart : state.family(array)) {
      if (counterpart->finished()) split_counterparts(state, job, array, tasks_of(counterpart->record().array()));
    }
  }
}

void wake_dependents(State& state, const Job& job) {
  join_namesakes(state, job);
  const JobId array{job.record().array().job()};
  if (const auto own = state.dependents.find(job.id()); own != state.dependents.end() && job.id() != array)
    wake_each(state, own->second.of_whole);
  if (const auto of_array = state.dependents.find(array); of_array != state.dependents.end())
    wake_dependents_of_array(state, of_array->second, job);
}

void review_deferred_dependents(State& state) {
  for (const auto& [id, news] : std::exchange(state.deferred_news, {})) state.review_later(id);
}

}  // namespace spur
