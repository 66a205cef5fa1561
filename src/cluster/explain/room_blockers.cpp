// Why the nodes as they are have no room for a job: which are out of its reach, and what the others lack.
#include <algorithm>
#include <numeric>

#include "base/text.hpp"
#include "cluster/explain/inquiry.hpp"
#include "cluster/explain/stock.hpp"
#include "cluster/nodes/nodes.hpp"
#include "scheduler/placement/node_fit.hpp"
#include "syntax/plain_words.hpp"

namespace spur::answers {
namespace {

constexpr std::size_t kMostOutagesNamed = 6;
constexpr std::size_t kLongestNodeList = 80;

// What the smallest part of a job takes of one resource on one node.
struct Need {
  std::string tres;
  std::uint64_t wanted = 0;
  std::uint64_t free = 0;
};

std::string_view type_in(std::string_view tres) {
  const std::size_t colon = tres.find(':');
  return colon == std::string_view::npos ? std::string_view() : tres.substr(colon + 1);
}

std::string some_nodes(const State& state, const std::vector<NodeId>& nodes) {
  const std::string list = host_list_of(state, nodes);
  return list.size() <= kLongestNodeList ? list : spoken_count(nodes.size(), "node");
}

std::string outage_words(const Node& node) {
  const std::string& reason = node.record.outage().reason();
  const std::string why = reason.empty() ? "" : ": " + reason;
  if (node.record.down()) return "down" + why;
  if (node.record.drained()) return "drained" + why;
  return node.link ? "still ending stray jobs" : "not responding";
}

void add_outages(Inquiry& inquiry, std::span<const NodeId> suitable) {
  std::map<std::string, std::vector<NodeId>> by_cause;
  for (const NodeId id : suitable) {
    if (inquiry.state.sched_node(id).in_service) continue;
    const std::string cause = outage_words(inquiry.state.node(id));
    by_cause[by_cause.size() < kMostOutagesNamed || by_cause.contains(cause) ? cause : "out of service"].push_back(id);
  }
  for (const auto& [cause, nodes] : by_cause) {
    inquiry.add_blocker(pb::Blocker::NODES, fmt::format("{} would suit it, but {} {}", some_nodes(inquiry.state, nodes),
                                                        nodes.size() == 1 ? "is" : "are", cause));
  }
}

void add_fences(Inquiry& inquiry, std::span<const NodeId> open) {
  std::size_t named = 0;
  for (const NodeId id : open) {
    const pb::NodeRecord& node = inquiry.state.node(id).record;
    for (const pb::GpuFault& fault : node.gpu_faults().faults()) {
      if (++named > kMostOutagesNamed) continue;
      inquiry.add_blocker(pb::Blocker::NODES,
                          fmt::format("GPU {} of {} is fenced: {}", fault.index(), node.name(), fault.cause()));
    }
  }
  if (named > kMostOutagesNamed)
    inquiry.add_blocker(pb::Blocker::NODES,
                        fmt::format("and {} more fenced", spoken_count(named - kMostOutagesNamed, "GPU")));
}

// Returns the nodes that are in service, and that no reservation keeps from the job.
std::vector<NodeId> add_reservations(Inquiry& inquiry, const Shape& shape, std::span<const NodeId> suitable) {
  const State& state = inquiry.state;
  const Demand& demand = shape.components.front().demand;
  const Period run = shape.shortest_run(state.now);
  std::vector<NodeId> open;
  std::map<std::string, std::pair<Period, std::vector<NodeId>>> reserved;
  for (const NodeId id : suitable) {
    const SchedNode& sched_node = state.sched_node(id);
    if (!sched_node.in_service) continue;
    if (reservations_admit(sched_node.reservations, demand.reservation, demand.flexible, run)) {
      open.push_back(id);
      continue;
    }
    const auto other = std::find_if(sched_node.reservations.begin(), sched_node.reservations.end(),
                                    [&](const Reservation& reservation) {
                                      return reservation.name != demand.reservation && reservation.period.overlaps(run);
                                    });
    if (other != sched_node.reservations.end())
      reserved.try_emplace(other->name, other->period, std::vector<NodeId>()).first->second.second.push_back(id);
  }
  for (const auto& [name, reservation] : reserved) {
    const Period& period = reservation.first;
    const std::string when = period.from <= state.now ? "for another " + spoken_duration(period.until - state.now)
                                                      : fmt::format("in {}, which is before its time limit would end",
                                                                    spoken_duration(period.from - state.now));
    inquiry
        .add_blocker(pb::Blocker::RESERVATION,
                     fmt::format("reservation '{}' {} {} {}", name, period.from <= state.now ? "has" : "takes",
                                 some_nodes(state, reservation.second), when))
        .set_until(to_epoch(period.until));
  }
  return open;
}

// A share comes from one card.
Need need_of_share(const SchedNode& sched_node, const Demand& demand) {
  const bool by_memory = demand.shards == 0;
  Need need{by_memory ? std::string(kGpuShare) : gres_tres(kShard, demand.gpu_type),
            by_memory ? demand.gpu_memory_mb : demand.shards};
  for (int index = 0; index < sched_node.hardware.gpus_size(); ++index) {
    const pb::Gpu& gpu = sched_node.hardware.gpus(index);
    if (!demand.accepts(gpu, demand.gpu_type)) continue;
    std::uint64_t free = free_shards(sched_node, index);
    if (by_memory)
      free = sched_node.load.gpu(index).idle() ? gpu.memory_mb() : gpu.memory_mb() * free / std::max(gpu.shards(), 1U);
    need.free = std::max(need.free, free);
  }
  return need;
}

// The same resources, in the same order, for every node.
std::vector<Need> needs_on(const SchedNode& sched_node, const Demand& demand, const Policy& policy) {
  const NodeFit fit(demand, policy, sched_node, sched_node.load);
  const Part part = fit.least();
  std::vector<Need> needs;
  for (const pb::Gres& gres : demand.gpus_per_node)
    needs.push_back({gres_tres(kGpu, gres.type()), count_of(gres), fit.idle_gpus(gres.type())});
  if (const std::uint64_t gpus = part.gpus + std::uint64_t{part.tasks} * demand.gpus_per_task; gpus != 0)
    needs.push_back({gres_tres(kGpu, demand.gpu_type), gpus, fit.idle_gpus(demand.gpu_type)});
  if (demand.shares_a_gpu()) needs.push_back(need_of_share(sched_node, demand));
  for (const pb::Gres& gres : demand.counted) {
    Need& need = needs.emplace_back(Need{gres_tres(gres.name(), gres.type()), count_of(gres)});
    for (const pb::Gres& offered : sched_node.hardware.counted()) {
      const auto used = std::min<std::uint64_t>(sched_node.load.counted()[counted_key(offered)], count_of(offered));
      if (offered.name() == gres.name() && type_suits(gres.type(), offered.type()))
        need.free = std::max(need.free, count_of(offered) - used);
    }
  }
  needs.push_back({std::string(kCpuTres), fit.cpus_for(part), fit.free_cpus()});
  if (policy.memory_is_consumable && demand.memory != Demand::Memory::kNone)
    needs.push_back({std::string(kMemoryTres), fit.memory_for(part), free_memory_mb(sched_node)});
  return needs;
}

bool holds_some(const pb::NodeShare& share, std::string_view tres) {
  if (tres == kCpuTres) return !share.cpus().empty();
  if (tres == kMemoryTres) return share.memory_mb() != 0;
  const std::string type(type_in(tres));
  const std::string_view name = tres.substr(0, tres.find(':'));
  if (name == kGpuTres || name == kShardTres || name == kGpuShare) {
    return std::any_of(share.gpus().begin(), share.gpus().end(),
                       [&](const pb::GpuShare& gpu) { return type_suits(type, gpu.type()); });
  }
  return std::any_of(share.counted().begin(), share.counted().end(),
                     [&](const pb::Gres& gres) { return gres_tres(gres.name(), "") == name; });
}

// `needs` has one resource's, for each of the open nodes. Returns whether there is too little of it.
bool add_shortage(Inquiry& inquiry, const Shape::Component& job, std::span<const NodeId> open,
                  std::vector<Need> needs) {
  const std::string tres = needs.front().tres;
  const auto in_words = [&](std::uint64_t amount) {
    const bool has_size = job.demand.gpu_memory_mb != 0 && tres.starts_with(kGpuTres);
    return spoken_amount(tres, amount) + (has_size ? " with " + spoken_size(job.demand.gpu_memory_mb) : "");
  };
  const auto in_figures = [&](std::uint64_t amount) {
    if (amount == 0) return std::string("none");
    return tres == kGpuShare || tres == kMemoryTres ? spoken_size(amount) : std::to_string(amount);
  };
  const auto has_less = [](const Need& a, const Need& b) { return a.free < b.free; };
  const auto best = std::max_element(needs.begin(), needs.end(), has_less);
  const std::string& best_node = inquiry.state.sched_node(open[best - needs.begin()]).name;
  const Need most = *best;
  const std::uint64_t enough =
      std::count_if(needs.begin(), needs.end(), [](const Need& it) { return it.free >= it.wanted; });
  const std::uint64_t width = job.size.nodes();
  const std::uint64_t total = amount_of(counts_of(job.size), tres);
  std::sort(needs.rbegin(), needs.rend(), has_less);
  needs.resize(std::min<std::size_t>(needs.size(), job.demand.max_nodes));
  const std::uint64_t total_free = std::accumulate(needs.begin(), needs.end(), std::uint64_t{0},
                                                   [](std::uint64_t sum, const Need& it) { return sum + it.free; });

  Need lack;
  std::string text;
  if (total > most.wanted * width && total > total_free) {
    lack = {tres, total, total_free};
    const bool is_confined = needs.size() < open.size();
    text = fmt::format("it needs {} {}, and can have {}", in_words(total),
                       is_confined ? "on " + spoken_count(needs.size(), "node") : "in all", in_figures(total_free));
  } else if (enough >= std::min<std::uint64_t>(width, open.size())) {
    return false;
  } else if (width > 1) {
    lack = {tres, most.wanted * width, most.wanted * enough};
    text = fmt::format("it needs {} on each of {} nodes, and that is free on {}", in_words(most.wanted), width,
                       enough == 0 ? "none" : "only " + std::to_string(enough));
  } else {
    lack = most;
    const std::string offered =
        open.size() == 1 ? fmt::format("{} has {} free", best_node, in_figures(most.free))
        : most.free == 0 ? std::string("no node has any free")
                         : fmt::format("the most that a node has free is {}, on {}", in_figures(most.free), best_node);
    text = fmt::format("it needs {}, and {}", in_words(most.wanted), offered);
  }
  pb::Blocker& blocker = inquiry.add_blocker(pb::Blocker::RESOURCES, std::move(text));
  blocker.set_resource(tres);
  blocker.set_wanted(lack.wanted);
  blocker.set_available(lack.free);
  note_holders(
      inquiry, open, [&](JobId, const RunningAlloc& holding) { return holds_some(holding.node_alloc.share, tres); },
      blocker);
  return true;
}

bool add_shortages(Inquiry& inquiry, const Shape::Component& job, std::span<const NodeId> open) {
  std::vector<std::vector<Need>> by_resource;
  for (const NodeId id : open) {
    std::vector<Need> needs = needs_on(inquiry.state.sched_node(id), job.demand, inquiry.state.policy());
    by_resource.resize(needs.size());
    for (std::size_t i = 0; i < needs.size(); ++i) by_resource[i].push_back(std::move(needs[i]));
  }
  bool any = false;
  for (std::vector<Need>& needs : by_resource) any |= add_shortage(inquiry, job, open, std::move(needs));
  return any;
}

// There is enough of each thing somewhere.
void add_lack_of_nodes(Inquiry& inquiry, const Shape::Component& job, std::span<const NodeId> open) {
  const State& state = inquiry.state;
  const std::uint64_t ready = std::count_if(open.begin(), open.end(), [&](NodeId id) {
    return NodeFit(job.demand, state.policy(), state.sched_node(id), state.sched_node(id).load).most().has_value();
  });
  const std::string_view kind = job.demand.sharing == Demand::Sharing::kAlone     ? "to itself"
                                : job.demand.sharing == Demand::Sharing::kOwnUser ? "with no other user on it"
                                : job.demand.enforce_binding ? "with free CPUs on the sockets of its GPUs"
                                                             : "with all that it asks for";
  pb::Blocker& blocker = inquiry.add_blocker(
      pb::Blocker::RESOURCES,
      ready < job.size.nodes() ? fmt::format("it needs {} {}, and can have {}", spoken_count(job.size.nodes(), "node"),
                                             kind, ready == 0 ? "none" : std::to_string(ready))
                               : fmt::format("there is room for a part of it on {}, but not for the whole as it asks",
                                             spoken_count(ready, "node")));
  if (ready < job.size.nodes()) {
    blocker.set_resource(std::string(kNodeTres));
    blocker.set_wanted(job.size.nodes());
    blocker.set_available(ready);
  }
  note_holders(
      inquiry, open, [](JobId, const RunningAlloc&) { return true; }, blocker);
}

}  // namespace

std::vector<NodeId> suitable_nodes(const State& state, const Shape& shape) {
  const Shape::Component& job = shape.components.front();
  const Demand& demand = job.demand;
  const std::vector<std::string>& required = demand.required_nodes;
  const auto is_own = [&](const Reservation& reservation) { return reservation.name == demand.reservation; };
  std::vector<NodeId> nodes;
  for (const NodeId id : *job.eligible) {
    const SchedNode& sched_node = state.sched_node(id);
    if (required.size() >= job.size.nodes() && !std::binary_search(required.begin(), required.end(), sched_node.name))
      continue;
    if (!demand.reservation.empty() && !demand.flexible &&
        std::none_of(sched_node.reservations.begin(), sched_node.reservations.end(), is_own))
      continue;
    nodes.push_back(id);
  }
  return nodes;
}

void add_room_blockers(Inquiry& inquiry, const Shape& shape, std::span<const NodeId> suitable) {
  const Shape::Component& job = shape.components.front();
  if (inquiry.state.nodes_by_name.empty())
    inquiry.add_blocker(pb::Blocker::NODES, "no node has joined the cluster yet");
  add_outages(inquiry, suitable);
  const std::vector<NodeId> open = add_reservations(inquiry, shape, suitable);
  if (open.empty()) return;
  if (job.demand.wants_gpus() || job.demand.shares_a_gpu()) add_fences(inquiry, open);
  if (job.demand.sharing == Demand::Sharing::kAlone || !add_shortages(inquiry, job, open))
    add_lack_of_nodes(inquiry, job, open);
}

}  // namespace spur::answers
