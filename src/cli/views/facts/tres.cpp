#include "cli/views/facts/tres.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "model/job_state.hpp"
#include "syntax/gres.hpp"
#include "syntax/sizes.hpp"

namespace spur::cli {
namespace {

std::string format_tres(const std::vector<Tres::Item>& items, std::optional<char> unit) {
  std::vector<std::string> terms;
  terms.reserve(items.size());
  for (const Tres::Item& item : items) {
    terms.push_back(item.name + '=' +
                    (item.name == "mem" ? format_megabytes(item.count, unit) : std::to_string(item.count)));
  }
  return join(terms, ",");
}

Tres tres_of(const Shares& shares) {
  Tres tres{.cpus = cpus_in(shares), .nodes = static_cast<std::uint64_t>(shares.size())};
  for (const pb::NodeShare& share : shares) {
    tres.memory_mb += share.memory_mb();
    for (const pb::GpuShare& gpu : share.gpus()) {
      tres.gres[gpu.shards() == 0 ? "gpu" : "shard"] += std::max(gpu.shards(), 1U);
    }
    for (const pb::Gres& gres : share.counted()) tres.gres[gres.name()] += count_of(gres);
  }
  return tres;
}

void add_tracked(Tres& tres, const std::string& name, const std::string& type, std::uint64_t count,
                 const pb::NodeList& cluster) {
  tres.gres[name] += count;
  const std::string typed = name + ':' + type;
  const auto& tracked = cluster.tracked_tres();
  if (std::find(tracked.begin(), tracked.end(), "gres/" + typed) != tracked.end()) tres.gres[typed] += count;
}

std::string gpu_term(const pb::Gres& gpus) { return "gres/gpu:" + format_gpus(gpus); }

}  // namespace

std::vector<Tres::Item> Tres::items() const {
  std::vector<Item> all{{"cpu", cpus}, {"mem", memory_mb}, {"node", nodes}, {"billing", billed ? cpus : 0}};
  for (const auto& [name, count] : gres) all.push_back({"gres/" + name, count});
  std::erase_if(all, [](const Item& item) { return item.count == 0; });
  return all;
}

std::string Tres::text() const { return format_tres(items(), std::nullopt); }

std::string Tres::sorted_text(const View& view) const {
  std::vector<Item> all = items();
  std::sort(all.begin(), all.end(), [](const Item& a, const Item& b) { return a.name < b.name; });
  return format_tres(all, view.unit);
}

Tres requested_tres(const pb::JobRecord& job) {
  const pb::Size& size = job.requested();
  Tres tres{.cpus = size.cpus(), .memory_mb = size.memory_mb(), .nodes = size.nodes(), .billed = true};
  for (const pb::Gres& gres : size.gres()) tres.gres[gres.name()] += count_of(gres);
  return tres;
}

Tres allocated_tres(const pb::JobRecord& job) {
  Tres tres = tres_of(job.nodes());
  tres.billed = true;
  return tres;
}

Tres step_tres(const pb::StepRecord& step) { return tres_of(step.nodes()); }

void add_configured_tres(Tres& tres, const pb::NodeInfo& node, const pb::NodeList& cluster) {
  const pb::Hardware& hardware = node.hardware();
  tres.cpus += hardware.cpus();
  tres.memory_mb += hardware.memory_mb();
  tres.billed = true;
  for (const pb::Gpu& gpu : hardware.gpus()) {
    add_tracked(tres, "gpu", gpu.type(), 1, cluster);
    add_tracked(tres, "shard", gpu.type(), gpu.shards(), cluster);
  }
  for (const pb::Gres& gres : hardware.counted()) add_tracked(tres, gres.name(), gres.type(), count_of(gres), cluster);
}

Tres used_tres(const pb::NodeInfo& node, const pb::NodeList& cluster) {
  Tres tres{.cpus = node.used_cpus(), .memory_mb = node.used_memory_mb()};
  for (const pb::GpuShare& gpu : node.used_gpus()) {
    add_tracked(tres, gpu.shards() == 0 ? "gpu" : "shard", gpu.type(), std::max(gpu.shards(), 1U), cluster);
  }
  for (const pb::Gres& gres : node.used_counted()) add_tracked(tres, gres.name(), gres.type(), count_of(gres), cluster);
  return tres;
}

Tres partition_tres(const pb::PartitionInfo& partition, const pb::NodeList& cluster) {
  Tres tres{.nodes = static_cast<std::uint64_t>(partition.nodes_size())};
  for (const std::uint32_t node : partition.nodes()) {
    add_configured_tres(tres, cluster.nodes(static_cast<int>(node)), cluster);
  }
  return tres;
}

std::uint64_t cpus_in(const Shares& shares) {
  std::uint64_t cpus = 0;
  for (const pb::NodeShare& share : shares) cpus += share.cpus_size();
  return cpus;
}

std::uint64_t tasks_in(const Shares& shares) {
  std::uint64_t tasks = 0;
  for (const pb::NodeShare& share : shares) tasks += share.tasks();
  return tasks;
}

std::string tres_per_job(const pb::Resources& asked) { return asked.has_gpus() ? gpu_term(asked.gpus()) : ""; }

std::string tres_per_node(const pb::Resources& asked) {
  std::vector<std::string> terms;
  if (asked.has_gpus_per_node()) terms.push_back(gpu_term(asked.gpus_per_node()));
  for (const pb::Gres& gres : asked.gres()) terms.push_back("gres/" + format_gres(gres));
  return join(terms, ",");
}

std::string tres_per_task(const pb::Resources& asked) {
  std::vector<std::string> terms;
  if (asked.has_cpus_per_task()) terms.push_back(fmt::format("cpu={}", asked.cpus_per_task()));
  if (asked.has_gpus_per_task()) {
    const pb::Gres& gpus = asked.gpus_per_task();
    terms.push_back(fmt::format("gres/gpu{}{}={}", gpus.type().empty() ? "" : ":", gpus.type(), count_of(gpus)));
  }
  return join(terms, ",");
}

std::string cpus_per_tres(const pb::Resources& asked) {
  return asked.has_cpus_per_gpu() ? fmt::format("gres/gpu:{}", asked.cpus_per_gpu()) : "";
}

std::string memory_per_tres(const pb::Resources& asked) {
  return asked.has_memory_per_gpu_mb() ? fmt::format("gres/gpu:{}", asked.memory_per_gpu_mb()) : "";
}

}  // namespace spur::cli
