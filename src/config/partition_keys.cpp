#include "config/partition_keys.hpp"

#include "config/memory_keys.hpp"
#include "model/limits.hpp"
#include "syntax/hostlist.hpp"
#include "syntax/times.hpp"

namespace spur {
namespace config {
namespace {

using enum Support;
using pb::Partition;

template <auto Parse, auto Set>
Status parse_and_set(Partition& partition, std::string_view value) {
  (partition.*Set)(SPUR_TRY(Parse(value)));
  return {};
}

// ALL, and nothing, are the empty list.
template <google::protobuf::RepeatedPtrField<std::string>* (Partition::*List)()>
Status set_names(Partition& partition, std::string_view value) {
  const std::vector<std::string> names = split_list(equal_ignoring_case(value, "ALL") ? "" : value);
  (partition.*List)()->Assign(names.begin(), names.end());
  return {};
}

Status set_partition_nodes(Partition& partition, std::string_view value) {
  SPUR_CHECK(expand_hosts(value));
  partition.set_all_nodes(equal_ignoring_case(value, "ALL"));
  partition.set_nodes(std::string(partition.all_nodes() ? "" : trim(value)));
  return {};
}

Result<Partition::State> parse_partition_state(std::string_view value) {
  Partition::State state{};
  if (!Partition::State_Parse(to_upper(value), &state)) return fail("'{}' is not UP, DOWN, DRAIN or INACTIVE", value);
  return state;
}

Result<bool> parse_exclusive_nodes(std::string_view value) {
  if (find_name("EXCLUSIVE NODE", value)) return true;
  if (find_name("NO NONE FORCE:1 YES:1", value)) return false;
  if (find_name("YES FORCE USER TOPO", value.substr(0, value.find(':')))) {
    return unsupported_value("jobs share nodes or have them whole, and never share a CPU");
  }
  return fail("'{}' is neither NO nor EXCLUSIVE", value);
}

Status set_default_time(Partition& partition, std::string_view value) {
  if (equal_ignoring_case(value, "NONE")) {
    partition.clear_default_time_minutes();
  } else {
    partition.set_default_time_minutes(SPUR_TRY(parse_time_limit(value)));
  }
  return {};
}

Status set_max_nodes(Partition& partition, std::string_view value) {
  if (is_unlimited(value)) {
    partition.clear_max_nodes();
  } else {
    partition.set_max_nodes(SPUR_TRY(parse_number(value)));
  }
  return {};
}

Status set_default_cpus_per_gpu(Partition& partition, std::string_view value) {
  partition.set_default_cpus_per_gpu(SPUR_TRY((parse_number<0, limits::kCpusPerNode>(value))));
  if (partition.default_cpus_per_gpu() == 0) partition.clear_default_cpus_per_gpu();
  return {};
}

constexpr Key<Partition> kPartitionKeys[] = {
    {"Nodes", kWorks, "its nodes and node sets, or ALL", set_partition_nodes},
    {"Default", kWorks, "whether it takes the jobs that name no partition",
     parse_and_set<parse_switch, &Partition::set_is_default>},
    {"State", kWorks, "UP, DOWN, DRAIN or INACTIVE", parse_and_set<parse_partition_state, &Partition::set_state>},
    {"Hidden", kWorks, "whether listings leave it out", parse_and_set<parse_switch, &Partition::set_hidden>},
    {"RootOnly", kWorks, "whether only root may submit to it", parse_and_set<parse_switch, &Partition::set_root_only>},
    {"OverSubscribe Shared Exclusive", kWorks, "NO, or EXCLUSIVE for whole nodes; YES and FORCE are warned of",
     parse_and_set<parse_exclusive_nodes, &Partition::set_exclusive>},
    {"MaxTime", kWorks, "the longest time limit", parse_and_set<parse_time_limit, &Partition::set_max_time_minutes>},
    {"DefaultTime", kWorks, "the limit of a job that names none", set_default_time},
    {"MinNodes", kWorks, "the fewest nodes in a job", parse_and_set<parse_number<>, &Partition::set_min_nodes>},
    {"MaxNodes", kWorks, "the most nodes in a job", set_max_nodes},
    {"PriorityTier Priority", kWorks, "jobs of a higher tier go first",
     parse_and_set<parse_number<0, 65533>, &Partition::set_priority_tier>},
    kDefMemPerCpu<Partition>,
    kDefMemPerNode<Partition>,
    kDefMemPerGpu<Partition>,
    kMaxMemPerCpu<Partition>,
    kMaxMemPerNode<Partition>,
    {"DefCpuPerGPU", kWorks, "CPUs for each GPU of a job that names none", set_default_cpus_per_gpu},
    {"AllowGroups", kWorks, "the groups that may use it", set_names<&Partition::mutable_allow_groups>},
    {"AllowAccounts", kWorks, "the accounts that may use it", set_names<&Partition::mutable_allow_accounts>},
    {"DenyAccounts", kWorks, "the accounts that may not", set_names<&Partition::mutable_deny_accounts>},
    {"AllowQos", kWorks, "the QOS that may use it", set_names<&Partition::mutable_allow_qos>},
    {"DenyQos", kWorks, "the QOS that may not", set_names<&Partition::mutable_deny_qos>},
    {"PriorityJobFactor", kNoPurpose, "it changes nothing while every priority weight is zero"},
    {"GraceTime ResumeTimeout SuspendTimeout", kNoPurpose, "it only tunes something that is not supported"},
    {"PreemptMode=OFF", kUnsupported, "no job is preempted"},
    {"QOS TRESBillingWeights", kUnsupported, "there are no accounts or limits on them"},
    {"SuspendTime=INFINITE PowerDownOnIdle=NO", kUnsupported, "nodes are not powered up or down"},
    {"CpuBind LLN=NO OverTimeLimit SelectTypeParameters Topology", kUnsupported,
     "the cluster's setting holds in every partition"},
    {"AllocNodes=ALL Alternate DisableRootJobs=NO ExclusiveTopo=NO ExclusiveUser=NO MaxCPUsPerNode=UNLIMITED "
     "MaxCPUsPerSocket=UNLIMITED ReqResv=NO",
     kUnsupported, "partitions have no such rule"},
};

}  // namespace

std::span<const Key<Partition>> partition_keys() { return kPartitionKeys; }

}  // namespace config

Status set_partition_key(pb::Partition& partition, std::string_view key, std::string_view value) {
  config::Unsupported unsupported;
  SPUR_CHECK(config::apply_key(config::partition_keys(), key, value, partition, unsupported));
  if (!unsupported.empty()) return fail("{}", unsupported.front());
  return {};
}

}  // namespace spur
