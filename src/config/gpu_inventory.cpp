#include "config/gpu_inventory.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "model/job_state.hpp"
#include "model/limits.hpp"

namespace spur::config {
namespace {

constexpr std::uint64_t kMostShardsOnGpu = 1U << 20U;

template <class Entry>
std::vector<Entry> named(std::span<const Entry> entries, std::string_view name) {
  std::vector<Entry> chosen;
  std::copy_if(entries.begin(), entries.end(), std::back_inserter(chosen),
               [&](const Entry& entry) { return entry.name() == name; });
  return chosen;
}

const pb::Gpu* with_file(const std::vector<pb::Gpu>& gpus, const std::string& file) {
  const auto gpu = std::find_if(gpus.begin(), gpus.end(), [&](const pb::Gpu& it) { return it.file() == file; });
  return file.empty() || gpu == gpus.end() ? nullptr : &*gpu;
}

// The GPUs of gres.conf, in the order of its lines. A line without files stands for the next GPUs that were found.
std::vector<pb::Gpu> listed_gpus(const GpuEvidence& evidence) {
  std::vector<pb::Gpu> gpus;
  for (const pb::GresLine& line : named(evidence.lines, "gpu")) {
    const std::uint64_t count = line.files().empty() ? (line.has_count() ? line.count() : 1) : line.files_size();
    for (int i = 0; static_cast<std::uint64_t>(i) < count && gpus.size() < limits::kGpusPerNode; ++i) {
      pb::Gpu gpu;
      gpu.set_ordinal(static_cast<std::uint32_t>(gpus.size()));
      if (!line.files().empty()) {
        gpu.set_file(line.files(i));
      } else if (gpus.size() < evidence.found.size()) {
        gpu.set_file(evidence.found[gpus.size()].file());
      }
      if (with_file(gpus, gpu.file()) != nullptr) continue;
      if (const pb::Gpu* found = with_file(evidence.found, gpu.file())) gpu.set_ordinal(found->ordinal());
      gpu.set_type(line.type());
      gpus.push_back(std::move(gpu));
    }
  }
  return gpus;
}

// For a node that declares no GPU: those that exist, as far as gres.conf lists any and with its types.
std::vector<pb::Gpu> undeclared_gpus(const GpuEvidence& evidence, std::vector<pb::Gpu> listed) {
  if (evidence.overrides) return {};
  if (listed.empty()) return evidence.found;
  std::erase_if(listed, [&](const pb::Gpu& gpu) { return with_file(evidence.found, gpu.file()) == nullptr; });
  return listed;
}

// Gives each declared GPU a device. The closest matches are made first, so that no term takes a device that only
// another could have.
class GpuMatcher {
 public:
  GpuMatcher(std::vector<pb::Gres> terms, std::vector<pb::Gpu> devices)
      : wanted_(std::move(terms)), devices_(std::move(devices)), taken_(devices_.size()) {}

  template <class Fits>
  void match(Fits fits) {
    for (pb::Gres& term : wanted_) {
      for (std::size_t i = 0; i < devices_.size() && count_of(term) > 0; ++i) {
        if (taken_[i] || !fits(to_lower(term.type()), to_lower(devices_[i].type()))) continue;
        taken_[i] = true;
        term.set_count(count_of(term) - 1);
        if (!term.type().empty()) devices_[i].set_type(term.type());
      }
    }
    std::erase_if(wanted_, [](const pb::Gres& term) { return count_of(term) == 0; });
  }

  const std::vector<pb::Gres>& missing() const { return wanted_; }

  std::vector<pb::Gpu> devices(bool taken) const {
    std::vector<pb::Gpu> chosen;
    for (std::size_t i = 0; i < devices_.size(); ++i) {
      if (taken_[i] == taken) chosen.push_back(devices_[i]);
    }
    return chosen;
  }

 private:
  std::vector<pb::Gres> wanted_;
  std::vector<pb::Gpu> devices_;
  std::vector<bool> taken_;
};

// Where nothing can contradict slurm.conf, there are as many devices as it wants.
std::vector<pb::Gpu> assumed_gpus(const GpuEvidence& evidence, std::uint64_t count) {
  std::vector<pb::Gpu> gpus = evidence.found;
  if (evidence.surveyed && !evidence.overrides) return gpus;
  for (pb::Gpu& gpu : gpus) gpu.clear_type();
  for (auto ordinal = static_cast<std::uint32_t>(gpus.size()); ordinal < count; ++ordinal) {
    gpus.emplace_back().set_ordinal(ordinal);
  }
  return gpus;
}

Result<std::vector<pb::Gpu>> declared_gpus(const GpuEvidence& evidence, const std::vector<pb::Gpu>& listed,
                                           std::uint64_t count, std::vector<std::string>& notes) {
  GpuMatcher matcher(named(evidence.declared, "gpu"), listed.empty() ? assumed_gpus(evidence, count) : listed);
  using Type = const std::string&;
  matcher.match([](Type wanted, Type has) { return !wanted.empty() && wanted == has; });
  matcher.match([](Type wanted, Type has) { return !wanted.empty() && has.find(wanted) != std::string::npos; });
  // A site may call a model what it likes, so only gres.conf's types can be at odds with slurm.conf's.
  matcher.match([&](Type wanted, Type has) { return wanted.empty() || has.empty() || listed.empty(); });
  if (matcher.missing().empty()) return matcher.devices(true);

  if (const std::vector<pb::Gpu> spare = matcher.devices(false); !spare.empty()) {
    return fail("slurm.conf has GPUs of type {} where gres.conf has {}", matcher.missing().front().type(),
                spare.front().type());
  }
  std::vector<pb::Gpu> gpus = matcher.devices(true);
  notes.push_back(fmt::format("{} GPUs are declared, but {} {}", count, gpus.size(),
                              listed.empty() ? "were found" : "are listed in gres.conf"));
  return gpus;
}

// Divides the line's shards among the GPUs that it names, by file or by type, or else among all. Those of a GPU that is
// missing are lost with it.
void deal_shards(const pb::GresLine& line, std::uint64_t declared_gpus, std::vector<pb::Gpu>& gpus) {
  std::vector<pb::Gpu*> chosen;
  for (pb::Gpu& gpu : gpus) {
    const bool by_file = std::find(line.files().begin(), line.files().end(), gpu.file()) != line.files().end();
    const bool by_type = line.type().empty() || equal_ignoring_case(line.type(), gpu.type());
    if (line.files().empty() ? by_type : by_file) chosen.push_back(&gpu);
  }
  const std::uint64_t meant = line.files().empty() && line.type().empty() ? declared_gpus : line.files_size();
  const std::uint64_t parts = std::max<std::uint64_t>(meant, chosen.size());
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    const std::uint64_t share = line.count() / parts + (i < line.count() % parts ? 1 : 0);
    chosen[i]->set_shards(static_cast<std::uint32_t>(std::min(chosen[i]->shards() + share, kMostShardsOnGpu)));
  }
}

Status add_shards(const GpuEvidence& evidence, std::uint64_t declared_gpus, std::vector<pb::Gpu>& gpus) {
  const std::vector<pb::Gres> terms = named(evidence.declared, "shard");
  if (terms.empty() && evidence.overrides) return {};
  std::vector<pb::GresLine> lines = named(evidence.lines, "shard");
  std::uint64_t listed = 0;
  for (pb::GresLine& line : lines) {
    if (!line.has_count()) line.set_count(std::max(line.files_size(), 1));
    listed += line.count();
  }
  std::uint64_t declared = 0;
  for (const pb::Gres& term : terms) declared += count_of(term);
  if (!lines.empty() && !terms.empty() && listed != declared) {
    return fail("slurm.conf has {} shards where gres.conf has {}", declared, listed);
  }
  for (const pb::Gres& term : lines.empty() ? terms : std::vector<pb::Gres>()) {
    pb::GresLine& line = lines.emplace_back();
    line.set_type(term.type());
    line.set_count(count_of(term));
  }
  for (const pb::GresLine& line : lines) deal_shards(line, declared_gpus, gpus);
  return {};
}

}  // namespace

Result<std::vector<pb::Gpu>> take_gpu_inventory(const GpuEvidence& evidence, std::vector<std::string>& notes) {
  const std::vector<pb::Gres> terms = named(evidence.declared, "gpu");
  std::uint64_t count = 0;
  for (const pb::Gres& term : terms) count += count_of(term);
  const std::vector<pb::Gpu> listed = listed_gpus(evidence);
  std::vector<pb::Gpu> gpus =
      terms.empty() ? undeclared_gpus(evidence, listed) : SPUR_TRY(declared_gpus(evidence, listed, count, notes));
  SPUR_CHECK(add_shards(evidence, count, gpus));
  return gpus;
}

}  // namespace spur::config
