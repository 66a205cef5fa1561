#include "scheduler/timeline.hpp"

#include <algorithm>
#include <set>

namespace spur {
namespace {

// What is this long overdue is held by a process that will not die, and no plan should count on it.
constexpr Duration kStuckAfter = Minutes{2};

Duration run_length(std::optional<Minutes> limit) { return limit ? Duration{*limit} : kUnlimitedRun; }

}  // namespace

Time Timeline::release_of(const Holding& holding) const {
  if (holding.until < now_ - kStuckAfter) return Time::max();
  return std::max(holding.until, now_ + Duration{1});
}

Load Timeline::load_at(NodeId node, Time time) const {
  const Machine& machine = machines_[number(node)];
  Load load = machine.load;
  if (time > now_) {
    for (const auto& [job, holding] : machine.holdings) {
      if (release_of(holding) <= time) load.remove(holding.tenancy);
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
void Timeline::raise_to_peak(Outlook& outlook, NodeId node, Time from, Time until) const {
  Load& peak = outlook.assume(node) = load_at(node, from);
  const auto reserved = reserved_.find(node);
  if (reserved == reserved_.end()) return;
  for (const Reservation& reservation : reserved->second) {
    if (from < reservation.from && reservation.from < until) peak.raise_to(load_at(node, reservation.from));
  }
}

std::optional<Timeline::Slot> Timeline::try_at(const Shape& shape, Time start, std::optional<Minutes> limit) const {
  const Time until = start + run_length(limit);
  Outlook outlook(machines_, Outlook::Basis::kPresent);
  for (const Shape::Component& component : shape.components) {
    for (const NodeId node : *component.eligible) {
      const bool frees_something = start > now_ && !machines_[number(node)].holdings.empty();
      if (frees_something || reserved_.contains(node)) raise_to_peak(outlook, node, start, until);
    }
  }
  std::optional<Allocation> allocation = shape.place(std::move(outlook), policy_);
  if (!allocation) return std::nullopt;
  return Slot{start, std::move(*allocation), limit};
}

std::optional<Timeline::Slot> Timeline::start_now(const Shape& shape) const {
  if (auto slot = try_at(shape, now_, shape.time_limit); slot || !shape.min_time) return slot;
  std::set<Minutes, std::greater<>> gaps;
  for (const auto& [node, reservations] : reserved_) {
    for (const Reservation& reservation : reservations)
      gaps.insert(std::chrono::floor<Minutes>(reservation.from - now_));
  }
  for (const Minutes gap : gaps) {
    if (gap < *shape.min_time || gap >= run_length(shape.time_limit)) continue;
    if (auto slot = try_at(shape, now_, gap)) return slot;
  }
  return std::nullopt;
}

std::optional<Timeline::Slot> Timeline::earliest(const Shape& shape) const {
  if (auto slot = try_at(shape, now_, shape.time_limit)) return slot;
  std::vector<Time> times;
  for (const Shape::Component& component : shape.components) {
    for (const NodeId node : *component.eligible) {
      for (const auto& [job, holding] : machines_[number(node)].holdings) times.push_back(release_of(holding));
      if (const auto reserved = reserved_.find(node); reserved != reserved_.end()) {
        for (const Reservation& reservation : reserved->second) times.push_back(reservation.until);
      }
    }
  }
  std::erase(times, Time::max());
  std::sort(times.begin(), times.end());
  times.erase(std::unique(times.begin(), times.end()), times.end());

  // Bisection is exact for the first reservation, since until then room only grows with time. A later one may miss a
  // gap between two others, which makes it less of an obstacle to backfill and never wrong.
  std::optional<Slot> best;
  for (std::size_t low = 0, high = times.size(); low < high;) {
    const std::size_t middle = low + (high - low) / 2;
    if (auto slot = try_at(shape, times[middle], shape.time_limit)) {
      best = std::move(slot);
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return best;
}

void Timeline::reserve(const Slot& slot) {
  for (const Placement& placement : slot.allocation) {
    for (const Placed& placed : placement) {
      reserved_[placed.node].push_back({slot.start, slot.start + run_length(slot.time_limit), placed.tenancy});
    }
  }
}

}  // namespace spur
