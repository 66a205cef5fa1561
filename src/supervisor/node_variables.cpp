#include "supervisor/node_variables.hpp"

#include "base/text.hpp"

namespace spur::supervisor {
namespace {

void set_count(Environment& environment, const std::string& name, std::uint64_t count) {
  if (count == 0) return environment.unset(name);
  environment.set(name, count);
}

}  // namespace

void set_node_variables(Environment& environment, const pb::Launch& launch, const pb::NodeShare& share) {
  environment.set("SLURMD_NODENAME", share.node());
  environment.set("SLURM_TOPOLOGY_ADDR", share.node());
  environment.set("SLURM_TOPOLOGY_ADDR_PATTERN", "node");
  environment.set("SLURM_CPUS_ON_NODE", share.cpus().size());
  if (!environment.variables().contains("TMPDIR")) environment.set("TMPDIR", "/tmp");

  std::uint64_t shards = 0;
  for (const pb::GpuShare& gpu : share.gpus()) shards += gpu.shards();
  set_count(environment, "SLURM_GPUS_ON_NODE", share.gpus().size());
  set_count(environment, "SLURM_SHARDS_ON_NODE", shards);
  const std::vector<pb::GpuShare> gpus(share.gpus().begin(), share.gpus().end());
  set_visible_devices(environment, launch, gpus);
}

void set_visible_devices(Environment& environment, const pb::Launch& launch, std::span<const pb::GpuShare> gpus) {
  const auto& installed = launch.hardware().gpus();
  std::vector<std::string> ordinals;
  for (const pb::GpuShare& gpu : gpus) {
    const auto index = static_cast<int>(gpu.index());
    ordinals.push_back(std::to_string(index < installed.size() ? installed[index].ordinal() : gpu.index()));
  }
  for (const char* name : {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"}) {
    if (gpus.empty() && installed.empty()) {
      environment.unset(name);
    } else {
      environment.set(name, join(ordinals, ","));
    }
  }
}

std::string format_gpu_indexes(const pb::NodeShare& share) {
  std::vector<std::string> indexes;
  for (const pb::GpuShare& gpu : share.gpus()) indexes.push_back(std::to_string(gpu.index()));
  return join(indexes, ",");
}

}  // namespace spur::supervisor
