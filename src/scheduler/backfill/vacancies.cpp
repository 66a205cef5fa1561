#include "scheduler/backfill/vacancies.hpp"

#include <algorithm>

namespace spur {
namespace {

std::uint32_t whole_minutes(Duration length) {
  return saturated(std::chrono::floor<Minutes>(std::max(length, Duration{0})).count());
}

}  // namespace

Extent extent_of(const Demand& demand, Duration shortest_run) {
  const Room need = need_of(demand);
  const std::uint64_t tasks = demand.tasks.value_or(0);
  const std::uint64_t gpus = demand.total_gpus + tasks * demand.gpus_per_task;
  const std::uint64_t cpus = need.cpus == 0 ? 0 : demand.cpus_for(tasks, gpus);

  return {{need.gpus, need.nodes, need.cpus, whole_minutes(shortest_run), need.memory_mb, need.shards,
           need.gpu_memory_mb, demand.min_nodes, saturated(gpus), saturated(cpus)}};
}

void Vacancies::add(const Room& room, Duration length, std::size_t nodes) {
  if (nodes == 0) return;
  const std::uint32_t minutes = whole_minutes(length);
  if (!vacancies_.empty()) {
    Vacancy& last = vacancies_.back();
    if (last.room.gpus == room.gpus && last.room.cpus == room.cpus && last.minutes == minutes) {
      last.room.raise_to(room);
      last.nodes += nodes;
      return;
    }
  }
  vacancies_.push_back({room, minutes, nodes});
}

bool Vacancies::may_hold(const Extent& job) const {
  using enum Extent::Axis;
  const Room need{job.at[kGpus],   job.at[kCpus],      job.at[kMemory],
                  job.at[kShards], job.at[kWholeNode], job.at[kGpuMemory]};
  std::uint64_t nodes = 0;
  std::uint64_t gpus = 0;
  std::uint64_t cpus = 0;
  for (const Vacancy& vacancy : vacancies_) {
    if (vacancy.minutes < job.at[kMinutes] || !vacancy.room.covers(need)) continue;
    nodes += vacancy.nodes;
    gpus += vacancy.nodes * vacancy.room.gpus;
    cpus += vacancy.nodes * vacancy.room.cpus;
    if (nodes >= job.at[kNodes] && gpus >= job.at[kAllGpus] && cpus >= job.at[kAllCpus]) return true;
  }
  return false;
}

}  // namespace spur
