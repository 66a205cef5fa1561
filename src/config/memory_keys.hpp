// DefMemPer* and MaxMemPer*, which the cluster and each partition have alike.
#pragma once

#include "config/keys.hpp"
#include "model/site.hpp"
#include "syntax/sizes.hpp"

namespace spur::config {

inline pb::MemoryRules& memory_rules(Site& site) { return site.policy.memory; }
inline pb::MemoryRules& memory_rules(pb::Partition& partition) { return *partition.mutable_memory(); }

// Zero lifts the rule. A rule for each CPU and the same rule for each node are rivals: the later one holds.
template <auto Set, auto Clear, auto ClearRival, class Target>
Status set_memory_rule(Target& target, std::string_view value) {
  const std::uint64_t megabytes = is_unlimited(value) ? 0 : SPUR_TRY(parse_megabytes(value));
  pb::MemoryRules& rules = memory_rules(target);
  (rules.*Clear)();
  if (megabytes == 0) return {};
  (rules.*ClearRival)();
  (rules.*Set)(megabytes);
  return {};
}

using Rules = pb::MemoryRules;

template <class Target>
constexpr Key<Target> kDefMemPerCpu{"DefMemPerCPU", Support::kWorks,
                                    "megabytes for each CPU of a job that names no memory",
                                    set_memory_rule<&Rules::set_default_per_cpu_mb, &Rules::clear_default_per_cpu_mb,
                                                    &Rules::clear_default_per_node_mb>};
template <class Target>
constexpr Key<Target> kDefMemPerNode{"DefMemPerNode", Support::kWorks,
                                     "megabytes on each node of a job that names no memory",
                                     set_memory_rule<&Rules::set_default_per_node_mb, &Rules::clear_default_per_node_mb,
                                                     &Rules::clear_default_per_cpu_mb>};
template <class Target>
constexpr Key<Target> kDefMemPerGpu{"DefMemPerGPU", Support::kWorks,
                                    "megabytes for each GPU of a job that names no memory",
                                    set_memory_rule<&Rules::set_default_per_gpu_mb, &Rules::clear_default_per_gpu_mb,
                                                    &Rules::clear_default_per_gpu_mb>};
template <class Target>
constexpr Key<Target> kMaxMemPerCpu{
    "MaxMemPerCPU", Support::kWorks, "the most megabytes that a job gets with each CPU",
    set_memory_rule<&Rules::set_max_per_cpu_mb, &Rules::clear_max_per_cpu_mb, &Rules::clear_max_per_node_mb>};
template <class Target>
constexpr Key<Target> kMaxMemPerNode{
    "MaxMemPerNode", Support::kWorks, "the most megabytes that a job gets on a node",
    set_memory_rule<&Rules::set_max_per_node_mb, &Rules::clear_max_per_node_mb, &Rules::clear_max_per_cpu_mb>};

}  // namespace spur::config
