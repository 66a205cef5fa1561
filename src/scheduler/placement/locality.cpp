#include "scheduler/placement/locality.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace spur {
namespace {

std::vector<std::uint32_t> lowest_of(std::span<const std::uint32_t> candidates, std::size_t count) {
  return {candidates.begin(), candidates.begin() + static_cast<std::ptrdiff_t>(std::min(count, candidates.size()))};
}

// A job's share can outlast the description of the node that it was made for.
const pb::Gpu& gpu_at(const pb::Hardware& hardware, std::uint32_t index) {
  const bool exists = index < static_cast<std::uint32_t>(hardware.gpus_size());
  return exists ? hardware.gpus(static_cast<int>(index)) : pb::Gpu::default_instance();
}

// How good it is to have two GPUs in one job. One link outweighs any sum of the rest.
std::int64_t bond_between(const pb::Hardware& hardware, std::uint32_t a, std::uint32_t b) {
  const auto links = [&](std::uint32_t from, std::uint32_t to) -> std::int64_t {
    const auto& counts = gpu_at(hardware, from).links();
    return to < static_cast<std::uint32_t>(counts.size()) ? std::min(counts[static_cast<int>(to)], 1000U) : 0;
  };
  const std::int64_t linked = (links(a, b) + links(b, a)) << 24;
  const auto& of_a = gpu_at(hardware, a).cores();
  const auto& of_b = gpu_at(hardware, b).cores();
  if (of_a.empty() || of_b.empty() || socket_of_core(hardware, of_a[0]) != socket_of_core(hardware, of_b[0])) {
    return linked;
  }
  return linked + (of_a[0] == of_b[0] ? 8 : 1);
}

// Works on positions among the candidates.
class LinkedSetSearch {
 public:
  using Set = std::vector<std::uint32_t>;

  LinkedSetSearch(const pb::Hardware& hardware, std::span<const std::uint32_t> candidates,
                  std::span<const std::uint32_t> taken)
      : size_(static_cast<std::uint32_t>(candidates.size())),
        bonds_(std::size_t{size_} * size_),
        to_taken_(size_),
        to_all_(size_) {
    for (std::uint32_t a = 0; a < size_; ++a) {
      for (const std::uint32_t gpu : taken) to_taken_[a] += bond_between(hardware, candidates[a], gpu);
      for (std::uint32_t b = 0; b < a; ++b) {
        const std::int64_t bond = bond_between(hardware, candidates[a], candidates[b]);
        bonds_[a * size_ + b] = bonds_[b * size_ + a] = bond;
        to_all_[a] += bond;
        to_all_[b] += bond;
      }
    }
  }

  Set best(std::size_t count) {
    constexpr std::uint32_t kMostToTryAll = 12;
    constexpr std::size_t kGreedySteps = 1U << 16U;
    if (size_ <= kMostToTryAll) {
      try_all(count);
    } else {
      const std::size_t starts = std::clamp<std::size_t>(kGreedySteps / (size_ * count), 1, size_);
      for (std::size_t i = 0; i < starts; ++i)
        consider(grown_from(static_cast<std::uint32_t>(i * size_ / starts), count));
    }
    std::sort(best_.begin(), best_.end());
    return best_;
  }

 private:
  // The bonds that the job gets, and what becomes of those among the rest.
  using Merit = std::pair<std::int64_t, std::int64_t>;

  void try_all(std::size_t count) {
    Set set;
    for (std::uint32_t members = 0; members < 1U << size_; ++members) {
      if (static_cast<std::size_t>(std::popcount(members)) != count) continue;
      set.clear();
      for (std::uint32_t rest = members; rest != 0; rest &= rest - 1) set.push_back(std::countr_zero(rest));
      consider(set);
    }
  }

  Set grown_from(std::uint32_t first, std::size_t count) const {
    Set set{first};
    Set rest(size_);
    std::iota(rest.begin(), rest.end(), 0U);
    std::vector<std::int64_t> pull = to_taken_;
    while (set.size() < count) {
      std::erase(rest, set.back());
      for (const std::uint32_t other : rest) pull[other] += bonds_[set.back() * size_ + other];
      set.push_back(*std::max_element(rest.begin(), rest.end(), [&](std::uint32_t a, std::uint32_t b) {
        return Merit(pull[a], -to_all_[a]) < Merit(pull[b], -to_all_[b]);
      }));
    }
    return set;
  }

  void consider(const Set& set) {
    Merit merit;
    for (std::size_t i = 0; i < set.size(); ++i) {
      std::int64_t within = 0;
      for (std::size_t j = 0; j < i; ++j) within += bonds_[set[i] * size_ + set[j]];
      merit.first += within + to_taken_[set[i]];
      merit.second += within - to_all_[set[i]];
    }
    if (!best_.empty() && merit <= best_merit_) return;
    best_ = set;
    best_merit_ = merit;
  }

  std::uint32_t size_;
  std::vector<std::int64_t> bonds_;
  std::vector<std::int64_t> to_taken_;
  std::vector<std::int64_t> to_all_;
  Set best_;
  Merit best_merit_;
};

// Deals CPUs out to the NUMA nodes of a job's GPUs.
class NearCpuDealer {
 public:
  enum class Reach { kNumaNode, kSocket, kAnywhere };

  NearCpuDealer(const pb::Hardware& hardware, std::span<const std::uint32_t> candidates, std::size_t count,
                std::span<const std::uint32_t> gpus)
      : hardware_(hardware), threads_(std::max(hardware.threads_per_core(), 1U)), count_(count) {
    for (std::size_t first = 0, end = 0; first < candidates.size(); first = end) {
      while (end < candidates.size() && candidates[end] / threads_ == candidates[first] / threads_) ++end;
      cores_.push_back(candidates.subspan(first, end - first));
    }
    // Broken cores come first, so that an odd CPU breaks no other.
    std::stable_partition(cores_.begin(), cores_.end(), [&](Cpus core) { return core.size() < threads_; });
    for (const std::uint32_t gpu : gpus) add_gpu(gpu_at(hardware, gpu));
  }

  void deal(Reach reach, bool whole_cores) {
    for (Home& home : homes_) home.next = 0;
    const std::size_t least = whole_cores ? threads_ : 1;
    while (count_ - chosen_.size() >= least) {
      Home* neediest = nullptr;
      for (Home& home : homes_) {
        while (home.next < cores_.size() && (cores_[home.next].size() < least || !next_is_within(home, reach)))
          ++home.next;
        if (home.next == cores_.size()) continue;
        if (neediest == nullptr || home.cpus * neediest->gpus < neediest->cpus * home.gpus) neediest = &home;
      }
      if (neediest == nullptr) return;
      Cpus& core = cores_[neediest->next];
      for (; !core.empty() && chosen_.size() < count_; core = core.subspan(1), ++neediest->cpus) {
        chosen_.push_back(core.front());
      }
    }
  }

  std::vector<std::uint32_t> chosen() {
    std::sort(chosen_.begin(), chosen_.end());
    return std::move(chosen_);
  }

 private:
  using Cpus = std::span<const std::uint32_t>;

  struct Home {
    const google::protobuf::RepeatedField<std::uint32_t>* cores;
    std::size_t gpus = 1;
    std::size_t cpus = 0;
    std::size_t next = 0;  // In cores_.
  };

  void add_gpu(const pb::Gpu& gpu) {
    if (gpu.cores().empty()) return;
    for (Home& home : homes_) {
      if (!std::equal(home.cores->begin(), home.cores->end(), gpu.cores().begin(), gpu.cores().end())) continue;
      ++home.gpus;
      return;
    }
    homes_.push_back({&gpu.cores()});
  }

  bool next_is_within(const Home& home, Reach reach) const {
    const std::uint32_t core = cores_[home.next].front() / threads_;
    if (reach == Reach::kNumaNode) return std::binary_search(home.cores->begin(), home.cores->end(), core);
    return reach == Reach::kAnywhere ||
           socket_of_core(hardware_, core) == socket_of_core(hardware_, home.cores->Get(0));
  }

  const pb::Hardware& hardware_;
  std::uint32_t threads_;
  std::size_t count_;
  std::vector<Cpus> cores_;  // What is left of each.
  std::vector<Home> homes_;
  std::vector<std::uint32_t> chosen_;
};

}  // namespace

std::uint32_t socket_of_core(const pb::Hardware& hardware, std::uint32_t core) {
  return core / std::max(hardware.cores_per_socket(), 1U);
}

std::vector<std::uint32_t> best_linked_gpus(const pb::Hardware& hardware, std::span<const std::uint32_t> candidates,
                                            std::size_t count, std::span<const std::uint32_t> already_taken) {
  const auto has_topology = [&](std::uint32_t index) {
    return !gpu_at(hardware, index).links().empty() || !gpu_at(hardware, index).cores().empty();
  };
  if (count == 0 || count >= candidates.size() || std::none_of(candidates.begin(), candidates.end(), has_topology)) {
    return lowest_of(candidates, count);
  }
  std::vector<std::uint32_t> chosen = LinkedSetSearch(hardware, candidates, already_taken).best(count);
  for (std::uint32_t& position : chosen) position = candidates[position];
  return chosen;
}

std::vector<std::uint32_t> nearest_cpus(const pb::Hardware& hardware, std::span<const std::uint32_t> candidates,
                                        std::size_t count, std::span<const std::uint32_t> gpus) {
  const auto has_home = [&](std::uint32_t index) { return !gpu_at(hardware, index).cores().empty(); };
  if (count >= candidates.size() || std::none_of(gpus.begin(), gpus.end(), has_home)) {
    return lowest_of(candidates, count);
  }
  using enum NearCpuDealer::Reach;
  NearCpuDealer dealer(hardware, candidates, count, gpus);
  for (const NearCpuDealer::Reach reach : {kNumaNode, kSocket, kAnywhere}) {
    dealer.deal(reach, true);
    dealer.deal(reach, false);
  }
  return dealer.chosen();
}

}  // namespace spur
