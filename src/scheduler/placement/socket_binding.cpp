#include "scheduler/placement/socket_binding.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "scheduler/placement/locality.hpp"

namespace spur {
namespace {

using IndexList = std::vector<std::uint32_t>;

struct GpuHome {
  std::set<std::uint32_t> gpus;  // Those that the job could take.
  IndexList free_cpus;
};

// None stands for all.
IndexList sockets_of_gpu(const pb::Hardware& hardware, const pb::Gpu& gpu) {
  IndexList sockets;
  for (const std::uint32_t core : gpu.cores()) sockets.push_back(socket_of_core(hardware, core));
  sockets.erase(std::unique(sockets.begin(), sockets.end()), sockets.end());
  return sockets;
}

std::vector<GpuHome> usable_homes(const pb::Hardware& hardware, std::span<const GpuNeed> needs,
                                  std::span<const std::uint32_t> free_cpus) {
  std::map<IndexList, GpuHome> by_sockets;
  for (const GpuNeed& need : needs) {
    for (const std::uint32_t gpu : need.candidates) {
      by_sockets[sockets_of_gpu(hardware, hardware.gpus(static_cast<int>(gpu)))].gpus.insert(gpu);
    }
  }
  std::vector<GpuHome> homes;
  for (auto& [sockets, home] : by_sockets) {
    for (const std::uint32_t cpu : free_cpus) {
      const std::uint32_t socket = socket_of_core(hardware, cpu / std::max(hardware.threads_per_core(), 1U));
      if (sockets.empty() || std::binary_search(sockets.begin(), sockets.end(), socket)) home.free_cpus.push_back(cpu);
    }
    if (!home.free_cpus.empty()) homes.push_back(std::move(home));
  }
  std::stable_sort(homes.begin(), homes.end(),
                   [](const GpuHome& a, const GpuHome& b) { return a.gpus.size() < b.gpus.size(); });
  return homes;
}

// Deals a job's GPUs out of some homes.
class HomeDealer {
 public:
  HomeDealer(const pb::Hardware& hardware, std::span<const GpuHome> homes) : hardware_(hardware), homes_(homes) {}

  // A home's CPUs count only if the job has a GPU there, so each home gives one before the best linked are added.
  bool deal(const GpuNeed& need) {
    const std::size_t goal = taken_.size() + need.count;
    for (const GpuHome& home : homes_) {
      if (homes_.size() == 1 || taken_.size() == goal || has_gpu_in(home)) continue;
      take(on_offer(need, {&home, 1}), 1);
    }
    take(on_offer(need, homes_), goal - taken_.size());
    return taken_.size() == goal;
  }

  SocketBinding binding() && {
    std::set<std::uint32_t> cpus;
    std::vector<IndexList> used;
    for (const GpuHome& home : homes_) {
      if (!has_gpu_in(home)) continue;
      cpus.insert(home.free_cpus.begin(), home.free_cpus.end());
      used.push_back(home.free_cpus);
    }
    std::sort(taken_.begin(), taken_.end());
    return {.gpus = std::move(taken_), .near_cpus = {cpus.begin(), cpus.end()}, .homes = std::move(used)};
  }

 private:
  bool has_gpu_in(const GpuHome& home) const {
    return std::any_of(taken_.begin(), taken_.end(), [&](std::uint32_t gpu) { return home.gpus.contains(gpu); });
  }

  IndexList on_offer(const GpuNeed& need, std::span<const GpuHome> homes) const {
    IndexList gpus = need.candidates;
    std::erase_if(gpus, [&](std::uint32_t gpu) {
      return std::find(taken_.begin(), taken_.end(), gpu) != taken_.end() ||
             std::none_of(homes.begin(), homes.end(), [&](const GpuHome& home) { return home.gpus.contains(gpu); });
    });
    return gpus;
  }

  void take(const IndexList& candidates, std::size_t count) {
    const IndexList more = best_linked_gpus(hardware_, candidates, count, taken_);
    taken_.insert(taken_.end(), more.begin(), more.end());
  }

  const pb::Hardware& hardware_;
  std::span<const GpuHome> homes_;
  IndexList taken_;
};

}  // namespace

bool has_gpu_with_far_cpus(const pb::Hardware& hardware) {
  return std::any_of(hardware.gpus().begin(), hardware.gpus().end(), [&](const pb::Gpu& gpu) {
    return !gpu.cores().empty() && sockets_of_gpu(hardware, gpu).size() < hardware.sockets();
  });
}

std::optional<SocketBinding> bind_to_sockets(const pb::Hardware& hardware, std::span<const GpuNeed> needs,
                                             std::span<const std::uint32_t> free_cpus, std::size_t cpu_count) {
  std::vector<GpuHome> homes = usable_homes(hardware, needs, free_cpus);
  for (std::size_t width = 1; width <= homes.size(); ++width) {
    for (std::size_t turn = 0; turn < (width == homes.size() ? 1 : homes.size()); ++turn) {
      HomeDealer dealer(hardware, std::span(homes).first(width));
      if (std::all_of(needs.begin(), needs.end(), [&](const GpuNeed& need) { return dealer.deal(need); })) {
        SocketBinding binding = std::move(dealer).binding();
        if (binding.near_cpus.size() >= cpu_count) return binding;
      }
      std::rotate(homes.begin(), homes.begin() + 1, homes.end());
    }
  }
  return std::nullopt;
}

}  // namespace spur
