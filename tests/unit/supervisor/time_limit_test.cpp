#include "supervisor/time_limit.hpp"

#include <gtest/gtest.h>

#include <csignal>

namespace spur::supervisor {
namespace {

pb::Launch limited_to(Duration limit, std::optional<Seconds> warning = std::nullopt) {
  pb::Launch launch;
  launch.set_time_left_ms(limit.count());
  if (warning) {
    pb::WarningSignal& signal = *launch.mutable_job()->mutable_spec()->mutable_warning();
    signal.set_signal(SIGUSR1);
    signal.set_lead_seconds(static_cast<std::uint32_t>(warning->count()));
  }
  return launch;
}

pb::Clock with_left(Duration left) {
  pb::Clock clock;
  clock.set_time_left_ms(left.count());
  return clock;
}

TEST(Alarms, TheWarningLeadsTheLimit) {
  const Alarms alarms = plan_alarms(limited_to(Minutes{2}, Seconds{80}), with_left(Minutes{2}), false);
  EXPECT_EQ(alarms.warning, Seconds{40});
  EXPECT_EQ(alarms.limit, Minutes{2});
}

TEST(Alarms, OverTimeDelaysOnlyTheLimit) {
  pb::Launch launch = limited_to(Minutes{2}, Seconds{60});
  launch.mutable_settings()->set_over_time_minutes(5);
  const Alarms alarms = plan_alarms(launch, with_left(Minutes{2}), false);
  EXPECT_EQ(alarms.warning, Minutes{1});
  EXPECT_EQ(alarms.limit, Minutes{7});
}

TEST(Alarms, NoneWithoutALimitOrWhileSuspended) {
  const pb::Launch launch = limited_to(Minutes{2}, Seconds{60});
  pb::Clock suspended = with_left(Minutes{2});
  suspended.set_suspended(true);
  for (const pb::Clock& clock : {pb::Clock(), suspended}) {
    EXPECT_FALSE(plan_alarms(launch, clock, false).warning);
    EXPECT_FALSE(plan_alarms(launch, clock, false).limit);
  }
  EXPECT_FALSE(plan_alarms(limited_to(Minutes{2}), with_left(Minutes{2}), false).warning);
}

TEST(Alarms, AWarningComesAgainOnlyIfTheLimitIsRaised) {
  const pb::Launch launch = limited_to(Minutes{2}, Seconds{60});
  EXPECT_FALSE(plan_alarms(launch, with_left(Seconds{30}), true).warning);
  EXPECT_FALSE(plan_alarms(launch, with_left(Seconds{61}), true).warning);
  EXPECT_EQ(plan_alarms(launch, with_left(Minutes{10}), true).warning, Minutes{9});
}

TEST(Alarms, ALoweredLimitWarnsAtOnce) {
  EXPECT_EQ(plan_alarms(limited_to(Minutes{60}, Seconds{300}), with_left(Minutes{1}), false).warning, Duration{0});
}

TEST(Alarms, AWarningThatIsOverdueAtTheStartLetsTheJobSettle) {
  const pb::Launch launch = limited_to(Minutes{1}, Seconds{90});
  EXPECT_EQ(plan_alarms(launch, with_left(Minutes{1}), false).warning, Seconds{30});
  EXPECT_EQ(plan_alarms(launch, with_left(Seconds{40}), false).warning, Seconds{10});
}

}  // namespace
}  // namespace spur::supervisor
