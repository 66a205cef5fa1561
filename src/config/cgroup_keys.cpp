#include "config/cluster_keys.hpp"

namespace spur::config {
namespace {

using enum Support;

Status check_constraint(Site& site, std::string_view value) {
  if (SPUR_TRY(parse_switch(value)) || !site.policy.confine) return {};
  return unsupported_value("CPUs, memory and devices are confined together, unless TaskPlugin=task/none");
}

constexpr Key<Site> kCgroupKeys[] = {
    {"ConstrainCores ConstrainDevices ConstrainRAMSpace", kWorks,
     "YES is always so, unless TaskPlugin=task/none; NO is warned of", check_constraint},
    {"CgroupAutomount CgroupMountpoint CgroupPlugin CgroupReleaseAgentDir CgroupSlice CgroupJobIdPaths "
     "EnableControllers "
     "EnableExtraControllers IgnoreSystemd IgnoreSystemdOnFailure SystemdTimeout",
     kNoPurpose, "jobs live in the cgroup v2 tree, beneath the agent"},
    {"AllowedDevicesFile AllowedKmemSpace ConstrainKmemSpace MaxKmemPercent MemorySwappiness MinKmemSpace TaskAffinity",
     kNoPurpose, "it belongs to cgroup v1"},
    {"ConstrainSwapSpace MaxSwapPercent MinRAMSpace SignalChildrenProcesses", kNoPurpose,
     "a job's limit is the memory that it was given, without swap"},
    {"AllowedRAMSpace=100 AllowedSwapSpace=0 MaxRAMPercent=100", kUnsupported,
     "a job's limit is the memory that it was given, without swap"},
};

}  // namespace

std::span<const Key<Site>> cgroup_keys() { return kCgroupKeys; }

}  // namespace spur::config
