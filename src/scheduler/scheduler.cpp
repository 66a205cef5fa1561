#include "scheduler/scheduler.hpp"

#include <algorithm>

namespace spur {

struct Scheduler::Line {
  std::string key;
  std::uint64_t serial = 0;
  Shape shape;
  std::set<Rank> jobs;
  std::uint64_t no_room_in = 0;  // The room_version_ in which it last failed to fit.
  std::uint64_t judged_in = 0;   // The service_version_ that `could_run` is for.
  bool could_run = false;

  const std::string& partition() const { return shape.components.front().partition; }
  Place place_of(const Rank& rank) const { return {-std::int64_t{shape.tier}, rank, serial}; }
  Place head() const { return place_of(*jobs.begin()); }
};

namespace {

// In nodes looked at: a few milliseconds' worth. A start counts for the records and messages that it causes.
constexpr std::size_t kRoundBudget = 100'000;
constexpr std::size_t kWorkOfStart = 100;
constexpr std::size_t kWorkOfReservation = 20;  // Times the shape's breadth.
constexpr std::size_t kForecastDepth = 100;

}  // namespace

void Scheduler::note_change(bool more_room) {
  ++version_;
  if (more_room) ++room_version_;
}

void Scheduler::describe(NodeId node, MachineTraits traits) {
  if (number(node) == machines_.size()) machines_.emplace_back();
  static_cast<MachineTraits&>(machines_.at(number(node))) = std::move(traits);
}

void Scheduler::set_in_service(NodeId node, bool in_service) {
  if (std::exchange(machines_.at(number(node)).in_service, in_service) == in_service) return;
  ++service_version_;
  note_change(in_service);
  changed_ = true;
}

void Scheduler::occupy(JobId job, NodeId node, Holding holding) {
  vacate(job, node);
  Machine& machine = machines_.at(number(node));
  machine.load.add(holding.tenancy);
  machine.holdings.emplace(job, std::move(holding));
  note_change(false);
}

void Scheduler::vacate(JobId job, NodeId node) {
  Machine& machine = machines_.at(number(node));
  const auto held = machine.holdings.find(job);
  if (held == machine.holdings.end()) return;
  machine.load.remove(held->second.tenancy);
  machine.holdings.erase(held);
  note_change(true);
  changed_ = true;
}

Result<Scheduler::LineRef> Scheduler::line_for(const Ask& ask) {
  std::string key = ask.key();
  if (const auto known = lines_.find(key); known != lines_.end()) return known->second;
  Shape shape = SPUR_TRY(Shape::make(ask, machines_, policy_));
  return std::make_shared<Line>(Line{.key = std::move(key), .serial = ++lines_made_, .shape = std::move(shape)});
}

const Shape& Scheduler::shape_of(const Line& line) { return line.shape; }

void Scheduler::enqueue(Rank rank, std::vector<LineRef> lines) {
  dequeue(rank.job);
  for (LineRef& line : lines) {
    line = lines_.try_emplace(line->key, line).first->second;
    // Behind the head of a line, a job changes nothing that a pass would find.
    if (!line->jobs.empty() && *line->jobs.begin() < rank) {
      line->jobs.insert(rank);
      continue;
    }
    if (!line->jobs.empty()) heads_.erase(line->head());
    line->jobs.insert(rank);
    heads_.emplace(line->head(), line);
    changed_ = true;
  }
  entries_.emplace(rank.job, Entry{rank, std::move(lines)});
  note_change(false);
}

void Scheduler::dequeue(JobId job) {
  const auto entry = entries_.find(job);
  if (entry == entries_.end()) return;
  for (const LineRef& line : entry->second.lines) {
    const bool was_head = heads_.erase(line->place_of(entry->second.rank)) != 0;
    line->jobs.erase(entry->second.rank);
    if (line->jobs.empty()) {
      lines_.erase(line->key);
    } else if (was_head) {
      heads_.emplace(line->head(), line);
    }
    changed_ |= was_head;
  }
  entries_.erase(entry);
  note_change(false);
}

void Scheduler::clear_queue() {
  lines_.clear();
  heads_.clear();
  entries_.clear();
  pass_.reset();
  note_change(true);
}

std::optional<Scheduler::Start> Scheduler::next_start(Time now) {
  if (!pass_ && !std::exchange(changed_, false)) return std::nullopt;
  if (!pass_) pass_.emplace(Pass{});
  Pass& pass = *pass_;
  auto head = pass.cursor ? heads_.upper_bound(*pass.cursor) : heads_.begin();
  for (; head != heads_.end() && pass.work < kRoundBudget; ++head) {
    Line& line = *head->second;
    if (std::optional<Timeline::Slot> slot = try_to_start(line, pass, now)) {
      pass.work += kWorkOfStart;
      Start start{.job = line.jobs.begin()->job,
                  .slot = std::move(*slot),
                  .backfilled = pass.blocked_in.contains(line.partition())};
      for (const Shape::Component& component : line.shape.components) start.partitions.push_back(component.partition);
      return start;
    }
    note_blocked(head->second, pass);
    pass.cursor = head->first;
  }
  if (head == heads_.end()) {
    pass_.reset();
  } else {
    // The next round goes on from here, so the tail is always reached. By then the reservations will be out of date.
    pass.timeline.reset();
    pass.reserved = 0;
    pass.work = 0;
  }
  return std::nullopt;
}

std::optional<Timeline::Slot> Scheduler::try_to_start(Line& line, Pass& pass, Time now) {
  ++pass.work;
  ++effort_.shapes_looked_at;
  if (line.no_room_in == room_version_) return std::nullopt;
  if (!policy_.backfill && pass.blocked_in.contains(line.partition())) return std::nullopt;
  pass.work += line.shape.breadth();
  std::optional<Allocation> allocation = line.shape.place(Outlook(machines_, Outlook::Basis::kPresent), policy_);
  if (!allocation) {
    line.no_room_in = room_version_;
    return std::nullopt;
  }
  if (pass.blocked.empty()) return Timeline::Slot{now, std::move(*allocation), line.shape.time_limit};

  effort_.made_reservations = true;
  if (!pass.timeline) pass.timeline.emplace(machines_, policy_, now);
  for (; pass.reserved < pass.blocked.size(); ++pass.reserved) {
    const Line& blocked = *pass.blocked[pass.reserved];
    if (blocked.jobs.empty()) continue;
    pass.work += kWorkOfReservation * blocked.shape.breadth();
    if (const auto slot = pass.timeline->earliest(blocked.shape)) pass.timeline->reserve(*slot);
  }
  return pass.timeline->start_now(line.shape);
}

void Scheduler::note_blocked(const LineRef& line, Pass& pass) {
  const auto count = pass.blocked_in.find(line->partition());
  if (count != pass.blocked_in.end() && count->second >= policy_.reservation_depth) return;
  if (!could_run(*line)) return;
  ++pass.blocked_in[line->partition()];
  pass.blocked.push_back(line);
}

// Whether the nodes that are in service would be enough.
bool Scheduler::could_run(Line& line) {
  if (std::exchange(line.judged_in, service_version_) != service_version_) {
    line.could_run = line.shape.place(Outlook(machines_, Outlook::Basis::kIdle), policy_).has_value();
  }
  return line.could_run;
}

Scheduler::Wait Scheduler::why_waiting(JobId job) {
  if (std::exchange(first_in_version_, version_) != version_) {
    first_in_.clear();
    for (const auto& [place, line] : heads_) {
      if (!first_in_.contains(line->partition()) && could_run(*line)) {
        first_in_.emplace(line->partition(), line->jobs.begin()->job);
      }
    }
  }
  Wait wait = Wait::kNodesUnavailable;
  for (const LineRef& line : entries_.at(job).lines) {
    if (!could_run(*line)) continue;
    if (first_in_.at(line->partition()) == job) return Wait::kResources;
    wait = Wait::kPriority;
  }
  return wait;
}

const Scheduler::Plan& Scheduler::plan(Time now) {
  if (plan_ && plan_->version == version_ && now - plan_->made < Seconds{1}) return *plan_;
  plan_.emplace(Plan{.version = version_, .made = now, .timeline = Timeline(machines_, policy_, now)});
  std::map<Place, const Line*> next;
  for (auto head = heads_.begin(); head != heads_.end() && next.size() < kForecastDepth; ++head) {
    next.emplace(head->first, head->second.get());
  }
  std::size_t work = 0;
  while (!next.empty() && plan_->slots.size() < kForecastDepth && work < kRoundBudget) {
    const Rank rank = std::get<Rank>(next.begin()->first);
    const Line& line = *next.begin()->second;
    next.erase(next.begin());
    if (!plan_->slots.contains(rank.job)) {
      work += kWorkOfReservation * line.shape.breadth();
      std::optional<Timeline::Slot> slot = plan_->timeline.earliest(line.shape);
      if (!slot) continue;
      plan_->timeline.reserve(*slot);
      plan_->slots.emplace(rank.job, std::move(*slot));
    }
    if (const auto after = line.jobs.upper_bound(rank); after != line.jobs.end())
      next.emplace(line.place_of(*after), &line);
  }
  return *plan_;
}

const Timeline::Slot* Scheduler::forecast(JobId job, Time now) {
  const auto& slots = plan(now).slots;
  const auto slot = slots.find(job);
  return slot == slots.end() ? nullptr : &slot->second;
}

std::optional<Timeline::Slot> Scheduler::forecast(const Shape& shape, Time now) {
  return plan(now).timeline.earliest(shape);
}

}  // namespace spur
