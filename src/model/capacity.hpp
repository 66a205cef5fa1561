// What a node has to give, in trackable resources.
#pragma once

#include <algorithm>

#include "model/job_state.hpp"
#include "model/tres.hpp"
#include "proto/hardware.pb.h"

namespace spur {

// What jobs can have: all that is not set aside for the system.
inline std::uint32_t effective_cpus(const pb::Hardware& hardware) {
  return hardware.cpus() - static_cast<std::uint32_t>(hardware.system_cpus_size());
}
inline std::uint32_t system_cores(const pb::Hardware& hardware) {
  return static_cast<std::uint32_t>(hardware.system_cpus_size()) / std::max(hardware.threads_per_core(), 1U);
}
inline std::uint64_t effective_memory_mb(const pb::Hardware& hardware) {
  return hardware.memory_mb() - hardware.system_memory_mb();
}

// Slurm gives a node whose RealMemory is neither declared nor measured one megabyte.
inline bool has_known_memory(const pb::Hardware& hardware) { return hardware.memory_mb() > 1; }

inline void add_capacity(TresCounts& counts, const pb::Hardware& hardware) {
  ++counts[std::string(kNodeTres)];
  if (hardware.cpus() != 0) counts[std::string(kCpuTres)] += effective_cpus(hardware);
  if (hardware.memory_mb() != 0) counts[std::string(kMemoryTres)] += hardware.memory_mb();
  for (const pb::Gpu& gpu : hardware.gpus()) {
    add_gres(counts, "gpu", gpu.type(), 1);
    add_gres(counts, "shard", gpu.type(), gpu.shards());
  }
  for (const pb::Gres& gres : hardware.counted()) add_gres(counts, gres.name(), gres.type(), count_of(gres));
}

}  // namespace spur
