#include "supervisor/gpu_meter.hpp"

#include <algorithm>
#include <cmath>

#include "model/gpu_shares.hpp"
#include "supervisor/job_limits.hpp"

namespace spur::supervisor {
namespace {

// If a look comes this much later than it was due, the agent has been away, and nothing is known of the time between.
constexpr Seconds kLatestLook{30};

template <class List>
const auto* entry_for(const List& list, std::uint32_t gpu) {
  const auto found = std::find_if(list.begin(), list.end(), [&](const auto& it) { return it.gpu() == gpu; });
  return found == list.end() ? nullptr : &*found;
}

}  // namespace

std::vector<pb::GpuTenant> sum_by_gpu(const pb::Launch& launch, std::span<const pb::GpuProcess> own) {
  std::vector<pb::GpuTenant> use;
  for (const pb::GpuShare& share : own_share(launch).gpus()) {
    pb::GpuTenant& sum = use.emplace_back();
    sum.set_gpu(share.index());
    sum.set_job(launch.job().id());
    bool timed = true;
    for (const pb::GpuProcess& process : own) {
      if (process.gpu() != share.index()) continue;
      sum.set_memory_kb(sum.memory_kb() + process.memory_kb());
      sum.set_percent(sum.percent() + process.percent());
      timed = timed && process.has_percent();
    }
    timed ? sum.set_percent(std::min(sum.percent(), 100U)) : sum.clear_percent();
  }
  return use;
}

void GpuMeter::note(const pb::GpuLook& look, std::span<const pb::GpuTenant> use) {
  const Duration now{look.began_ms()};
  Duration passed = now - std::exchange(last_look_, now).value_or(now);
  if (passed > Seconds{launch_.settings().gpu_sample_seconds()} + kLatestLook) passed = idle_ = {};
  has_looked_ = true;
  bool works = false;
  for (const pb::GpuShare& held : own_share(launch_).gpus()) {
    const pb::GpuLook::Meters* meters = entry_for(look.meters(), held.index());
    const pb::GpuTenant* tenant = entry_for(use, held.index());
    if (meters == nullptr || tenant == nullptr) {
      works = true;
      continue;
    }
    const double part = part_of_gpu(held, gpu_of(held, launch_.hardware()));
    const double percent = is_share(held) ? tenant->percent() : meters->percent();
    // The jobs on a shared GPU divide its energy as they divide its work, or as they divide the GPU while it is idle.
    const bool divides_work = is_share(held) && meters->percent() != 0;
    add_energy(*meters, divides_work ? std::min(1.0, percent / meters->percent()) : part);
    // A part of a card has no meter, so any process on it counts as work.
    works |= meters->has_percent() ? percent > 0 : tenant->memory_kb() != 0;
    if (!meters->has_percent()) continue;
    measured_ms_ += static_cast<double>(passed.count()) * part;
    busy_ms_ += static_cast<double>(passed.count()) * percent / 100;
  }
  idle_ = works ? Duration{} : idle_ + passed;
}

void GpuMeter::add_energy(const pb::GpuLook::Meters& meters, double part) {
  if (!meters.has_millijoules()) return;
  std::uint64_t& last = last_counters_.try_emplace(meters.gpu(), meters.millijoules()).first->second;
  millijoules_[meters.gpu()] += part * static_cast<double>(meters.millijoules() - std::min(last, meters.millijoules()));
  last = meters.millijoules();
}

void GpuMeter::pause() {
  last_look_.reset();
  last_counters_.clear();
  idle_ = {};
}

void GpuMeter::step_started(StepId step, const pb::NodeShare& share) {
  for (const pb::GpuShare& gpu : share.gpus()) {
    const auto drawn = millijoules_.find(gpu.index());
    millijoules_before_[step][gpu.index()] = drawn == millijoules_.end() ? 0 : drawn->second;
  }
}

std::optional<pb::GpuWork> GpuMeter::work() const {
  if (!has_looked_) return std::nullopt;
  pb::GpuWork work;
  work.set_measured_ms(std::llrint(measured_ms_));
  work.set_busy_ms(std::llrint(busy_ms_));
  work.set_idle_seconds(static_cast<std::uint32_t>(std::chrono::floor<Seconds>(idle_).count()));
  for (const auto& [gpu, drawn] : millijoules_) work.set_joules(work.joules() + std::llrint(drawn / 1000));
  return work;
}

void GpuMeter::add_energy(StepId step, pb::Usage& usage) const {
  const auto start = millijoules_before_.find(step);
  if (start == millijoules_before_.end()) return;
  for (const auto& [gpu, before] : start->second) {
    if (const auto drawn = millijoules_.find(gpu); drawn != millijoules_.end())
      usage.set_gpu_joules(usage.gpu_joules() + std::llrint((drawn->second - before) / 1000));
  }
}

}  // namespace spur::supervisor
