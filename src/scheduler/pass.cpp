// The second part of scheduler.hpp: a pass down the queue.
#include <algorithm>

#include "scheduler/scheduler.hpp"

namespace spur {
namespace {

constexpr std::size_t kWorkOfStart = 100;  // For the records and messages that it causes.
constexpr std::size_t kWorkOfSifting = 100;
constexpr std::size_t kLinesWalked = 32;

// The same job, steered away from what made its placement pass a limit. Nothing if that cannot help.
std::optional<Shape> steered_clear(const Shape& shape, const Allocation& allocation, const Breach& breach,
                                   const Machines& machines) {
  const auto stretches = [](const Shape::Component& component) { return component.demand.as_many_nodes_as_free; };
  if (std::any_of(shape.components.begin(), shape.components.end(), stretches)) {
    Shape least = shape;
    for (Shape::Component& component : least.components) component.demand.as_many_nodes_as_free = false;
    return least;
  }
  if (breach.tres.find(':') == std::string::npos) return std::nullopt;
  // It has named no type of GPU, and got one of which its owner has enough.
  const auto has_the_type = [&](NodeId node) {
    TresCounts kinds;
    for (const pb::Gpu& gpu : machines[number(node)].hardware.gpus()) {
      add_gres(kinds, kGpu, gpu.type(), 1);
      add_gres(kinds, kShard, gpu.type(), 1);
    }
    return kinds.contains(breach.tres);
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
  gate_.drop_promises();
}

std::optional<Scheduler::Decision> Scheduler::decide(Time now) {
  if (!pass_) {
    if (!has_work()) return std::nullopt;
    changed_ = false;
    gate_seen_ = gate_.version();
    pass_.emplace(Pass{});
    for (const LineRef& line : std::exchange(barred_as_placed_, {})) line->breach_as_placed.reset();
  }
  Pass& pass = *pass_;
  pass.vacancies.clear();
  if (!gate_.has_promises()) {
    for (const Promise& promise : pass.promises) gate_.promise(promise.claims);
  }
  if (pass.unfinished && pass.work < kRoundBudget) {
    const UnfinishedLine unfinished = *std::exchange(pass.unfinished, std::nullopt);
    if (std::optional<Decision> decision = make_way(unfinished.line, pass, now, unfinished.served)) return decision;
  }
  auto head = next_head(pass, now);
  for (; head != queue_.heads().end() && pass.work < kRoundBudget; head = next_head(pass, now)) {
    std::optional<Decision> decision = consider(head->second, pass, now);
    if (head->second->breach_as_placed) barred_as_placed_.push_back(head->second);
    if (!decision || !decision->start) pass.cursor = head->first;
    if (decision) return decision;
  }
  gate_.drop_promises();
  if (head == queue_.heads().end() && !pass.unfinished) {
    pass_.reset();
  } else {
    // The next round goes on from here, so the tail is always reached. By then the reservations will be out of date.
    pass.timeline.reset();
    pass.reserved = 0;
    pass.work = 0;
  }
  return std::nullopt;
}

// Passes over lines that can neither start nor get a reservation. Where many fit, the next is near and is soonest found
// by walking.
Queue::Heads::const_iterator Scheduler::next_head(Pass& pass, Time now) const {
  const Queue::Heads& heads = queue_.heads();
  auto head = pass.cursor ? heads.upper_bound(*pass.cursor) : heads.begin();
  if (heads.size() <= kLinesWalked) return head;
  for (std::size_t walked = 0; head != heads.end() && walked < kLinesWalked; ++walked, ++head) {
    const Vacancies* vacancies = vacancies_for(head->second->rivals, pass, now);
    if (vacancies == nullptr || vacancies->may_hold(head->second->extent)) return head;
  }
  if (head == heads.end()) return head;
  pass.work += kWorkOfSifting;
  const std::optional<Place> next =
      queue_.sieve().first_from(head->first, [&](const Rivals& rivals) { return vacancies_for(rivals, pass, now); });
  return next ? heads.find(*next) : heads.end();
}

// Null if there is something to do even for those that do not fit.
const Vacancies* Scheduler::vacancies_for(const Rivals& rivals, Pass& pass, Time now) const {
  const auto blocked = pass.blocked_in.find(rivals.lane);
  if (blocked == pass.blocked_in.end()) return nullptr;
  if (policy_.backfill && (rivals.preempt || blocked->second < policy_.reservation_depth)) return nullptr;
  const auto [known, is_new] = pass.vacancies.try_emplace(rivals);
  if (is_new && policy_.backfill)
    known->second =
        pass.timeline ? pass.timeline->vacancies(rivals) : Timeline(machines_, policy_, now).vacancies(rivals);
  return &known->second;
}

// A job that a limit bars holds nobody up: it gets no reservation.
std::optional<Scheduler::Decision> Scheduler::consider(const LineRef& line, Pass& pass, Time now) {
  ++pass.work;
  ++effort_.shapes_looked_at;
  line->breach_as_placed.reset();
  if (breach_of(*line, now) != nullptr) return std::nullopt;
  if (!policy_.backfill && pass.blocked_in.contains(line->lane)) return std::nullopt;
  if (std::optional<Slot> slot = find_permitted_slot(*line, pass, now)) {
    pass.work += kWorkOfStart;
    return Decision{.job = line->jobs.begin()->job, .start = start_of(*line, pass, std::move(*slot))};
  }
  if (line->breach_as_placed) return std::nullopt;
  if (pecking_order_.can_preempt_any(line->shape)) return make_way(line, pass, now);
  note_blocked(line, pass, now);
  return std::nullopt;
}

// A bar stands until the gate's version rises. A clearance holds only until another job starts.
const Breach* Scheduler::breach_of(Line& line, Time now) {
  if (!gate_.in_use()) return nullptr;
  if (line.barred_in != gate_.version() && line.cleared_in != version_) {
    line.breach = gate_.bars_start(line.shape.claims(now));
    // A promise is only for the pass in which it is made.
    line.barred_in = line.breach && !gate_.has_promises() ? gate_.version() : 0;
    line.cleared_in = line.breach ? 0 : version_;
  }
  return line.breach ? &*line.breach : nullptr;
}

// This work is not counted, or a round could be spent on it alone, and the next would begin by doing it again.
Timeline& Scheduler::timeline_of(Pass& pass, Time now) {
  effort_.made_reservations = true;
  if (!pass.timeline) {
    pass.timeline.emplace(machines_, policy_, now);
    for (const Promise& promise : pass.promises) pass.timeline->reserve(promise.slot);
  }
  for (; pass.reserved < pass.blocked.size(); ++pass.reserved) {
    const Line& blocked = *pass.blocked[pass.reserved];
    if (blocked.jobs.empty()) continue;
    pass.vacancies.clear();
    if (const auto slot = pass.timeline->earliest(blocked.shape)) pass.timeline->reserve(*slot);
  }
  return *pass.timeline;
}

std::optional<Slot> Scheduler::find_slot(const Shape& shape, Pass& pass, Time now, bool& has_room) {
  pass.work += shape.effort();
  std::optional<Allocation> allocation =
      shape.place(Outlook(machines_, Outlook::Basis::kPresent, shape.shortest_run(now)), policy_);
  has_room = allocation.has_value();
  if (!has_room) return std::nullopt;
  const bool may_be_cut = shape.min_time.has_value();
  const bool is_unopposed = pass.blocked.empty() && pass.promises.empty() && !pass.timeline;
  if (is_unopposed && !may_be_cut) return Slot{now, std::move(*allocation), shape.time_limit};
  return timeline_of(pass, now).start_now(shape);
}

std::optional<Slot> Scheduler::find_permitted_slot(Line& line, Pass& pass, Time now) {
  if (line.no_room_in == room_version_) return std::nullopt;
  bool has_room = false;
  std::optional<Slot> slot = find_slot(line.shape, pass, now, has_room);
  if (!has_room) line.no_room_in = room_version_;
  if (!gate_.in_use()) return slot;

  std::optional<Shape> steered;
  while (slot) {
    line.breach_as_placed = gate_.bars_start(line.shape.claims(*slot));
    if (!line.breach_as_placed) break;
    steered = steered_clear(steered ? *steered : line.shape, slot->allocation, *line.breach_as_placed, machines_);
    slot = steered ? find_slot(*steered, pass, now, has_room) : std::nullopt;
  }
  return slot;
}

Scheduler::Start Scheduler::start_of(const Line& line, const Pass& pass, Slot slot) const {
  Start start{.slot = std::move(slot), .backfilled = pass.blocked_in.contains(line.lane)};
  for (const Shape::Component& component : line.shape.components) start.partitions.push_back(component.partition);
  return start;
}

std::optional<Scheduler::Decision> Scheduler::make_way(const LineRef& line, Pass& pass, Time now,
                                                       std::uint64_t served) {
  if (line->jobs.empty()) return std::nullopt;
  if (line->no_victims_in != holdings_version_) {
    pass.work += line->shape.breadth();
    if (!could_evict(line->shape, pecking_order_, Timeline(machines_, policy_, now)))
      line->no_victims_in = holdings_version_;
  }
  Decision decision{.job = line->jobs.begin()->job};
  if (line->no_victims_in == holdings_version_ || !choose_victims(line, pass, now, served, decision))
    note_blocked(line, pass, now);
  if (decision.victims.empty() && !decision.start) return std::nullopt;
  return decision;
}

// Room is made for as many of the line's jobs as it can be, since each would otherwise wait out a grace of its own.
// What they are to get is promised to them anew in every pass until they start, or their victims would take it back.
// The first `served` have had their promise in an earlier round. Returns false if one is left waiting for room.
bool Scheduler::choose_victims(const LineRef& line, Pass& pass, Time now, std::uint64_t served, Decision& decision) {
  Timeline& timeline = timeline_of(pass, now);
  EvictionSeries evictions(line->shape, pecking_order_, timeline);
  const std::uint64_t served_before = served;
  std::uint64_t waiting = 0;
  for (const Rank& rank : line->jobs) {
    for (waiting += queue_.find(rank.job)->tasks; served < waiting; ++served) {
      if (served != served_before && pass.work >= kRoundBudget) {
        pass.unfinished = {line, served};
        return true;
      }
      std::optional<Eviction> eviction = evictions.next(decision.victims);
      pass.work += kWorkOfReservation * evictions.take_nodes_looked_at();
      if (!eviction || (eviction->at_once && served != 0)) return false;
      std::vector<Claim> claims = line->shape.claims(eviction->slot);
      if (std::optional<Breach> breach = gate_.bars_start(claims)) {
        if (served == 0) line->breach_as_placed = std::move(breach);
        return true;
      }
      decision.victims.merge(eviction->victims);
      if (eviction->at_once) {
        decision.start = start_of(*line, pass, std::move(eviction->slot));
        return true;
      }
      timeline.reserve(eviction->slot);
      gate_.promise(claims);
      pass.promises.push_back({std::move(eviction->slot), std::move(claims)});
    }
  }
  return true;
}

void Scheduler::note_blocked(const LineRef& line, Pass& pass, Time now) {
  const auto count = pass.blocked_in.find(line->lane);
  if (count != pass.blocked_in.end() && count->second >= policy_.reservation_depth) return;
  if (line->shape.terms().has(pb::Qos::NO_RESERVE) || !could_run(*line, now)) return;
  ++pass.blocked_in[line->lane];
  pass.blocked.push_back(line);
}

// Whether the nodes that are in service, and not booked, would be enough.
bool Scheduler::could_run(Line& line, Time now) {
  if (std::exchange(line.judged_in, service_version_) != service_version_) {
    line.unavailable = {};
    line.could_run =
        line.shape.place(Outlook(machines_, Outlook::Basis::kIdle, line.shape.shortest_run(now)), policy_).has_value();
  }
  return line.could_run;
}

}  // namespace spur
