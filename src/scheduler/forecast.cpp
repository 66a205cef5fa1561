// The scheduler's answers to questions: why a job waits, until when, and whether another would start now.
#include <algorithm>

#include "scheduler/scheduler.hpp"

namespace spur {
namespace {

constexpr std::size_t kForecastDepth = 100;
constexpr std::size_t kWorkOfAskingLimits = 8;
// A question goes past no more shapes than this that the pass has yet to hold against the limits.
constexpr std::size_t kMostUnjudgedShapes = 4000;

}  // namespace

Reason Scheduler::why_nodes_are_unavailable(const ShapeQueue& shape_queue, Time now) const {
  const Period run = shape_queue.shape().shortest_run(now);
  const auto is_maintenance = [&](const Reservation& reservation) {
    return reservation.maintenance && reservation.period.overlaps(run);
  };
  const auto is_another = [&](const Reservation& reservation) {
    return reservation.name != shape_queue.assoc().reservation && reservation.period.overlaps(run);
  };
  Reason reason = Reason::kReqNodeNotAvail;
  for (const NodeId node : *shape_queue.first_component().eligible) {
    const std::vector<Reservation>& reservations = sched_nodes_[number(node)].reservations;
    if (std::any_of(reservations.begin(), reservations.end(), is_maintenance)) return Reason::kNodesInMaintenance;
    if (std::any_of(reservations.begin(), reservations.end(), is_another)) reason = Reason::kNodesReserved;
  }
  return reason;
}

Reason Scheduler::why_there_is_no_room(const ShapeQueue& shape_queue, Time now) const {
  const TopologyRules& rules = shape_queue.first_component().demand.topology;
  if (!rules.keeps_to_blocks && rules.segment == 0) return Reason::kResources;
  if (std::exchange(shape_queue.known.topology_judged_in, version_) != version_) {
    const Shape shape = shape_queue.shape();
    const AssumedLoads loads(sched_nodes_, AssumedLoads::Basis::kPresent, shape.shortest_run(now));
    shape_queue.known.lacks_topology = !shape.place(loads, policy_) && shape.without_topology().place(loads, policy_);
  }
  if (!shape_queue.known.lacks_topology) return Reason::kResources;
  return rules.segment != 0 ? Reason::kNoTopologyForSegment : Reason::kNoTopology;
}

const std::string* Scheduler::bar_of(const ShapeQueue& shape_queue, Time now) const {
  const std::string* bar = violation_of(shape_queue, now);
  return bar != nullptr ? bar : shape_queue.known.bar_as_placed;
}

// Among the jobs that nothing but a lack of room keeps waiting. It goes no further down the queue than it has to.
bool Scheduler::is_first_in_lane(JobId job, const ShapeQueue& shape_queue, Time now) const {
  FirstInLanes& first = first_in_lanes_;
  if (const std::uint64_t version = version_ + limits_.version(); first.version != version)
    first = {.version = version};
  const Queue::Heads& heads = queue_.heads();
  while (!first.jobs.contains(shape_queue.lane())) {
    const auto head = first.cursor ? heads.upper_bound(*first.cursor) : heads.begin();
    if (head == heads.end()) return true;
    if (has_work() && !is_known_to_be_barred(**head) && ++first.unjudged > kMostUnjudgedShapes) return false;
    first.cursor = (*head)->place;
    ShapeQueue& next = **head;
    if (!first.jobs.contains(next.lane()) && bar_of(next, now) == nullptr && could_run(next, now))
      first.jobs.emplace(next.lane(), next.jobs.begin()->job);
  }
  return first.jobs.at(shape_queue.lane()) == job;
}

std::string_view Scheduler::why_waiting(JobId job, Time now) const {
  // Of a job with several partitions, the reason that is nearest to a start.
  const ShapeQueuesOfJob& shape_queues = queue_.find(job)->shape_queues;
  std::string_view reason;
  for (const ShapeQueueRef& shape_queue : shape_queues) {
    if (!shape_queue->form->holds_for(sched_nodes_)) return reason_name(Reason::kNone);
    if (const std::string* bar = bar_of(*shape_queue, now)) {
      if (reason.empty()) reason = *bar;
    } else if (could_run(*shape_queue, now)) {
      if (is_first_in_lane(job, *shape_queue, now)) return reason_name(why_there_is_no_room(*shape_queue, now));
      reason = reason_name(Reason::kPriority);
    }
  }
  if (!reason.empty()) return reason;
  ShapeQueue& shape_queue = *shape_queues.front();
  if (!shape_queue.known.unavailable) shape_queue.known.unavailable = why_nodes_are_unavailable(shape_queue, now);
  return reason_name(*shape_queue.known.unavailable);
}

const Scheduler::Plan& Scheduler::plan(Time now) const {
  if (plan_ && plan_->version == version_ && now - plan_->made < Seconds{1}) return *plan_;
  plan_.emplace(Plan{.version = version_, .made = now, .timeline = Timeline(sched_nodes_, policy_, now)});
  std::map<Place, const ShapeQueue*> next;
  std::size_t unjudged = 0;
  for (auto head = queue_.heads().begin(); head != queue_.heads().end() && next.size() < kForecastDepth; ++head) {
    if (is_known_to_be_barred(**head)) continue;
    if (has_work() && ++unjudged > kMostUnjudgedShapes) break;
    if ((*head)->form->holds_for(sched_nodes_) && violation_of(**head, now) == nullptr)
      next.emplace((*head)->place, head->get());
  }
  std::size_t work = 0;
  while (!next.empty() && plan_->slots.size() < kForecastDepth && work < kRoundBudget) {
    const Rank rank = next.begin()->first.rank;
    const ShapeQueue& shape_queue = *next.begin()->second;
    next.erase(next.begin());
    if (!plan_->slots.contains(rank.job)) {
      const Shape shape = shape_queue.shape();
      work += kWorkOfBackfillSlot * shape.effort();
      std::optional<Slot> slot = plan_->timeline.earliest(shape);
      if (!slot) continue;
      plan_->timeline.reserve(*slot);
      plan_->slots.emplace(rank.job, std::move(*slot));
    }
    if (const auto after = shape_queue.jobs.upper_bound(rank); after != shape_queue.jobs.end())
      next.emplace(queue_.place_of(shape_queue, *after), &shape_queue);
  }
  return *plan_;
}

const Slot* Scheduler::forecast(JobId job, Time now) const {
  const auto& slots = plan(now).slots;
  const auto slot = slots.find(job);
  return slot == slots.end() ? nullptr : &slot->second;
}

std::optional<Slot> Scheduler::forecast(const Shape& shape, Time now) const {
  return plan(now).timeline.earliest(shape);
}

Scheduler::Pass& Scheduler::pass_up_to(std::optional<JobId> job, Time now) const {
  const std::tuple basis{version_ + limits_.version(), now, job};
  if (trial_ && trial_->basis == basis) return trial_->pass;
  Pass& pass = trial_.emplace(Trial{.basis = basis}).pass;
  const Queue::Entry* entry = job ? queue_.find(*job) : nullptr;
  const std::optional<Place> own =
      entry != nullptr ? std::optional(queue_.place_of(*entry->shape_queues.front(), entry->rank)) : std::nullopt;
  for (const ShapeQueueRef& shape_queue : queue_.heads()) {
    if ((own && shape_queue->place >= *own) || ++pass.work >= kRoundBudget) break;
    if (has_all_its_slots(shape_queue->lane(), pass)) continue;
    pass.work += limits_.in_use() ? kWorkOfAskingLimits : 0;
    if (shape_queue->jobs.begin()->job != job && violation_of(*shape_queue, now) == nullptr &&
        shape_queue->known.bar_as_placed == nullptr)
      note_blocked(shape_queue, pass, now);
  }
  return pass;
}

std::optional<Slot> Scheduler::would_start_now(const ShapeQueue& like, Time now,
                                               std::optional<JobId> in_place_of) const {
  // A trial must leave no verdict on the real one.
  const ShapeQueue shape_queue{like.form, like.owner, like.time_limit_minutes, like.min_time_minutes};
  Pass& pass = pass_up_to(in_place_of, now);
  if (violation_of(shape_queue, now) != nullptr || (!policy_.backfill && pass.blocked_in.contains(shape_queue.lane())))
    return std::nullopt;
  return find_permitted_slot(shape_queue, pass, now);
}

}  // namespace spur
