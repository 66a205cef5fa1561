#include "supervisor/time_limit.hpp"

#include <algorithm>

namespace spur::supervisor {
namespace {

// A warning that is overdue waits this long at most, as it would kill a program that has yet to set its handler.
constexpr Duration kTimeToSettle = Seconds{30};
// The controller repeats the time that is left after every break in the link, and its count is not exactly ours.
constexpr Duration kClockSlack = Seconds{5};

}  // namespace

Alarms plan_alarms(const pb::Launch& launch, const pb::Clock& clock, bool already_warned) {
  if (clock.suspended() || !clock.has_time_left_ms()) return {};
  const Duration left{clock.time_left_ms()};
  Alarms alarms{.limit = std::max(left + Minutes{launch.settings().over_time_minutes()}, Duration{0})};

  const pb::WarningSignal& warning = launch.job().spec().warning();
  const Duration until_warning = left - Seconds{warning.lead_seconds()};
  if (warning.signal() == 0 || (already_warned && until_warning < kClockSlack)) return alarms;
  const Duration at_start{launch.time_left_ms()};
  const bool overdue_at_start = launch.has_time_left_ms() && at_start <= Seconds{warning.lead_seconds()};
  const Duration soonest = overdue_at_start ? std::min(kTimeToSettle, at_start / 2) - (at_start - left) : Duration{0};
  alarms.warning = std::max({until_warning, std::min(soonest, kTimeToSettle), Duration{0}});
  return alarms;
}

TimeLimit::TimeLimit(Loop& loop, const pb::Launch& launch, Callback on_warning, Callback on_limit)
    : launch_(launch),
      on_warning_(std::move(on_warning)),
      on_limit_(std::move(on_limit)),
      warning_(loop),
      limit_(loop) {
  pb::Clock clock;
  if (launch.has_time_left_ms()) clock.set_time_left_ms(launch.time_left_ms());
  set(clock);
}

void TimeLimit::set(const pb::Clock& clock) {
  cancel();
  const Alarms alarms = plan_alarms(launch_, clock, warned_);
  if (alarms.warning) {
    warned_ = false;
    warning_.after(*alarms.warning, [this] {
      warned_ = true;
      on_warning_();
    });
  }
  if (alarms.limit) limit_.after(*alarms.limit, on_limit_);
}

void TimeLimit::cancel() {
  warning_.cancel();
  limit_.cancel();
}

}  // namespace spur::supervisor
