// The first part of timeline.hpp: the nodes' loads over time, and what fits now.
#include "scheduler/timeline.hpp"

#include <algorithm>
#include <set>

#include "model/limits.hpp"

namespace spur {
namespace {

// What is this long overdue is held by a process that will not die, and no plan should count on it.
constexpr Duration kStuckAfter = Minutes{2};

}  // namespace

Time Timeline::release_of(const Holding& holding) const {
  if (holding.until < now_ - kStuckAfter) return Time::max();
  return std::max(holding.until, now_ + Duration{1});
}

Load Timeline::load_at(NodeId node, Time time, const Absence* absence) const {
  Load load = machine(node).load;
  if (time > now_ || absence != nullptr) {
    for (const auto& [job, holding] : machine(node).holdings) {
      const Time release = release_of(holding);
      const Occupant* occupant = absence == nullptr ? nullptr : holding.occupant.get();
      if (release <= time || (occupant != nullptr && absence->leavers && occupant->leaving && release != Time::max())) {
        load.remove(holding.tenancy);
      } else if (occupant != nullptr && absence->has_victim(job)) {
        load.remove(holding.tenancy);
        if (occupant->mode == pb::PREEMPT_SUSPEND) load.add(without_cpus(holding.tenancy));
      }
    }
  }
  if (const auto reserved = reserved_.find(node); reserved != reserved_.end()) {
    for (const Reservation& reservation : reserved->second) {
      if (reservation.from <= time && time < reservation.until) load.add(reservation.tenancy);
    }
  }
  return load;
}

// A node's load rises only where a reservation begins.
Load Timeline::peak(NodeId node, Period run, const Absence* absence) const {
  Load peak = load_at(node, run.from, absence);
  const auto reserved = reserved_.find(node);
  if (reserved == reserved_.end()) return peak;
  for (const Reservation& reservation : reserved->second) {
    if (run.from < reservation.from && reservation.from < run.until)
      peak.raise_to(load_at(node, reservation.from, absence));
  }
  return peak;
}

std::optional<Slot> Timeline::try_at(const Shape& shape, Time start, std::optional<Minutes> limit,
                                     const Absence* absence) const {
  const Period run{start, start + run_length(limit)};
  Outlook outlook(machines_, Outlook::Basis::kPresent, run);
  for (const Shape::Component& component : shape.components) {
    const Roster& eligible = *component.eligible;
    if (start > now_ || absence != nullptr) {
      for (const NodeId node : eligible) {
        if (!machine(node).holdings.empty() || reserved_.contains(node)) outlook.assume(node, peak(node, run, absence));
      }
      continue;
    }
    // A reservation can only take room away, so it matters only where there is some.
    const Room need = need_of(component.demand);
    for (const auto& [node, reservations] : reserved_) {
      if (eligible.contains(node) && room_of(machine(node).hardware, machine(node).load, policy_).covers(need))
        outlook.assume(node, peak(node, run, nullptr));
    }
  }
  std::optional<Allocation> allocation = shape.place(std::move(outlook), policy_);
  if (!allocation) return std::nullopt;
  return Slot{start, std::move(*allocation), limit};
}

std::optional<Slot> Timeline::start_without(const Shape& shape, const Absence& absence) const {
  return try_at(shape, now_, shape.time_limit, &absence);
}

Load Timeline::peak_without(NodeId node, const Shape& shape, const Absence& absence) const {
  return peak(node, {now_, now_ + run_length(shape.time_limit)}, &absence);
}

std::optional<Slot> Timeline::start_now(const Shape& shape) const {
  if (auto slot = try_at(shape, now_, shape.time_limit); slot || !shape.min_time) return slot;
  std::set<Minutes, std::greater<>> gaps;
  for (const auto& [node, reservations] : reserved_) {
    for (const Reservation& reservation : reservations)
      gaps.insert(std::chrono::floor<Minutes>(reservation.from - now_));
  }
  for (const Machine* example : examples_of(*shape.components.front().eligible)) {
    for (const Booking& booking : example->bookings)
      gaps.insert(std::chrono::floor<Minutes>(booking.period.from - now_));
  }
  for (const Minutes gap : gaps) {
    if (gap < *shape.min_time || gap >= run_length(shape.time_limit)) continue;
    if (auto slot = try_at(shape, now_, gap)) return slot;
  }
  return std::nullopt;
}

std::vector<const Machine*> Timeline::examples_of(const Roster& nodes) const {
  std::vector<const Machine*> examples;
  for (const Kind kind : nodes.kinds()) examples.push_back(&machines_.example_of(kind));
  if (!examples.empty()) return examples;
  for (const NodeId node : nodes) examples.push_back(&machine(node));
  return examples;
}

Vacancies Timeline::vacancies(const Rivals& rivals) const {
  const Room least{.cpus = rivals.share_cpus ? 0U : 1U};
  const Census& census = machines_.census(Machines::Basis::kPresent);
  Vacancies vacancies;
  std::map<const Census::Peers*, std::size_t> reserved_peers;
  for (const auto& [node, reservations] : reserved_) {
    if (!std::binary_search(rivals.kinds.begin(), rivals.kinds.end(), machine(node).kind)) continue;
    ++reserved_peers[census.peers_of(node)];
    std::set<Time> ends{now_ + time_unbooked(machine(node), rivals)};
    for (const Reservation& reservation : reservations) ends.insert(std::min(reservation.from, *ends.rbegin()));
    for (auto end = ends.upper_bound(now_); end != ends.end(); ++end) {
      const Room room = room_of(machine(node).hardware, peak(node, {now_, *end}, nullptr), policy_);
      if (!room.covers(least)) break;
      vacancies.add(room, *end - now_, 1);
    }
  }
  for (const Kind kind : rivals.kinds) {
    const Duration length = time_unbooked(machines_.example_of(kind), rivals);
    census.visit(kind, least, [&](const Room& room, const Census::Peers& peers) {
      const auto reserved = reserved_peers.find(&peers);
      vacancies.add(room, length, peers.size() - (reserved == reserved_peers.end() ? 0 : reserved->second));
    });
  }
  return vacancies;
}

Duration Timeline::time_unbooked(const Machine& machine, const Rivals& rivals) const {
  Duration length = Minutes{limits::kTimeLimitMinutes};
  for (const Booking& booking : machine.bookings) {
    if (!rivals.booked && booking.period.until > now_) length = std::min(length, booking.period.from - now_);
  }
  return length;
}

void Timeline::reserve(const Slot& slot) {
  for (const Placement& placement : slot.allocation) {
    for (const Placed& placed : placement) {
      reserved_[placed.node].push_back({slot.start, slot.start + run_length(slot.time_limit), placed.tenancy});
    }
  }
}

}  // namespace spur
