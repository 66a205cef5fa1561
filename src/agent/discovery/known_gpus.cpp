#include "agent/discovery/known_gpus.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "base/file.hpp"
#include "base/log.hpp"
#include "base/replace_file.hpp"

namespace spur::agent {
namespace {

std::string known_gpus_file(const std::string& spool) { return spool + "/gpus"; }

// Past the end if it is not there.
std::ptrdiff_t place_among(const google::protobuf::RepeatedPtrField<pb::Gpu>& gpus, const pb::Gpu& gpu) {
  const auto is_same = [&](const pb::Gpu& other) {
    return other.file() == gpu.file() && other.uuid() == gpu.uuid() && other.type() == gpu.type();
  };
  return std::find_if(gpus.begin(), gpus.end(), is_same) - gpus.begin();
}

// A missing file is the watch's to report, as it may come back. And a library that finds nothing at all has as a rule
// been upgraded ahead of its driver, which does running jobs no harm.
bool is_disowned(const pb::Gpu& gpu, const pb::Hardware& measured) {
  const auto of_its_vendor = [&](const pb::Gpu& other) { return other.vendor() == gpu.vendor(); };
  return place_among(measured.gpus(), gpu) == measured.gpus_size() && ::access(gpu.file().c_str(), F_OK) == 0 &&
         std::any_of(measured.gpus().begin(), measured.gpus().end(), of_its_vendor);
}

}  // namespace

pb::KnownGpus read_known_gpus(const std::string& spool) {
  constexpr std::size_t kLimit = 16U << 20U;
  pb::KnownGpus known;
  return known.ParseFromString(read_file(known_gpus_file(spool), kLimit).value_or("")) ? known : pb::KnownGpus();
}

void write_known_gpus(const std::string& spool, const pb::KnownGpus& known) {
  const Status written = replace_file(known_gpus_file(spool), known.SerializeAsString(), 0600, Durability::kCached);
  if (!written) log::warning("cannot note which GPUs exist: {}", describe(written.error()));
}

void keep_gpus_in_place(const std::string& spool, const std::string& boot_id, pb::Hardware& measured) {
  pb::KnownGpus known = read_known_gpus(spool);
  if (known.found().empty() && measured.gpus().empty()) return;
  if (known.boot_id() != boot_id) {
    known.clear_found();
    known.clear_histories();
  }
  const auto place = [&](const pb::Gpu& gpu) { return place_among(known.found(), gpu); };
  const auto is_known = [&](const pb::Gpu& gpu) { return place(gpu) < known.found_size(); };
  if (measured.gpus_size() < known.found_size() &&
      std::all_of(measured.gpus().begin(), measured.gpus().end(), is_known)) {
    for (pb::Gpu& gpu : *known.mutable_found()) gpu.set_lost(is_disowned(gpu, measured));
    *measured.mutable_gpus() = known.found();
    measured.set_ordinals_unsure(true);
    return;
  }
  std::stable_sort(measured.mutable_gpus()->pointer_begin(), measured.mutable_gpus()->pointer_end(),
                   [&](const pb::Gpu* a, const pb::Gpu* b) { return place(*a) < place(*b); });
  known.set_boot_id(boot_id);
  *known.mutable_found() = measured.gpus();
  write_known_gpus(spool, known);
}

}  // namespace spur::agent
