// A node's GPUs and their shards, from slurm.conf's counts, gres.conf's devices and what the agent found.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "proto/site.pb.h"

namespace spur::config {

struct GpuEvidence {
  std::span<const pb::Gres> declared;  // The node's Gres=.
  std::span<const pb::GresLine> lines;
  std::vector<pb::Gpu> found;
  bool overrides = false;  // config_overrides: the files' word stands.
  bool surveyed = false;   // If not, `found` says nothing.
};

// Adds a note for each claim that goes beyond what exists.
Result<std::vector<pb::Gpu>> take_gpu_inventory(const GpuEvidence& evidence, std::vector<std::string>& notes);

}  // namespace spur::config
