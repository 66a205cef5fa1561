#include "controller/purger.hpp"

#include <algorithm>

#include "base/log.hpp"

namespace spur {
namespace {

constexpr Minutes kBetweenPurges{60};
// A job leaves the controller's memory a little after MinJobAge.
constexpr Seconds kTimeToLeaveMemory{10};

}  // namespace

std::vector<Purge> purges_due(const Policy& policy, Time now) {
  std::vector<Purge> due;
  const AccountingRules& rules = policy.accounting;
  if (rules.purge_steps_after) due.push_back({.before = now - *rules.purge_steps_after, .only_steps = true});
  if (rules.purge_jobs_after && policy.min_job_age != Seconds{0}) {
    due.push_back({.before = now - std::max(*rules.purge_jobs_after, policy.min_job_age + kTimeToLeaveMemory)});
  }
  return due;
}

Purger::Purger(Loop& loop, Store& store, Policy policy)
    : store_(store), policy_(std::move(policy)), timer_(loop), worker_(loop) {
  if (policy_.accounting.purge_jobs_after && policy_.min_job_age == Seconds{0}) {
    log::warning("PurgeJobAfter purges nothing, since MinJobAge=0 keeps every job in the queue");
  }
  begin();
}

Purger::~Purger() { worker_.finish(); }

void Purger::begin() {
  due_ = purges_due(policy_, wall_clock());
  if (!due_.empty()) take_step();
}

void Purger::take_step() {
  worker_.submit([this, purge = due_.back()]() -> Callback {
    return [this, cursor = store_.purge(purge)] { finish_step(cursor); };
  });
}

void Purger::finish_step(const Result<std::uint64_t>& cursor) {
  if (!cursor) log::warning("cannot purge the history: {}", describe(cursor.error()));
  due_.back().cursor = cursor.value_or(0);
  if (due_.back().cursor == 0) due_.pop_back();
  if (!due_.empty()) return take_step();
  timer_.after(kBetweenPurges, [this] { begin(); });
}

}  // namespace spur
