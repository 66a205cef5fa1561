#include "scheduler/placement/stranding.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "base/text.hpp"

namespace spur {
namespace {

// All is counted in whole numbers, so that placements that are equally good score exactly the same. The usual numbers
// of shards divide this.
constexpr std::int64_t kWholeGpu = (1 << 17) * 9 * 125 * 7;

// A gap in a card counts as lost if none of so many jobs fits it. Packing is much the same from 30 to 100.
constexpr int kJobsAwaited = 50;
// A card with more shards than this is judged in coarser steps.
constexpr std::uint32_t kMostSteps = 1024;

std::int64_t shard_of(const Spare::Gpu& gpu) { return gpu.shards == 0 ? 0 : kWholeGpu / gpu.shards; }

std::int64_t free_part_of(const Spare::Gpu& gpu) {
  if (gpu.shards_taken == 0) return kWholeGpu;
  return gpu.shards_taken >= gpu.shards ? 0 : kWholeGpu - gpu.shards_taken * shard_of(gpu);
}

bool can_use(const Want& want, const Spare::Gpu& gpu) {
  return want.shards <= gpu.shards && (want.gpu_type.empty() || equal_ignoring_case(want.gpu_type, gpu.type));
}

// The idle cards that are left when jobs that take several have had all that they can.
std::int64_t odd_cards(const Want& want, const std::vector<Spare::Gpu>& gpus) {
  const auto is_idle = [&](const Spare::Gpu& gpu) { return gpu.shards_taken == 0 && can_use(want, gpu); };
  return std::count_if(gpus.begin(), gpus.end(), is_idle) % want.gpus;
}

struct Piece {
  std::uint32_t steps = 0;
  std::int64_t jobs = 0;
};

// For each number of free steps of a card, what can be expected to be left of it in the end: it is given again and
// again to the next job that fits, until none comes.
std::vector<std::int64_t> expected_offcuts(std::uint32_t steps, const std::vector<Piece>& pieces, std::int64_t jobs) {
  std::vector<std::int64_t> offcuts(steps + 1);
  for (std::uint32_t free = 1; free <= steps; ++free) {
    std::int64_t fitting = 0;
    std::int64_t after = 0;
    for (const Piece& piece : pieces) {
      if (piece.steps > free) continue;
      fitting += piece.jobs;
      after += piece.jobs * offcuts[free - piece.steps];
    }
    const std::int64_t whole_gap = offcuts[free] = kWholeGpu * free / steps;
    if (fitting == 0) continue;
    after /= fitting;
    const double none_comes = std::pow(static_cast<double>(jobs - fitting) / static_cast<double>(jobs), kJobsAwaited);
    offcuts[free] = after + std::llround(none_comes * static_cast<double>(whole_gap - after));
  }
  return offcuts;
}

// What is left of `free_gpus` when `free` of something else is gone, if jobs ask for `asked` of it with `asked_gpus`.
std::int64_t left_for_lack_of(std::uint64_t free, std::uint64_t asked, std::int64_t free_gpus,
                              std::int64_t asked_gpus) {
  if (asked == 0) return 0;
  __extension__ using Wide = __int128;
  return free_gpus - static_cast<std::int64_t>(std::min<Wide>(free_gpus, Wide{free} * asked_gpus / asked));
}

}  // namespace

void RequestMix::note(Want want) {
  if (want.gpus == 0 && want.shards == 0) return;
  want.gpu_type = to_lower(want.gpu_type);
  recent_.push_back(std::move(want));
  if (recent_.size() > kRemembered) recent_.pop_front();
  if (++notes_ % kNotesPerVersion != 0 && !std::has_single_bit(notes_)) return;
  if (std::vector<Kind> kinds = commonest_kinds(); kinds != kinds_) {
    kinds_ = std::move(kinds);
    markets_.clear();
    ++version_;
  }
}

std::vector<RequestMix::Kind> RequestMix::commonest_kinds() const {
  std::map<std::tuple<std::uint32_t, std::uint32_t, std::string_view>, Kind> found;
  for (const Want& want : recent_) {
    Kind& kind = found[{want.gpus, want.shards, want.gpu_type}];
    if (kind.jobs++ == 0) {
      kind.sum = want;
    } else {
      kind.sum.cpus += want.cpus;
      kind.sum.memory_mb += want.memory_mb;
    }
  }
  std::vector<Kind> kinds;
  kinds.reserve(found.size());
  for (auto& [key, kind] : found) kinds.push_back(std::move(kind));
  std::stable_sort(kinds.begin(), kinds.end(), [](const Kind& a, const Kind& b) { return a.jobs > b.jobs; });
  kinds.resize(std::min(kinds.size(), kMostKinds));
  return kinds;
}

const RequestMix::Market& RequestMix::market_for(const Spare::Gpu& gpu) const {
  for (const Market& market : markets_) {
    if (market.shards == gpu.shards && market.type == gpu.type) return market;
  }
  Market& market = markets_.emplace_front(
      Market{.type = std::string(gpu.type), .shards = gpu.shards, .step = gpu.shards / (kMostSteps + 1) + 1});
  const std::uint32_t steps = std::max(gpu.shards / market.step, 1U);
  std::vector<Piece> pieces;
  for (const Kind& kind : kinds_) {
    const Want& want = kind.sum;
    if (!can_use(want, gpu)) continue;
    pieces.push_back({want.gpus != 0 ? steps : std::min((want.shards - 1) / market.step + 1, steps), kind.jobs});
    market.jobs += kind.jobs;
    market.gpus += kind.jobs * (want.gpus * kWholeGpu + want.shards * shard_of(gpu));
    market.cpus += want.cpus;
    market.memory_mb += want.memory_mb;
  }
  market.offcuts = expected_offcuts(steps, pieces, market.jobs);
  return market;
}

std::int64_t RequestMix::stranded(const Spare& spare) const {
  std::int64_t free = 0;
  std::int64_t usable = 0;  // Like the result, a sum over the jobs.
  const Market* widest = nullptr;
  for (const Spare::Gpu& gpu : spare.gpus) {
    const std::int64_t part = free_part_of(gpu);
    if (part == 0) continue;
    const Market& market = market_for(gpu);
    const std::int64_t offcut =
        gpu.shards_taken == 0 ? market.offcuts.back() : market.offcuts[(gpu.shards - gpu.shards_taken) / market.step];
    free += part;
    usable += market.jobs * (part - offcut);
    if (widest == nullptr || market.jobs > widest->jobs) widest = &market;
  }
  if (widest == nullptr) return 0;

  std::int64_t jobs = 0;
  for (const Kind& kind : kinds_) {
    jobs += kind.jobs;
    if (kind.sum.gpus > 1) usable -= kind.jobs * odd_cards(kind.sum, spare.gpus) * kWholeGpu;
  }
  const std::int64_t starved = std::max(left_for_lack_of(spare.cpus, widest->cpus, free, widest->gpus),
                                        left_for_lack_of(spare.memory_mb, widest->memory_mb, free, widest->gpus));
  return jobs * (free + starved) - usable;
}

}  // namespace spur
