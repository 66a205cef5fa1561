// A pass down the queue, which is where the scheduler's decisions are made.
#include <algorithm>

#include "scheduler/scheduler.hpp"

namespace spur {
namespace {

constexpr std::size_t kWorkOfStart = 100;  // For the records and messages that it causes.
constexpr std::size_t kWorkOfSifting = 100;
constexpr std::size_t kWorkOfLimits = 80;
constexpr std::size_t kQueuesWalked = 32;

// The same job, steered away from what made its placement pass a limit. Nothing if that cannot help.
std::optional<Shape> steered_clear(const Shape& shape, const Allocation& allocation, const LimitViolation& violation,
                                   const SchedNodes& sched_nodes) {
  const auto stretches = [](const Shape::Component& component) { return component.demand.as_many_nodes_as_free; };
  if (std::any_of(shape.components.begin(), shape.components.end(), stretches)) {
    Shape least = shape;
    for (Shape::Component& component : least.components) component.demand.as_many_nodes_as_free = false;
    return least;
  }
  if (violation.tres.find(':') == std::string::npos) return std::nullopt;
  // It has named no type of GPU, and got one of which its owner has enough.
  const auto has_the_type = [&](NodeId node) {
    TresCounts kinds;
    for (const pb::Gpu& gpu : sched_nodes[number(node)].hardware.gpus()) {
      add_gres(kinds, kGpu, gpu.type(), 1);
      add_gres(kinds, kShard, gpu.type(), 1);
    }
    return kinds.contains(violation.tres);
  };
  const Placement& placement = allocation.front();
  if (std::none_of(placement.begin(), placement.end(),
                   [&](const Placed& placed) { return has_the_type(placed.node); })) {
    return std::nullopt;
  }
  return shape.narrowed([&](NodeId node) { return !has_the_type(node); });
}

}  // namespace

void Scheduler::end_pass() {
  changed_ |= pass_.has_value();
  pass_.reset();
  limits_.drop_promises();
}

std::optional<Scheduler::Decision> Scheduler::decide(Time now) {
  SPUR_ASSERT(queue_.is_settled());
  if (!pass_) {
    if (!has_work()) return std::nullopt;
    changed_ = false;
    limits_seen_ = limits_.version();
    pass_.emplace(Pass{});
    for (const ShapeQueueRef& shape_queue : std::exchange(barred_as_placed_, {}))
      shape_queue->known.bar_as_placed = nullptr;
  }
  Pass& pass = *pass_;
  pass.vacancies.clear();
  if (!limits_.has_promises()) {
    for (const Promise& promise : pass.promises) limits_.promise(promise.charges);
  }
  if (pass.unfinished && pass.work < kRoundBudget) {
    const UnfinishedQueue unfinished = *std::exchange(pass.unfinished, std::nullopt);
    if (std::optional<Decision> decision = preempt_for(unfinished.shape_queue, pass, now, unfinished.served))
      return decision;
  }
  auto head = next_head(pass, now);
  for (; head != queue_.heads().end() && pass.work < kRoundBudget; head = next_head(pass, now)) {
    std::optional<Decision> decision = consider(*head, pass, now);
    effort_.made_backfill_slots |= pass.timeline.has_value();
    if ((*head)->known.bar_as_placed != nullptr) barred_as_placed_.push_back(*head);
    if (!decision || !decision->start) pass.cursor = (*head)->place;
    if (decision) return decision;
  }
  limits_.drop_promises();
  if (head == queue_.heads().end() && !pass.unfinished) {
    last_promises_ = std::move(pass.promises);
    pass_.reset();
  } else {
    // The next round goes on from here, so the tail is always reached. By then the backfill slots will be out of date.
    pass.timeline.reset();
    pass.reserved = 0;
    pass.work = 0;
  }
  return std::nullopt;
}

// Passes over shape queues that can neither start nor get a backfill slot. Where many fit, the next is near and is
// soonest found by walking.
Queue::Heads::const_iterator Scheduler::next_head(Pass& pass, Time now) const {
  const Queue::Heads& heads = queue_.heads();
  auto head = pass.cursor ? heads.upper_bound(*pass.cursor) : heads.begin();
  if (heads.size() <= kQueuesWalked) return head;
  for (std::size_t walked = 0; head != heads.end() && walked < kQueuesWalked; ++walked, ++head) {
    const Vacancies* vacancies = vacancies_for(*(*head)->backfill_group, pass, now);
    if (vacancies == nullptr || vacancies->may_hold((*head)->extent)) return head;
  }
  if (head == heads.end()) return head;
  pass.work += kWorkOfSifting;
  const std::optional<Place> next = queue_.fit_index().first_from(
      (*head)->place, [&](const BackfillGroup& backfill_group) { return vacancies_for(backfill_group, pass, now); });
  return next ? heads.find(*next) : heads.end();
}

// Null if there is something to do even for those that do not fit.
const Vacancies* Scheduler::vacancies_for(const BackfillGroup& backfill_group, Pass& pass, Time now) const {
  static const Vacancies kNone;
  const auto blocked = pass.blocked_in.find(backfill_group.lane);
  if (blocked == pass.blocked_in.end()) return nullptr;
  if (!policy_.backfill) return &kNone;
  return blocked->second < policy_.backfill_depth ? nullptr : &present_vacancies(backfill_group, pass, now);
}

const Vacancies& Scheduler::present_vacancies(const BackfillGroup& backfill_group, Pass& pass, Time now) const {
  const auto [known, is_new] = pass.vacancies.try_emplace(backfill_group);
  if (!is_new) return known->second;
  const Timeline::GivesWay gives_way = [&](const Preemptee& preemptee) {
    return preempt_order_.may_preempt(*backfill_group.preemptor, preemptee, now);
  };
  return known->second = pass.timeline ? pass.timeline->vacancies(backfill_group, gives_way)
                                       : Timeline(sched_nodes_, policy_, now).vacancies(backfill_group, gives_way);
}

// A job that a limit bars holds nobody up: it gets no backfill slot.
std::optional<Scheduler::Decision> Scheduler::consider(const ShapeQueueRef& shape_queue, Pass& pass, Time now) {
  pass.work += limits_.in_use() ? kWorkOfLimits : 1;
  ++effort_.shapes_looked_at;
  shape_queue->known.bar_as_placed = nullptr;
  if (violation_of(*shape_queue, now) != nullptr) return std::nullopt;
  if (!policy_.backfill && pass.blocked_in.contains(shape_queue->lane())) return std::nullopt;
  if (std::optional<Slot> slot = find_permitted_slot(*shape_queue, pass, now)) {
    pass.work += kWorkOfStart;
    return Decision{.job = shape_queue->jobs.begin()->job, .start = start_of(*shape_queue, pass, std::move(*slot))};
  }
  if (shape_queue->known.bar_as_placed != nullptr) return std::nullopt;
  if (preempt_order_.can_preempt_any(shape_queue->preemptor())) return preempt_for(shape_queue, pass, now);
  note_blocked(shape_queue, pass, now);
  return std::nullopt;
}

const std::string* Scheduler::word_for(std::optional<LimitViolation> violation) const {
  return violation ? &*limit_words_.insert(std::move(violation->reason)).first : nullptr;
}

// A bar stands until the version of the limits rises. A clearance holds only until another job starts.
const std::string* Scheduler::violation_of(const ShapeQueue& shape_queue, Time now) const {
  if (!limits_.in_use()) return nullptr;
  ShapeQueue::Verdicts& known = shape_queue.known;
  if (known.barred_in != limits_.version() && known.cleared_in != version_) {
    known.bar = word_for(limits_.bars_start(shape_queue.shape().charges(now)));
    // A promise is only for the pass in which it is made.
    known.barred_in = known.bar != nullptr && !limits_.has_promises() ? limits_.version() : 0;
    known.cleared_in = known.bar != nullptr ? 0 : version_;
  }
  return known.bar;
}

// This work is not counted, or a round could be spent on it alone, and the next would begin by doing it again.
Timeline& Scheduler::timeline_of(Pass& pass, Time now) const {
  if (!pass.timeline) {
    pass.timeline.emplace(sched_nodes_, policy_, now);
    for (const Promise& promise : pass.promises) pass.timeline->reserve(promise.slot);
  }
  for (; pass.reserved < pass.blocked.size(); ++pass.reserved) {
    const ShapeQueue& blocked = *pass.blocked[pass.reserved];
    if (!blocked.competes()) continue;
    pass.vacancies.clear();
    if (const auto slot = pass.timeline->earliest(blocked.shape())) pass.timeline->reserve(*slot);
  }
  return *pass.timeline;
}

std::optional<Slot> Scheduler::find_slot(const Shape& shape, Pass& pass, Time now, bool& has_room) const {
  pass.work += shape.effort();
  std::optional<Allocation> allocation =
      shape.place(AssumedLoads(sched_nodes_, AssumedLoads::Basis::kPresent, shape.shortest_run(now)), policy_);
  has_room = allocation.has_value();
  if (!has_room) return std::nullopt;
  const bool may_be_cut = shape.min_time.has_value();
  const bool is_unopposed = pass.blocked.empty() && pass.promises.empty() && !pass.timeline;
  if (is_unopposed && !may_be_cut) return Slot{now, std::move(*allocation), shape.time_limit};
  return timeline_of(pass, now).start_now(shape);
}

std::optional<Slot> Scheduler::find_permitted_slot(const ShapeQueue& shape_queue, Pass& pass, Time now) const {
  if (shape_queue.known.no_room_in == room_version_) return std::nullopt;
  bool has_room = false;
  Shape shape = shape_queue.shape();
  std::optional<Slot> slot = find_slot(shape, pass, now, has_room);
  if (!has_room) shape_queue.known.no_room_in = room_version_;
  while (slot && limits_.in_use()) {
    const std::optional<LimitViolation> violation = limits_.bars_start(shape.charges(*slot));
    shape_queue.known.bar_as_placed = word_for(violation);
    if (!violation) break;
    std::optional<Shape> steered = steered_clear(shape, slot->allocation, *violation, sched_nodes_);
    if (!steered) return std::nullopt;
    shape = std::move(*steered);
    slot = find_slot(shape, pass, now, has_room);
  }
  return slot;
}

Scheduler::Start Scheduler::start_of(const ShapeQueue& shape_queue, const Pass& pass, Slot slot) const {
  Start start{.slot = std::move(slot), .backfilled = pass.blocked_in.contains(shape_queue.lane())};
  for (const Shape::Component& component : shape_queue.form->shape.components)
    start.partitions.push_back(component.partition);
  start.reservation = shape_queue.assoc().reservation;
  return start;
}

std::optional<Scheduler::Decision> Scheduler::preempt_for(const ShapeQueueRef& shape_queue, Pass& pass, Time now,
                                                          std::uint64_t served) {
  if (!shape_queue->competes()) return std::nullopt;
  if (!present_vacancies(*shape_queue->backfill_group, pass, now).may_hold(shape_queue->extent)) {
    note_blocked(shape_queue, pass, now);
    return std::nullopt;
  }
  if (shape_queue->known.no_victims_in != allocs_version_) {
    pass.work += shape_queue->form->shape.breadth();
    if (!could_evict(shape_queue->shape(), preempt_order_, Timeline(sched_nodes_, policy_, now)))
      shape_queue->known.no_victims_in = allocs_version_;
  }
  Decision decision{.job = shape_queue->jobs.begin()->job};
  if (shape_queue->known.no_victims_in == allocs_version_ || !choose_victims(shape_queue, pass, now, served, decision))
    note_blocked(shape_queue, pass, now);
  if (decision.victims.empty() && !decision.start) return std::nullopt;
  return decision;
}

// Room is made for as many of the shape queue's jobs as it can be, since each would otherwise wait out a grace of its
// own. What they are to get is promised to them anew in every pass until they start, or their victims would take it
// back. The first `served` have had their promise in an earlier round. Returns false if one is left waiting for room.
bool Scheduler::choose_victims(const ShapeQueueRef& shape_queue, Pass& pass, Time now, std::uint64_t served,
                               Decision& decision) {
  Timeline& timeline = timeline_of(pass, now);
  const Shape shape = shape_queue->shape();
  EvictionSeries evictions(shape, preempt_order_, timeline);
  const std::uint64_t served_before = served;
  std::uint64_t waiting = 0;
  for (const Rank& rank : shape_queue->jobs) {
    for (waiting += queue_.find(rank.job)->tasks; served < waiting; ++served) {
      if (served != served_before && pass.work >= kRoundBudget) {
        pass.unfinished = {shape_queue, served};
        return true;
      }
      std::optional<Eviction> eviction = evictions.next(decision.victims);
      pass.work += kWorkOfBackfillSlot * evictions.take_nodes_looked_at();
      if (!eviction || (eviction->at_once && served != 0)) return false;
      std::vector<TresCharge> charges = shape.charges(eviction->slot);
      if (std::optional<LimitViolation> violation = limits_.bars_start(charges)) {
        if (served == 0) shape_queue->known.bar_as_placed = word_for(std::move(violation));
        return true;
      }
      decision.victims.merge(eviction->victims);
      if (eviction->at_once) {
        decision.start = start_of(*shape_queue, pass, std::move(eviction->slot));
        return true;
      }
      timeline.reserve(eviction->slot);
      limits_.promise(charges);
      pass.promises.push_back({std::move(eviction->slot), std::move(charges)});
    }
  }
  return true;
}

Load Scheduler::load_of(const std::vector<Promise>& promises, NodeId node) {
  Load load;
  for (const Promise& promise : promises) {
    for (const Placement& placement : promise.slot.allocation) {
      for (const Placed& placed : placement) {
        if (placed.node == node) load.add(placed.node_alloc);
      }
    }
  }
  return load;
}

Load Scheduler::promised_on(NodeId node) const { return load_of(pass_ ? pass_->promises : last_promises_, node); }

Load Scheduler::recently_promised_on(NodeId node) const {
  Load load = load_of(last_promises_, node);
  if (pass_) load.raise_to(promised_on(node));
  return load;
}

bool Scheduler::has_all_its_slots(const std::string& lane, const Pass& pass) const {
  const auto count = pass.blocked_in.find(lane);
  return count != pass.blocked_in.end() && count->second >= policy_.backfill_depth;
}

void Scheduler::note_blocked(const ShapeQueueRef& shape_queue, Pass& pass, Time now) const {
  if (has_all_its_slots(shape_queue->lane(), pass)) return;
  if (shape_queue->assoc().has(pb::Qos::NO_RESERVE) || !could_run(*shape_queue, now)) return;
  ++pass.blocked_in[shape_queue->lane()];
  pass.blocked.push_back(shape_queue);
}

// Whether the nodes that are in service, and not reserved, would be enough.
bool Scheduler::could_run(const ShapeQueue& shape_queue, Time now) const {
  if (!shape_queue.form->holds_for(sched_nodes_)) return false;
  // Reservations come nearer, so with them a verdict holds only for the present minute.
  const std::uint64_t version = service_version_ + (has_reservations_ ? to_epoch(now) / 60 : 0);
  if (std::exchange(shape_queue.known.judged_in, version) != version) {
    const Shape shape = shape_queue.shape();
    shape_queue.known.unavailable = {};
    shape_queue.known.could_run =
        shape.place(AssumedLoads(sched_nodes_, AssumedLoads::Basis::kIdle, shape.shortest_run(now)), policy_)
            .has_value();
  }
  return shape_queue.known.could_run;
}

}  // namespace spur
