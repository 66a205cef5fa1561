#include "config/cluster_keys.hpp"
#include "syntax/decimals.hpp"

namespace spur::config {
namespace {

using enum Support;

using pb::Confinement;

template <auto SetFree>
Status set_constraint(Site& site, std::string_view value) {
  (site.policy.confinement.*SetFree)(!SPUR_TRY(parse_yes_no(value)));
  return {};
}

template <auto Set, int Least, int Most>
Status set_percent(Site& site, std::string_view value) {
  const double percent = to_decimal(value).value_or(-1);
  if (percent < Least || percent > Most) return fail("'{}' is not a number from {} to {}", value, Least, Most);
  (site.policy.confinement.*Set)(percent);
  return {};
}

Status set_memory_constraint(Site& site, std::string_view value) {
  site.policy.memory_limit_asked = SPUR_TRY(parse_yes_no(value));
  site.policy.confinement.set_free_memory(!site.policy.memory_limit_asked);
  return {};
}

Status set_least_memory(Site& site, std::string_view value) {
  site.policy.confinement.set_min_ram_mb(SPUR_TRY(parse_number(value)));
  return {};
}

constexpr Key<Site> kCgroupKeys[] = {
    {"ConstrainCores", kWorks, "whether jobs are kept to their CPUs; like the next three, YES unless it says NO",
     set_constraint<&Confinement::set_free_cores>},
    {"ConstrainDevices", kWorks, "to their GPUs", set_constraint<&Confinement::set_free_devices>},
    {"ConstrainRAMSpace", kWorks, "to their memory", set_memory_constraint},
    {"ConstrainSwapSpace", kWorks, "to AllowedSwapSpace", set_constraint<&Confinement::set_free_swap>},
    {"AllowedRAMSpace", kWorks, "a job's limit, in percent of its memory",
     set_percent<&Confinement::set_ram_percent, 1, 10'000>},
    {"AllowedSwapSpace", kWorks, "its swap, likewise", set_percent<&Confinement::set_swap_percent, 0, 10'000>},
    {"MaxRAMPercent", kWorks, "the highest limit, in percent of the node's memory",
     set_percent<&Confinement::set_max_ram_percent, 1, 100>},
    {"MaxSwapPercent", kWorks, "the same for memory and swap together",
     set_percent<&Confinement::set_max_swap_percent, 0, 100>},
    {"MinRAMSpace", kWorks, "the lowest limit, in megabytes", set_least_memory},
    {"CgroupAutomount CgroupMountpoint CgroupPlugin CgroupReleaseAgentDir CgroupSlice CgroupJobIdPaths "
     "EnableControllers "
     "EnableExtraControllers IgnoreSystemd IgnoreSystemdOnFailure SystemdTimeout",
     kNoPurpose, "jobs live in the cgroup v2 tree, beneath the agent"},
    {"AllowedDevicesFile AllowedKmemSpace ConstrainKmemSpace MaxKmemPercent MemorySwappiness MinKmemSpace TaskAffinity",
     kNoPurpose, "it belongs to cgroup v1"},
    {"SignalChildrenProcesses", kNoPurpose, "a job that is stopped has all its processes signalled"},
};

}  // namespace

std::span<const Key<Site>> cgroup_keys() { return kCgroupKeys; }

}  // namespace spur::config
