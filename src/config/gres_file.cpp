#include "config/gres_file.hpp"

#include <set>

#include "config/lines.hpp"
#include "model/limits.hpp"
#include "syntax/hostlist.hpp"
#include "syntax/sizes.hpp"

namespace spur::config {
namespace {

using enum Support;

Status set_device_files(GresFileLine& line, std::string_view value) {
  const std::vector<std::string> files = SPUR_TRY(expand_hosts(value));
  if (files.size() > limits::kGpusPerNode) return fail("a node can have at most {} devices", limits::kGpusPerNode);
  for (const std::string& file : files) {
    if (!file.starts_with('/')) return fail("'{}' is not an absolute path", file);
  }
  line.gres.mutable_files()->Assign(files.begin(), files.end());
  return {};
}

Status set_files_of_one_device(GresFileLine& line, std::string_view value) {
  SPUR_CHECK(set_device_files(line, value));
  if (line.gres.files_size() <= 1) return {};
  line.gres.mutable_files()->DeleteSubrange(1, line.gres.files_size() - 1);
  return unsupported_value("a device is known by its first file alone");
}

Status set_gres_name(GresFileLine& line, std::string_view value) {
  line.gres.set_name(to_lower(value));
  return {};
}

Status set_gres_type(GresFileLine& line, std::string_view value) {
  line.gres.set_type(std::string(value));
  return {};
}

Status set_gres_count(GresFileLine& line, std::string_view value) {
  line.gres.set_count(SPUR_TRY(parse_count(value)));
  return {};
}

constexpr Key<GresFileLine> kGresFlags[] = {
    {"CountOnly all_sharing", kNoPurpose, "this is always so"},
    {"amd_gpu_env nvidia_gpu_env opencl_env", kNoPurpose, "jobs always get these vendors' variables"},
    {"explicit intel_gpu_env no_gpu_env one_sharing env_uuid", kUnsupported, "devices are handed out in one way"},
};

constexpr Key<GresFileLine> kGresKeys[] = {
    {"NodeName", kWorks, "the nodes that the line is for; without it, all",
     parse_into<expand_hosts, &GresFileLine::nodes>},
    {"Name", kWorks, "gpu, shard, or any name for a counted resource", set_gres_name},
    {"Type", kWorks, "its model", set_gres_type},
    {"File", kWorks, "its device files", set_device_files},
    {"MultipleFiles", kWorks, "the files of one device; all but the first are warned of", set_files_of_one_device},
    {"Count", kWorks, "how many there are", set_gres_count},
    {"AutoDetect", kNoPurpose, "NVIDIA's and AMD's GPUs are always looked for"},
    {"Flags", kNoPurpose, "flags for the resource", nullptr, kGresFlags},
    {"Cores CPUs Links", kUnsupported, "GPUs are chosen without regard to the cores or GPUs next to them"},
};

Status check_gres_line(const pb::GresLine& gres) {
  if (gres.name().empty()) {
    const bool describes_resource = gres.has_count() || !gres.files().empty() || !gres.type().empty();
    return describes_resource ? fail("Name is missing") : Status();
  }
  if (gres.name() != "gpu" || !gres.has_count()) return {};
  if (gres.count() > limits::kGpusPerNode) return fail("a node can have at most {} GPUs", limits::kGpusPerNode);
  if (!gres.files().empty() && gres.count() != static_cast<std::uint64_t>(gres.files_size())) {
    return fail("Count is {}, but File names {} devices", gres.count(), gres.files_size());
  }
  return {};
}

// One device must never be handed out as two GPUs.
Status check_files_are_new(const pb::GresLine& gres, const std::vector<pb::GresLine>& earlier) {
  std::set<std::string_view> files;
  for (const pb::GresLine& other : earlier) {
    if (other.name() == gres.name()) files.insert(other.files().begin(), other.files().end());
  }
  for (const std::string& file : gres.files()) {
    if (!files.insert(file).second) return fail("{} is listed twice", file);
  }
  return {};
}

Status take_gres_line(const Line& line, Site& site) {
  GresFileLine read;
  SPUR_CHECK(apply_pairs(gres_keys(), SPUR_TRY(line.pairs()), line, read, site.warnings));
  SPUR_CHECK(check_gres_line(read.gres));
  if (read.gres.name().empty()) return {};
  if (read.nodes.empty()) read.nodes = {""};
  for (const std::string& node : read.nodes) {
    std::vector<pb::GresLine>& lines = (*site.gres)[node];
    SPUR_CHECK(check_files_are_new(read.gres, lines));
    lines.push_back(read.gres);
  }
  return {};
}

}  // namespace

std::span<const Key<GresFileLine>> gres_keys() { return kGresKeys; }

Status read_gres_file(const std::string& path, std::string_view text, Site& site) {
  site.gres.emplace();
  return LineReader([&](const Line& line) { return take_gres_line(line, site); }).read(path, text);
}

}  // namespace spur::config
