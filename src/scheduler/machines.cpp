#include "scheduler/machines.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "base/text.hpp"
#include "model/job_state.hpp"
#include "syntax/hostlist.hpp"

namespace spur {
namespace {

// Past these, what has been kept is dropped, and made again as it is needed.
constexpr std::size_t kMostRosters = 1024;
constexpr std::size_t kMostHorizons = 128;
constexpr std::size_t kMostChangesPerNode = 8;

std::string model_of(const pb::Gpu& gpu) {
  return fmt::format("{} {} {} {};", gpu.shards(), gpu.memory_mb(), gpu.type().size(), gpu.type());
}

// All that decides whether a job fits on the idle node, and how well.
std::string portrait_of(const Machine& machine) {
  const pb::Hardware& has = machine.hardware;
  std::string text = fmt::format("{} {} {} {} {} {} {} {} {} {};", has.cpus(), has.sockets(), has.cores_per_socket(),
                                 has.threads_per_core(), has.memory_mb(), has.tmp_disk_mb(), machine.provisional,
                                 machine.weight, machine.only_user.value_or(0), join(machine.features, ","));
  text +=
      fmt::format("{} {};", fmt::join(has.system_cpus().begin(), has.system_cpus().end(), ","), has.system_memory_mb());
  for (const pb::Gpu& gpu : has.gpus()) text += model_of(gpu);
  for (const pb::Gres& pool : has.counted())
    text += fmt::format("{}={} {};", counted_key(pool), count_of(pool), pool.no_consume());
  for (const Booking& booking : machine.bookings)
    text += fmt::format("{}@{};", booking.name, to_epoch(booking.period.from));
  return text;
}

}  // namespace

void Machines::describe(NodeId node, MachineTraits traits) {
  if (number(node) == machines_.size()) machines_.emplace_back();
  Machine& machine = machines_.at(number(node));
  static_cast<MachineTraits&>(machine) = std::move(traits);
  machine.gpu_models.clear();
  std::map<std::string, std::uint32_t> models;
  for (const pb::Gpu& gpu : machine.hardware.gpus())
    machine.gpu_models.push_back(models.try_emplace(model_of(gpu), models.size()).first->second);
  surveyed_ = false;
}

void Machines::survey(std::span<const Pool> pools, const std::vector<Booking>& bookings) {
  for (Machine& machine : machines_) machine.bookings.clear();
  for (const Booking& booking : bookings) {
    for (const NodeId node : booking.nodes) {
      machines_[number(node)].bookings.push_back(
          {.name = booking.name, .period = booking.period, .maintenance = booking.maintenance});
    }
  }
  std::vector<std::uint32_t> by_name(machines_.size());
  std::iota(by_name.begin(), by_name.end(), 0);
  std::sort(by_name.begin(), by_name.end(),
            [&](std::uint32_t a, std::uint32_t b) { return host_before(machines_[a].name, machines_[b].name); });
  for (std::uint32_t order = 0; order < by_name.size(); ++order) machines_[by_name[order]].order = order;
  sort_into_kinds(pools);

  surveyed_ = true;
  censuses_ = {};
  rosters_.clear();
  horizons_.clear();
  changes_.clear();
  thaws_.assign(machines_.size(), {});
  for (std::uint32_t node = 0; node < machines_.size(); ++node) {
    for (const Basis basis : {Basis::kPresent, Basis::kIdle, Basis::kIdleAndRepaired}) refile(NodeId{node}, basis);
  }
}

void Machines::sort_into_kinds(std::span<const Pool> pools) {
  std::vector<std::string> portraits;
  portraits.reserve(machines_.size());
  for (const Machine& machine : machines_) portraits.push_back(portrait_of(machine));
  for (const Pool& pool : pools) {
    for (const NodeId node : *pool.nodes) portraits[number(node)] += ' ' + pool.partition.name();
  }
  examples_.clear();
  std::unordered_map<std::string, Kind> kinds;
  for (std::uint32_t node = 0; node < machines_.size(); ++node) {
    const auto [kind, is_new] = kinds.try_emplace(portraits[node], Kind{static_cast<std::uint32_t>(kinds.size())});
    if (is_new) examples_.push_back(NodeId{node});
    machines_[node].kind = kind->second;
  }
}

void Machines::refile(NodeId node, Basis basis) {
  if (!surveyed_) return;
  const Machine& machine = machines_[number(node)];
  Census& census = censuses_.at(static_cast<std::size_t>(basis));
  if (basis == Basis::kIdleAndRepaired) return census.file(node, machine, Load{}, policy_);
  if (!machine.in_service) return census.remove(node, machine);
  census.file(node, machine, basis == Basis::kPresent ? machine.load : machine.fenced, policy_);
}

void Machines::note_change(NodeId node) {
  if (!surveyed_) return;
  refile(node, Basis::kPresent);
  thaws_[number(node)].clear();
  if (changes_.size() >= kMostChangesPerNode * machines_.size()) {
    horizons_.clear();
    changes_.clear();
  }
  if (!horizons_.empty()) changes_.push_back(node);
}

bool Machines::set_in_service(NodeId node, bool in_service) {
  if (std::exchange(machines_.at(number(node)).in_service, in_service) == in_service) return false;
  refile(node, Basis::kIdle);
  note_change(node);
  return true;
}

bool Machines::vacate(JobId job, NodeId node) {
  Machine& machine = machines_.at(number(node));
  const auto held = machine.holdings.extract(job);
  if (!held) return false;
  machine.load.remove(held.mapped().tenancy);
  note_change(node);
  return true;
}

void Machines::occupy(JobId job, NodeId node, Holding holding) {
  Machine& machine = machines_.at(number(node));
  const auto [held, is_new] = machine.holdings.try_emplace(job);
  if (!is_new) machine.load.remove(held->second.tenancy);
  held->second = std::move(holding);
  machine.load.add(held->second.tenancy);
  note_change(node);
}

void Machines::fence(NodeId node, const pb::GpuFaults& faults) {
  Machine& machine = machines_.at(number(node));
  machine.load.remove(machine.fence);
  machine.fence = {.dormant = true};
  for (const pb::GpuFault& fault : faults.faults()) machine.fence.share.add_gpus()->set_index(fault.index());
  machine.load.add(machine.fence);
  machine.fenced = {};
  machine.fenced.add(machine.fence);
  refile(node, Basis::kIdle);
  note_change(node);
}

RosterRef Machines::roster(const std::string& name, const std::vector<NodeId>& nodes,
                           const std::function<bool(const Machine&)>& keeps) const {
  SPUR_ASSERT(surveyed_ || machines_.empty());
  if (const auto known = rosters_.find(name); known != rosters_.end()) return known->second;
  std::vector<NodeId> kept;
  std::set<Kind> kinds;
  for (const NodeId node : nodes) {
    if (!keeps(machines_[number(node)])) continue;
    kept.push_back(node);
    kinds.insert(machines_[number(node)].kind);
  }
  if (rosters_.size() >= kMostRosters) rosters_.clear();
  return rosters_[name] = std::make_shared<Roster>(std::move(kept), std::vector(kinds.begin(), kinds.end()));
}

Time Machines::time_of_room(NodeId node, const Room& need) const {
  const Machine& machine = machines_[number(node)];
  if (!machine.in_service) return Time::max();
  Thaw& thaw = thaws_[number(node)];
  if (thaw.empty()) {
    std::multimap<Time, const Tenancy*> releases;
    for (const auto& [job, holding] : machine.holdings) releases.emplace(holding.until, &holding.tenancy);
    Load load = machine.load;
    thaw.emplace_back(Time::min(), room_of(machine.hardware, load, policy_));
    for (const auto& [time, tenancy] : releases) {
      load.remove(*tenancy);
      thaw.emplace_back(time, room_of(machine.hardware, load, policy_));
    }
  }
  const auto step = std::find_if(thaw.begin(), thaw.end(), [&](const auto& it) { return it.second.covers(need); });
  return step == thaw.end() ? Time::max() : step->first;
}

const Horizon& Machines::horizon(const RosterRef& nodes, const Room& need) const {
  auto known = horizons_.find({nodes, need});
  if (known == horizons_.end()) {
    if (horizons_.size() >= kMostHorizons) horizons_.clear();
    std::vector<Time> times(machines_.size(), Time::max());
    for (const NodeId node : *nodes) times[number(node)] = time_of_room(node, need);
    known = horizons_.try_emplace({nodes, need}, KeptHorizon{Horizon(times), changes_.size()}).first;
  }
  KeptHorizon& kept = known->second;
  for (; kept.changes_seen < changes_.size(); ++kept.changes_seen) {
    const NodeId node = changes_[kept.changes_seen];
    if (nodes->contains(node)) kept.horizon.set(node, time_of_room(node, need));
  }
  return kept.horizon;
}

}  // namespace spur
