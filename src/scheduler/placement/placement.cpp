#include "scheduler/placement/placement.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "model/capacity.hpp"
#include "model/limits.hpp"
#include "scheduler/placement/offers.hpp"

namespace spur {
namespace {

// Picks nodes from offers. Those that the job must have are moved to the front, where they stay.
class NodeChoice {
 public:
  NodeChoice(const Demand& demand, const Outlook& outlook, Offers offers)
      : demand_(demand), outlook_(outlook), offers_(std::move(offers)) {}

  std::optional<Offers> choose() && {
    if (offers_.size() < demand_.min_nodes) return std::nullopt;
    sort_rest([](const Offer& a, const Offer& b) { return a.cheaper_than(b); });
    if (!pin_required() || !pin_quotas()) return std::nullopt;
    const std::size_t widest = std::min<std::size_t>(demand_.max_nodes, offers_.size());
    const std::size_t narrowest = std::max<std::size_t>(demand_.min_nodes, pinned_);
    if (narrowest > widest) return std::nullopt;

    // The cheapest nodes will do unless roomier ones would make the job narrower.
    const std::size_t from = demand_.as_many_nodes_as_free ? widest : narrowest;
    keep_if_narrower(from, widest);
    if (!best_ || best_->size() > from) {
      keep_single_node(from);
      sort_rest([](const Offer& a, const Offer& b) {
        return std::tie(b.most.gpus, b.most.tasks) < std::tie(a.most.gpus, a.most.tasks);
      });
      keep_if_narrower(from, widest);
      sort_rest([](const Offer& a, const Offer& b) { return b.most.tasks < a.most.tasks; });
      keep_if_narrower(from, widest);
    }
    return std::move(best_);
  }

 private:
  template <class Less>
  void sort_rest(Less less) {
    std::stable_sort(offers_.begin() + pinned_, offers_.end(), less);
  }

  // Pins the cheapest that pass until `wanted` pinned ones do.
  template <class Test>
  bool pin(std::size_t wanted, Test passes) {
    std::size_t found = std::count_if(offers_.begin(), offers_.begin() + pinned_, passes);
    for (auto offer = offers_.begin() + pinned_; offer != offers_.end() && found < wanted; ++offer) {
      if (!passes(*offer)) continue;
      std::rotate(offers_.begin() + pinned_++, offer, offer + 1);
      ++found;
    }
    return found >= wanted;
  }

  bool pin_required() {
    const std::vector<std::string>& names = demand_.required_nodes;
    return pin(names.size(), [&](const Offer& offer) {
      return std::binary_search(names.begin(), names.end(), outlook_.sched_node(offer.node).name);
    });
  }

  bool pin_quotas() {
    const std::vector<Constraint::Quota>& quotas = demand_.constraint.quotas;
    return std::all_of(quotas.begin(), quotas.end(), [&](const Constraint::Quota& quota) {
      return pin(quota.nodes,
                 [&](const Offer& offer) { return quota.test.holds(outlook_.sched_node(offer.node).features); });
    });
  }

  // The shortest run from the front that is enough.
  void keep_if_narrower(std::size_t from, std::size_t widest) {
    if (best_) widest = best_->size() - 1;
    std::uint64_t tasks = 0;
    std::uint64_t gpus = 0;
    for (std::size_t count = 1; count <= widest; ++count) {
      tasks += offers_[count - 1].most.tasks;
      gpus += offers_[count - 1].most.gpus;
      if (count < from || !demand_.covered_by(tasks, gpus)) continue;
      best_.emplace(offers_.begin(), offers_.begin() + static_cast<std::ptrdiff_t>(count));
      return;
    }
  }

  // The cheapest node that takes the whole job, before the roomiest is considered.
  void keep_single_node(std::size_t from) {
    if (from != 1 || pinned_ != 0) return;
    const auto whole = std::find_if(offers_.begin(), offers_.end(), [&](const Offer& offer) {
      return demand_.covered_by(offer.most.tasks, offer.most.gpus);
    });
    if (whole != offers_.end()) best_ = Offers{*whole};
  }

  const Demand& demand_;
  const Outlook& outlook_;
  Offers offers_;
  std::ptrdiff_t pinned_ = 0;
  std::optional<Offers> best_;
};

// The sets of offers within which the job's nodes must all lie, best first.
std::vector<Offers> groups_of_offers(const Demand& demand, const Outlook& outlook, Offers offers) {
  const auto passing = [&](const Offers& some, const FeatureTest& test) {
    Offers kept;
    std::copy_if(some.begin(), some.end(), std::back_inserter(kept),
                 [&](const Offer& offer) { return test.holds(outlook.sched_node(offer.node).features); });
    return kept;
  };
  std::vector<Offers> groups;
  if (demand.preference) groups.push_back(passing(offers, *demand.preference));
  groups.push_back(std::move(offers));
  if (!demand.constraint.alike.empty()) {
    for (const Offers& group : std::exchange(groups, {})) {
      for (const FeatureTest& test : demand.constraint.alike) groups.push_back(passing(group, test));
    }
  }
  if (demand.contiguous) {
    for (const Offers& group : std::exchange(groups, {})) {
      for (std::size_t i = 0; i < group.size(); ++i) {
        if (i == 0 || group[i].position != group[i - 1].position + 1) groups.emplace_back();
        groups.back().push_back(group[i]);
      }
    }
  }
  return groups;
}

// Every node has one GPU of a total, and the rest come from the nodes with the most free.
std::vector<Part> divide(const Demand& demand, const Offers& chosen) {
  std::vector<Part> parts;
  for (const Offer& offer : chosen) parts.push_back(offer.least);

  std::vector<std::size_t> by_gpus(chosen.size());
  std::iota(by_gpus.begin(), by_gpus.end(), 0);
  std::stable_sort(by_gpus.begin(), by_gpus.end(),
                   [&](std::size_t a, std::size_t b) { return chosen[a].idle_gpus > chosen[b].idle_gpus; });
  std::uint32_t gpus_left = demand.total_gpus - std::min(demand.total_gpus, static_cast<std::uint32_t>(chosen.size()));
  for (const std::size_t i : by_gpus) {
    const std::uint32_t more = std::min(gpus_left, chosen[i].most.gpus - parts[i].gpus);
    parts[i].gpus += more;
    gpus_left -= more;
  }
  if (!demand.tasks) return parts;

  std::vector<std::uint32_t> tasks;
  std::vector<std::uint32_t> limits;
  std::vector<std::uint32_t> fair;  // Tasks go with their GPUs, so that a local rank can pick one.
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    tasks.push_back(parts[i].tasks);
    limits.push_back(chosen[i].most.tasks);
    if (demand.tasks_per_gpu != 0) limits.back() = std::min(limits.back(), parts[i].gpus * demand.tasks_per_gpu);
    const std::uint64_t for_gpus = parts[i].gpus * divide_up(*demand.tasks, std::max(demand.total_gpus, 1U));
    fair.push_back(static_cast<std::uint32_t>(std::min<std::uint64_t>(limits.back(), for_gpus)));
  }
  const std::uint64_t left = deal(*demand.tasks - std::accumulate(tasks.begin(), tasks.end(), 0U), tasks, fair, true);
  deal(left, tasks, limits, demand.even_tasks);
  for (std::size_t i = 0; i < chosen.size(); ++i) parts[i].tasks = tasks[i];
  return parts;
}

// For one of so many nodes of a job that names no memory. It is 0 if no limit applies.
std::uint64_t memory_cap_mb(const Demand& demand, const pb::NodeShare& share, const pb::Hardware& hardware,
                            std::size_t nodes) {
  const MemoryCeiling& ceiling = demand.memory_ceiling;
  if (!ceiling.per_node && !ceiling.per_job && !ceiling.is_shared && demand.most_memory_per_cpu_mb == 0) return 0;
  std::uint64_t cap = has_known_memory(hardware) ? effective_memory_mb(hardware) : limits::kMemoryMb;
  if (ceiling.is_shared) cap = cap * share.cpus_size() / effective_cpus(hardware);
  if (ceiling.per_node) cap = std::min(cap, *ceiling.per_node);
  if (ceiling.per_job) cap = std::min(cap, *ceiling.per_job / nodes);
  if (demand.most_memory_per_cpu_mb != 0) cap = std::min(cap, demand.most_memory_per_cpu_mb * share.cpus_size());
  return std::max<std::uint64_t>(cap, 1);
}

Placement take_nodes(const Demand& demand, const Offers& chosen, const std::vector<Part>& parts, const Outlook& outlook,
                     const Policy& policy) {
  Placement placement;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    const NodeId node = chosen[i].node;
    const std::optional<Offer> own = demand.shares_a_gpu() ? offer_of(demand, node, outlook, policy) : std::nullopt;
    const NodeFit fit(demand, policy, outlook.sched_node(node), outlook.load(node));
    placement.push_back({node, fit.take(parts[i], own ? own->shared_gpu : std::nullopt)});
    pb::NodeShare& share = placement.back().node_alloc.share;
    share.set_memory_cap_mb(memory_cap_mb(demand, share, outlook.sched_node(node).hardware, chosen.size()));
  }
  return placement;
}

// A part that is smaller than a node's offer may yet fail to bind there. Then the choice is made again, without the
// nodes that offer such a part in vain.
std::optional<Placement> place_within(const Demand& demand, Offers group, const Outlook& outlook,
                                      const Policy& policy) {
  const auto binds = [&](const Offer& offer, Part part) {
    return NodeFit(demand, policy, outlook.sched_node(offer.node), outlook.load(offer.node)).binds(part);
  };
  while (std::optional<Offers> chosen = NodeChoice(demand, outlook, group).choose()) {
    std::sort(chosen->begin(), chosen->end(), [](const Offer& a, const Offer& b) { return a.position < b.position; });
    const std::vector<Part> parts = divide(demand, *chosen);
    std::size_t bound = 0;
    while (bound < parts.size() && binds((*chosen)[bound], parts[bound])) ++bound;
    if (bound == parts.size()) return take_nodes(demand, *chosen, parts, outlook, policy);
    const Part part = parts[bound];
    std::erase_if(group, [&](const Offer& offer) {
      const bool offers_it = part.tasks <= offer.most.tasks && part.gpus <= offer.most.gpus;
      return offer.node == (*chosen)[bound].node || (offers_it && !binds(offer, part));
    });
  }
  return std::nullopt;
}

}  // namespace

std::optional<Placement> place(const Demand& demand, const NodeSet& eligible, const Outlook& outlook,
                               const Policy& policy) {
  Offers offers = gather_offers(demand, eligible, outlook, policy);
  if (offers.size() < demand.min_nodes) return std::nullopt;
  for (Offers& group : groups_of_offers(demand, outlook, std::move(offers))) {
    if (std::optional<Placement> placement = place_within(demand, std::move(group), outlook, policy)) return placement;
  }
  return std::nullopt;
}

std::uint64_t deal(std::uint64_t amount, std::span<std::uint32_t> counts, std::span<const std::uint32_t> limits,
                   bool evenly) {
  for (std::uint64_t before = 0; amount != 0 && amount != before;) {
    before = amount;
    for (std::size_t i = 0; i < counts.size(); ++i) {
      const std::uint64_t room = limits[i] - std::min(limits[i], counts[i]);
      const std::uint64_t more = std::min({amount, room, evenly ? 1 : room});
      counts[i] += static_cast<std::uint32_t>(more);
      amount -= more;
    }
  }
  return amount;
}

}  // namespace spur
