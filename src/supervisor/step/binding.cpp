#include "supervisor/step/binding.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

namespace spur::supervisor {
namespace {

// The positions, among `size`, of the `count` that begin at `first`. They start over at the end.
std::set<std::size_t> run_of_positions(std::size_t first, std::size_t count, std::size_t size) {
  std::set<std::size_t> positions;
  for (std::size_t i = 0; i < std::min(count, size); ++i) positions.insert((first + i) % size);
  return positions;
}

std::uint32_t cpus_in_unit(pb::Binding::Method method, const pb::Hardware& hardware) {
  const std::uint32_t threads = std::max(hardware.threads_per_core(), 1U);
  if (method == pb::Binding::SOCKETS) return threads * std::max(hardware.cores_per_socket(), 1U);
  return method == pb::Binding::CORES ? threads : 1;
}

// Reorders CPUs so that the units of `unit` CPUs take turns, each giving one CPU or one task's worth at a turn.
void take_turns(std::vector<std::uint32_t>& cpus, std::uint32_t unit, pb::Distribution::Spread spread,
                std::size_t each) {
  if (spread != pb::Distribution::TASK_BY_TASK && spread != pb::Distribution::CPU_BY_CPU) return;
  std::map<std::uint32_t, std::size_t> given_by_unit;
  std::map<std::uint32_t, std::size_t> turn_of;
  for (const std::uint32_t cpu : cpus)
    turn_of[cpu] = given_by_unit[cpu / unit]++ / (spread == pb::Distribution::CPU_BY_CPU ? 1 : each);
  std::stable_sort(cpus.begin(), cpus.end(), [&](auto a, auto b) { return turn_of[a] < turn_of[b]; });
}

// The order in which tasks get the CPUs, by the second and third parts of --distribution.
std::vector<std::uint32_t> in_order_of_use(std::vector<std::uint32_t> cpus, const pb::Distribution& distribution,
                                           std::size_t each, const pb::Hardware& hardware) {
  const std::uint32_t socket = cpus_in_unit(pb::Binding::SOCKETS, hardware);
  take_turns(cpus, cpus_in_unit(pb::Binding::CORES, hardware), distribution.over_cores(), each);
  std::stable_sort(cpus.begin(), cpus.end(), [&](auto a, auto b) { return a / socket < b / socket; });
  take_turns(cpus, socket, distribution.over_sockets(), each);
  return cpus;
}

std::optional<std::size_t> position_of_gpu(const pb::NodeShare& share, std::uint32_t index) {
  for (int i = 0; i < share.gpus_size(); ++i) {
    if (share.gpus(i).index() == index) return i;
  }
  return std::nullopt;
}

bool names_held_gpus(const pb::Binding& binding, const pb::NodeShare& share) {
  return std::all_of(binding.lists().begin(), binding.lists().end(), [&](const pb::Binding::List& list) {
    return std::all_of(list.members().begin(), list.members().end(),
                       [&](std::uint32_t member) { return position_of_gpu(share, member).has_value(); });
  });
}

Result<std::set<std::size_t>> listed_gpus(const pb::Binding& binding, const pb::NodeShare& share, std::uint32_t task,
                                          bool fenced) {
  const bool by_node_number = !fenced && names_held_gpus(binding, share);
  std::set<std::size_t> positions;
  for (const std::uint32_t member : binding.lists(static_cast<int>(task % binding.lists_size())).members()) {
    const std::size_t position = by_node_number ? position_of_gpu(share, member).value_or(0) : member;
    if (position < static_cast<std::size_t>(share.gpus_size())) positions.insert(position);
  }
  if (positions.empty()) return fail("--gpu-bind names none of the step's {} GPUs on this node", share.gpus_size());
  return positions;
}

}  // namespace

std::vector<std::uint32_t> cpus_for_task(const pb::Binding& binding, const pb::NodeShare& share, std::uint32_t task,
                                         const pb::Resources& asked, const pb::Hardware& hardware) {
  const std::vector<std::uint32_t> all(share.cpus().begin(), share.cpus().end());
  const std::size_t tasks = std::max(share.ranks_size(), 1);
  std::size_t each = std::max(asked.cpus_per_task(), 1U);
  if (binding.method() == pb::Binding::AUTOMATIC) {
    // Only where the CPUs come out even, by threads or by whole cores.
    if (all.size() != tasks * each) each *= cpus_in_unit(pb::Binding::CORES, hardware);
    if (all.size() != tasks * each) return {all.begin(), all.end()};
  }
  if (all.empty() || binding.method() == pb::Binding::NONE) return {all.begin(), all.end()};

  const std::uint32_t unit = cpus_in_unit(binding.method(), hardware);
  // Tasks are spread out where there is room, so that two do not share a core or a socket while another is idle.
  const std::size_t stride = unit > 1 ? std::max(each, std::min<std::size_t>(unit, all.size() / tasks)) : each;
  const std::vector<std::uint32_t> ordered = in_order_of_use(all, asked.distribution(), stride, hardware);
  std::set<std::uint32_t> units;
  for (const std::size_t position : run_of_positions(task * stride, each, all.size())) {
    units.insert(ordered[position] / unit);
  }
  std::vector<std::uint32_t> cpus;
  std::copy_if(all.begin(), all.end(), std::back_inserter(cpus), [&](auto cpu) { return units.contains(cpu / unit); });
  return cpus;
}

Result<std::vector<pb::GpuShare>> gpus_for_task(const pb::Binding& binding, const pb::NodeShare& share,
                                                std::uint32_t task, bool fenced) {
  const std::size_t size = share.gpus_size();
  const std::size_t count = std::max(binding.count(), 1U);
  std::set<std::size_t> positions = run_of_positions(0, size, size);
  if (binding.method() == pb::Binding::PER_TASK) positions = run_of_positions(task * count, count, size);
  if (binding.method() == pb::Binding::SHARED) positions = run_of_positions(task / count, 1, size);
  if (binding.method() == pb::Binding::LISTS && !binding.lists().empty() && size > 0) {
    positions = SPUR_TRY(listed_gpus(binding, share, task, fenced));
  }
  std::vector<pb::GpuShare> gpus;
  gpus.reserve(positions.size());
  for (const std::size_t position : positions) gpus.push_back(share.gpus(static_cast<int>(position)));
  return gpus;
}

}  // namespace spur::supervisor
