#include "config/hardware.hpp"

#include <algorithm>
#include <set>

#include "config/gpu_inventory.hpp"
#include "model/job_state.hpp"

namespace spur {
namespace {

struct Topology {
  std::uint64_t sockets = 1;
  std::uint64_t cores = 1;    // In each socket.
  std::uint64_t threads = 1;  // In each core.

  std::uint64_t cpus() const { return sockets * cores * threads; }
};

Topology declared_over(const NodeDefinition& node, const Topology& rest) {
  return {node.sockets.value_or(rest.sockets), node.cores_per_socket.value_or(rest.cores),
          node.threads_per_core.value_or(rest.threads)};
}

// `measured` fills the gaps where it agrees with CPUs=. Otherwise the first level that was left out takes up the slack.
Topology declared_topology(const NodeDefinition& node, const Topology& measured, std::vector<std::string>& notes) {
  const Topology filled = declared_over(node, measured);
  if (!node.cpus || *node.cpus == filled.cpus()) return filled;
  Topology topology = declared_over(node, {});
  const std::uint64_t factor = *node.cpus / topology.cpus();
  if (*node.cpus % topology.cpus() == 0) {
    if (!node.sockets) return {factor, topology.cores, topology.threads};
    if (!node.cores_per_socket) return {topology.sockets, factor, topology.threads};
    if (!node.threads_per_core) return {topology.sockets, topology.cores, factor};
  }
  // This is how a site says that a core counts as one CPU.
  if (*node.cpus == topology.sockets * topology.cores) return {topology.sockets, topology.cores, 1};
  notes.push_back(fmt::format("CPUs={} does not match its sockets, cores and threads, which are ignored", *node.cpus));
  return {1, *node.cpus, 1};
}

// `measured` is null where nothing is known or to be trusted but the file.
void resolve_cpus(const NodeDefinition& node, const pb::Hardware* measured, ResolvedHardware& resolved) {
  Topology real;
  if (measured != nullptr) {
    real = {std::max(measured->sockets(), 1U), std::max(measured->cores_per_socket(), 1U),
            std::max(measured->threads_per_core(), 1U)};
    if (real.cpus() != measured->cpus()) real = {1, std::max(measured->cpus(), 1U), 1};
  }
  Topology topology = declared_topology(node, real, resolved.notes);
  if (measured != nullptr && topology.cpus() > real.cpus()) {
    resolved.notes.push_back(fmt::format("{} CPUs are declared, but {} were found", topology.cpus(), real.cpus()));
    topology = real;
  }
  resolved.hardware.set_cpus(static_cast<std::uint32_t>(topology.cpus()));
  resolved.hardware.set_sockets(static_cast<std::uint32_t>(topology.sockets));
  resolved.hardware.set_cores_per_socket(static_cast<std::uint32_t>(topology.cores));
  resolved.hardware.set_threads_per_core(static_cast<std::uint32_t>(topology.threads));
}

std::uint64_t resolve_size(std::string_view what, std::optional<std::uint64_t> declared, std::uint64_t measured,
                           std::vector<std::string>& notes) {
  if (declared > measured) {
    notes.push_back(fmt::format("{} MB of {} are declared, but {} were found", *declared, what, measured));
  }
  return std::min(declared.value_or(measured), measured);
}

void resolve_sizes(const NodeDefinition& node, const pb::Hardware* measured, ResolvedHardware& resolved) {
  pb::Hardware& hardware = resolved.hardware;
  if (measured == nullptr) {
    hardware.set_memory_mb(node.memory_mb.value_or(1));
    hardware.set_tmp_disk_mb(node.tmp_disk_mb.value_or(0));
    return;
  }
  hardware.set_memory_mb(resolve_size("memory", node.memory_mb, measured->memory_mb(), resolved.notes));
  hardware.set_tmp_disk_mb(resolve_size("disk", node.tmp_disk_mb, measured->tmp_disk_mb(), resolved.notes));
}

// The GPUs that were found, with their cores by the numbers that the node is said to have.
std::vector<pb::Gpu> found_gpus(const pb::Hardware& measured, const pb::Hardware& declared) {
  const std::uint32_t used = threads_in_use(declared, measured.sockets() * measured.cores_per_socket(),
                                            std::max(measured.threads_per_core(), 1U));
  std::vector<pb::Gpu> gpus(measured.gpus().begin(), measured.gpus().end());
  for (pb::Gpu& gpu : gpus) {
    const std::set<std::uint32_t> real(gpu.cores().begin(), gpu.cores().end());
    gpu.clear_cores();
    for (std::uint32_t cpu = 0; cpu < declared.cpus() && !real.empty(); cpu += declared.threads_per_core()) {
      if (real.contains(cpu / used)) gpu.add_cores(cpu / declared.threads_per_core());
    }
  }
  return gpus;
}

// At least one core and one megabyte are left for jobs, whatever the file says.
void set_aside(const NodeDefinition& node, ResolvedHardware& resolved) {
  pb::Hardware& hardware = resolved.hardware;
  const std::uint32_t threads = hardware.threads_per_core();
  const std::uint32_t all_cores = hardware.cpus() / threads;
  std::set<std::uint32_t> cores;
  for (const std::uint32_t cpu : node.system_cpus) {
    if (cpu < hardware.cpus()) cores.insert(cpu / threads);
  }
  for (std::uint32_t taken = 0; taken < std::min(node.system_cores, all_cores); ++taken) {
    const std::uint32_t socket = hardware.sockets() - 1 - taken % hardware.sockets();
    cores.insert((socket + 1) * hardware.cores_per_socket() - 1 - taken / hardware.sockets());
  }
  const bool takes_everything = cores.size() == all_cores || node.system_memory_mb >= hardware.memory_mb();
  if (takes_everything && !resolved.provisional && (!cores.empty() || node.system_memory_mb != 0))
    resolved.notes.emplace_back("more is set aside for the system than the node can spare");
  if (cores.size() == all_cores) cores.erase(cores.begin());
  for (const std::uint32_t core : cores) {
    for (std::uint32_t thread = 0; thread < threads; ++thread) hardware.add_system_cpus(core * threads + thread);
  }
  hardware.set_system_memory_mb(std::min(node.system_memory_mb, std::max<std::uint64_t>(hardware.memory_mb(), 1) - 1));
}

void add_devices(std::span<const pb::GresLine> lines, pb::Hardware& hardware) {
  for (const pb::GresLine& line : lines) {
    if (line.name() == "gpu" || line.name() == "shard" || line.name() == "mps") continue;
    for (int index = 0; index < line.files_size(); ++index) {
      pb::Device& device =
          line.one_device() && index != 0 ? *hardware.mutable_devices()->rbegin() : *hardware.add_devices();
      device.set_name(line.name());
      device.set_type(line.type());
      device.add_files(line.files(index));
    }
  }
}

void add_counted(std::span<const pb::Gres> declared, pb::Hardware& hardware) {
  for (const pb::Gres& term : declared) {
    if (term.name() == "gpu" || term.name() == "shard") continue;
    *hardware.add_counted() = term;
    hardware.mutable_counted()->rbegin()->set_count(count_of(term));
  }
}

}  // namespace

std::uint32_t threads_in_use(const pb::Hardware& declared, std::size_t cores, std::uint32_t threads) {
  const std::uint32_t said = std::max(declared.threads_per_core(), 1U);
  return declared.cpus() <= cores * said ? std::min(said, threads) : threads;
}

std::vector<pb::GresLine> gres_lines_for(const Site& site, const std::string& node) {
  std::vector<pb::GresLine> lines;
  if (!site.gres) return lines;
  for (const std::string& name : {std::string(), node}) {
    const auto found = site.gres->find(name);
    if (found != site.gres->end()) lines.insert(lines.end(), found->second.begin(), found->second.end());
    if (node.empty()) break;
  }
  return lines;
}

Result<ResolvedHardware> resolve_hardware(const Site& site, const NodeDefinition* definition,
                                          const pb::Survey* survey) {
  const NodeDefinition node = definition != nullptr ? *definition : NodeDefinition{};
  const bool overrides = site.policy.config_overrides && definition != nullptr;
  const pb::Hardware* measured = survey != nullptr && !overrides ? &survey->measured() : nullptr;
  const bool has_cpu_count = node.cpus || (node.sockets && node.cores_per_socket && node.threads_per_core);

  ResolvedHardware resolved;
  resolved.provisional = survey == nullptr && !overrides && !(has_cpu_count && node.memory_mb && node.gres);
  resolve_cpus(node, measured, resolved);
  resolve_sizes(node, measured, resolved);
  set_aside(node, resolved);

  const std::vector<pb::Gres> declared = node.gres.value_or(std::vector<pb::Gres>());
  std::vector<pb::GresLine> lines = gres_lines_for(site, node.name);
  if (survey != nullptr && survey->has_gres_conf()) lines.assign(survey->gres().begin(), survey->gres().end());
  config::GpuEvidence evidence{
      .declared = declared, .lines = lines, .overrides = overrides, .surveyed = survey != nullptr};
  if (survey != nullptr) {
    evidence.found = found_gpus(survey->measured(), resolved.hardware);
    *resolved.hardware.mutable_withheld_files() = survey->measured().withheld_files();
    resolved.hardware.set_ordinals_unsure(survey->measured().ordinals_unsure());
  }
  SPUR_CHECK(config::take_gpu_inventory(evidence, resolved.hardware, resolved.notes));
  add_counted(declared, resolved.hardware);
  add_devices(lines, resolved.hardware);
  return resolved;
}

}  // namespace spur
