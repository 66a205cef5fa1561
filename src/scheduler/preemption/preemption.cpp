#include "scheduler/preemption/preemption.hpp"

#include <algorithm>
#include <numeric>

#include "model/job_state.hpp"
#include "scheduler/placement/node_fit.hpp"
#include "scheduler/topology/topology_placement.hpp"

namespace spur {
namespace {

// The sets of one node's jobs that are tried. The first is the greedy choice, and 8 jobs have no more than this.
constexpr int kMostSetsPerNode = 256;

struct Victim {
  JobId job{};
  double loss = 0;
  bool yields_at_once = false;
};

using Victims = std::vector<Victim>;

double total_loss(const Victims& candidates) {
  return std::accumulate(candidates.begin(), candidates.end(), 0.0,
                         [](double sum, const Victim& candidate) { return sum + candidate.loss; });
}

// Those that lose the most come first, and of equals the one that started first.
void sort_by_loss(Victims& candidates) {
  std::sort(candidates.begin(), candidates.end(),
            [](const Victim& a, const Victim& b) { return std::tie(b.loss, a.job) < std::tie(a.loss, b.job); });
  const auto same = [](const Victim& a, const Victim& b) { return a.job == b.job; };
  candidates.erase(std::unique(candidates.begin(), candidates.end(), same), candidates.end());
}

// A job that has only just started loses a second, so that fewer and smaller victims are preferred even then.
double loss_of(const Preemptee& preemptee, Time now) {
  if (preemptee.displaced) return 0;
  const bool keeps_its_work = only_pauses(preemptee.mode);
  const Seconds done = keeps_its_work ? Seconds{0} : std::chrono::floor<Seconds>(now - preemptee.started);
  return preemptee.rate * static_cast<double>(std::max(done, Seconds{0}).count() + 1);
}

class Planner {
 public:
  Planner(Shape shape, const PreemptOrder& order, const Timeline& timeline, const std::set<JobId>& doomed)
      : shape_(std::move(shape)), timeline_(timeline), doomed_(doomed) {
    for (Shape::Component& component : shape_.components) {
      component.demand.as_many_nodes_as_free = false;
      for (const NodeId node : *component.eligible) find_candidates(node, order);
    }
  }

  bool possible() const { return slot_without(shape_, everyone()).has_value(); }

  std::optional<Eviction> plan() {
    if (auto slot = slot_without(shape_, {})) return Eviction{.slot = std::move(*slot)};
    const std::optional<Slot> best_case = slot_without(shape_, everyone());
    if (!best_case) return std::nullopt;
    // The victims are chosen so that the job spans no more leaves than it would if they all went.
    if (TopologyRules& rules = shape_.components.front().demand.topology; rules.map && rules.segment == 0)
      rules.most_leaves = leaves_spanned(*rules.map, best_case->allocation.front());
    const Victims all = everyone();
    std::vector<Victims> each_job;
    std::transform(all.rbegin(), all.rend(), std::back_inserter(each_job),
                   [](const Victim& one) { return Victims{one}; });
    std::optional<Victims> best = fewest_of(each_job);
    const std::optional<Victims> by_node = fewest_of(cheapest_on_each_node());
    if (by_node && (!best || total_loss(*by_node) < total_loss(*best))) best = by_node;
    if (!best) return std::nullopt;
    std::optional<Slot> freed = slot_without(shape_, *best);
    if (!freed) return std::nullopt;
    Eviction eviction{.slot = std::move(*freed), .loss = total_loss(*best)};
    for (const Victim& victim : *best) eviction.victims.insert(victim.job);
    const auto only_stops = [](const Victim& victim) { return victim.yields_at_once; };
    if (std::all_of(best->begin(), best->end(), only_stops)) {
      if (auto slot = timeline_.start_without(shape_, {.victims = eviction.victims})) {
        eviction.slot = std::move(*slot);
        eviction.at_once = true;
      }
    }
    return eviction;
  }

 private:
  Victims everyone() const {
    Victims all;
    for (const auto& [node, candidates] : candidates_) all.insert(all.end(), candidates.begin(), candidates.end());
    sort_by_loss(all);
    return all;
  }

  void find_candidates(NodeId node, const PreemptOrder& order) {
    const Preemptor preemptor = shape_.preemptor();
    Victims found;
    for (const auto& [job, alloc] : timeline_.sched_node(node).allocs) {
      if (alloc.preemptee && !doomed_.contains(job) &&
          order.may_preempt(preemptor, *alloc.preemptee, timeline_.now())) {
        found.push_back({job, loss_of(*alloc.preemptee, timeline_.now()),
                         alloc.preemptee->mode == pb::PREEMPT_SUSPEND || alloc.preemptee->parks});
      }
    }
    sort_by_loss(found);
    if (!found.empty()) candidates_[node] = std::move(found);
  }

  LeavingJobs leaving_with(const Victims& victims) const {
    LeavingJobs leaving{.leavers = true, .doomed = &doomed_};
    for (const Victim& victim : victims) leaving.victims.insert(victim.job);
    return leaving;
  }

  std::optional<Slot> slot_without(const Shape& shape, const Victims& victims) const {
    return timeline_.start_without(shape, leaving_with(victims));
  }

  // Whether the node could take an even part of the job's first component.
  bool has_room(NodeId node, const Victims& victims) const {
    const Demand& demand = shape_.components.front().demand;
    const Load load = timeline_.peak_without(node, shape_, leaving_with(victims));
    const NodeFit fit(demand, timeline_.policy(), timeline_.sched_node(node), load);
    const std::optional<Part> most = fit.most();
    const Part even{.tasks = static_cast<std::uint32_t>(divide_up(demand.tasks.value_or(0), demand.min_nodes)),
                    .gpus = static_cast<std::uint32_t>(divide_up(demand.total_gpus, demand.min_nodes))};
    return most && most->tasks >= even.tasks && most->gpus >= even.gpus &&
           fit.binds({std::max(even.tasks, fit.least().tasks), even.gpus});
  }

  // `victims` make room. Each from `first` on is spared in turn, if the others then still do.
  void spare_on_node(NodeId node, const Victims& victims, std::size_t first, Victims& best, int& tries) const {
    if (total_loss(victims) < total_loss(best)) best = victims;
    double certain = total_loss({victims.begin(), victims.begin() + static_cast<std::ptrdiff_t>(first)});
    for (std::size_t i = first; i < victims.size() && certain < total_loss(best) && tries-- > 0;
         certain += victims[i++].loss) {
      Victims fewer = victims;
      fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
      if (has_room(node, fewer)) spare_on_node(node, fewer, i, best, tries);
    }
  }

  std::vector<Victims> cheapest_on_each_node() const {
    std::vector<Victims> sets;
    for (const auto& [node, candidates] : candidates_) {
      if (!has_room(node, candidates)) continue;
      int tries = kMostSetsPerNode + static_cast<int>(candidates.size());
      spare_on_node(node, candidates, 0, sets.emplace_back(candidates), tries);
    }
    std::stable_sort(sets.begin(), sets.end(),
                     [](const Victims& a, const Victims& b) { return total_loss(a) < total_loss(b); });
    return sets;
  }

  // The shortest run of these sets that makes room, less every job in it that can be spared.
  std::optional<Victims> fewest_of(const std::vector<Victims>& sets) const {
    const auto first = [&](std::size_t count) {
      Victims victims;
      for (std::size_t i = 0; i < count; ++i) victims.insert(victims.end(), sets[i].begin(), sets[i].end());
      sort_by_loss(victims);
      return victims;
    };
    const auto too_few = [&](std::uint32_t count) { return !slot_without(shape_, first(count)); };
    const std::uint32_t enough = largest_passing(0, static_cast<std::uint32_t>(sets.size()), too_few) + 1;
    if (enough > sets.size()) return std::nullopt;
    const Victims victims = first(enough);
    const std::optional<Slot> slot = slot_without(shape_, victims);
    return slot ? std::optional(without_spares(victims, *slot)) : std::nullopt;
  }

  Victims without_spares(Victims victims, const Slot& slot) const {
    std::set<NodeId> nodes;
    std::set<JobId> in_the_way;
    for (const Placement& placement : slot.allocation) {
      for (const Placed& placed : placement) {
        nodes.insert(placed.node);
        for (const auto& [job, alloc] : timeline_.sched_node(placed.node).allocs) in_the_way.insert(job);
      }
    }
    std::erase_if(victims, [&](const Victim& victim) { return !in_the_way.contains(victim.job); });
    const Shape pinned = shape_.narrowed([&](NodeId node) { return nodes.contains(node); });
    for (std::size_t i = 0; i < victims.size();) {
      Victims fewer = victims;
      fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
      if (slot_without(pinned, fewer)) {
        victims = std::move(fewer);
      } else {
        ++i;
      }
    }
    return victims;
  }

  Shape shape_;
  const Timeline& timeline_;
  const std::set<JobId>& doomed_;
  std::map<NodeId, Victims> candidates_;
};

bool takes_one_node(const Shape& shape) {
  const Demand& demand = shape.components.front().demand;
  const bool may_spread = demand.max_nodes > 1 && (demand.tasks.value_or(1) > 1 || demand.total_gpus > 1);
  return shape.components.size() == 1 && demand.min_nodes == 1 && !may_spread && !demand.preference;
}

}  // namespace

void PreemptOrder::survey(std::span<const Partition> partitions) {
  lowest_tier_ = std::numeric_limits<std::uint32_t>::max();
  for (const Partition& partition : partitions) lowest_tier_ = std::min(lowest_tier_, partition.record.priority_tier());
  depths_.clear();
  if (by_ != PreemptionRules::By::kQos) return;
  for (const auto& [name, qos] : assoc_table_.all_qos()) find_depth(name);
}

std::uint32_t PreemptOrder::find_depth(const std::string& qos) {
  const auto [entry, is_new] = depths_.try_emplace(qos, 0);
  if (const pb::Qos* record = assoc_table_.qos(qos); is_new && record != nullptr) {
    for (const std::string& victim : record->preempts())
      entry->second = std::max(entry->second, find_depth(victim) + 1);
  }
  return entry->second;
}

std::uint32_t PreemptOrder::depth(const std::string& qos) const {
  const auto entry = depths_.find(qos);
  return entry == depths_.end() ? 0 : entry->second;
}

bool PreemptOrder::can_preempt_any(const Preemptor& preemptor) const {
  return by_ == PreemptionRules::By::kPartitionTier ? preemptor.tier > lowest_tier_ : depth(preemptor.qos) != 0;
}

bool PreemptOrder::may_preempt(const Preemptor& preemptor, const Preemptee& preemptee, Time now) const {
  if (preemptee.mode == pb::PREEMPT_OFF || preemptee.leaving || now < preemptee.exempt_until) return false;
  if (by_ == PreemptionRules::By::kPartitionTier) return preemptor.tier > preemptee.tier;
  const pb::Qos* qos = assoc_table_.qos(preemptor.qos);
  return qos != nullptr &&
         std::find(qos->preempts().begin(), qos->preempts().end(), preemptee.qos) != qos->preempts().end();
}

bool could_evict(const Shape& shape, const PreemptOrder& order, const Timeline& timeline) {
  return Planner(shape, order, timeline, {}).possible();
}

std::optional<Eviction> EvictionSeries::next(const std::set<JobId>& doomed) {
  if (plans_made_++ == 0 || !takes_one_node(shape_)) {
    nodes_looked_at_ += takes_one_node(shape_) ? 1 : shape_.breadth();
    return Planner(shape_, order_, timeline_, doomed).plan();
  }
  if (last_taken_) {
    plan_on(*last_taken_, doomed);
  } else {
    // This is not counted as work, or on a large cluster a round would be spent before it had served a second job.
    for (const NodeId node : *shape_.components.front().eligible) plan_on(node, doomed);
  }
  // A victim that spans nodes leaves room on the others too, which their plans do not know of.
  while (!plans_by_node_.empty()) {
    ++nodes_looked_at_;
    Eviction best = std::move(plans_by_node_.extract(plans_by_node_.begin()).mapped());
    last_taken_ = best.slot.allocation.front().front().node;
    const auto is_doomed = [&](JobId job) { return doomed.contains(job); };
    if (std::none_of(best.victims.begin(), best.victims.end(), is_doomed)) return best;
    plan_on(*last_taken_, doomed);
  }
  return std::nullopt;
}

void EvictionSeries::plan_on(NodeId node, const std::set<JobId>& doomed) {
  if (!timeline_.sched_node(node).in_service) return;
  Shape there = shape_;
  there.components.front().eligible = std::make_shared<NodeSet>(std::vector{node});
  if (std::optional<Eviction> plan = Planner(std::move(there), order_, timeline_, doomed).plan())
    plans_by_node_.emplace(std::pair(plan->loss, timeline_.sched_node(node).order), std::move(*plan));
}

}  // namespace spur
