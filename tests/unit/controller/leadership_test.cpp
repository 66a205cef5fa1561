// Two rivals on the real lease, under a pretend clock.
#include "controller/standby/leadership.hpp"

#include <gtest/gtest.h>

#include "support/scratch_folder.hpp"

namespace spur {
namespace {

class LeadershipTest : public testing::Test {
 protected:
  LeadershipTest() {
    first.step();
    term = first.view().term;
  }

  Leadership rival(std::string name) {
    return {*database, std::move(name), [this] { return now; }, [] {}};
  }

  // Those that are named take their steps meanwhile.
  void pass(Duration length, std::initializer_list<Leadership*> awake) {
    for (const Duration end = now + length; now < end;) {
      now += Duration{100};
      for (Leadership* each : awake) each->step();
      const auto other = second.view().term;
      ASSERT_FALSE(first.holds(*term) && other && second.holds(*other));
    }
  }

  static bool leads(const Leadership& one) { return one.view().term != nullptr; }

  test::ScratchFolder folder;
  Duration now = Seconds{1000};
  Duration database_offset = std::chrono::hours{24};
  std::unique_ptr<SharedDatabase> database =
      open_shared_sqlite(folder.path(), [this] { return Time(now + database_offset); }).value();
  Leadership first = rival("first");
  Leadership second = rival("second");
  std::shared_ptr<const Term> term;
};

TEST_F(LeadershipTest, ALeaderThatRenewsKeepsItsTerm) {
  pass(3 * kLeaseLength, {&first, &second});
  EXPECT_TRUE(first.holds(*term));
}

TEST_F(LeadershipTest, AFrozenLeaderFallsSilentBeforeItIsReplacedAndThenStandsBy) {
  pass(kLeaseLength + Duration{100}, {&second});
  EXPECT_TRUE(leads(second));
  pass(kLeaseLength, {&first, &second});
  EXPECT_FALSE(leads(first));
}

TEST_F(LeadershipTest, ALapseEndsTheTermThoughNobodyElseHasLed) {
  now += kLeaseLength;
  pass(Duration{200}, {&first});
  EXPECT_FALSE(first.holds(*term));
  EXPECT_EQ(first.view().term->epoch, term->epoch + 1);
}

TEST_F(LeadershipTest, NobodyWaitsForALeaderThatResignsOrMakesWay) {
  first.resign();
  second.step();
  const auto next = second.view().term;
  ASSERT_NE(next, nullptr);
  second.end(*next, kLeaseLength);
  first.succeed(next->epoch);
  first.step();
  EXPECT_TRUE(leads(first));
}

TEST_F(LeadershipTest, OneThatHasMadeWayReplacesItsSuccessorWithoutDelay) {
  first.end(*term, 10 * kLeaseLength);
  second.succeed(term->epoch);
  pass(kLeaseLength, {&first, &second});
  ASSERT_TRUE(leads(second));
  pass(kLeaseLength + Duration{100}, {&first});
  EXPECT_TRUE(leads(first));
}

TEST_F(LeadershipTest, ARestartedControllerDoesNotWaitForItsOwnLease) {
  Leadership again = rival("first");
  again.step();
  EXPECT_TRUE(leads(again));
}

TEST_F(LeadershipTest, ItOutbidsAnEpochThatANodeHasObeyed) {
  first.end(*term, {}, 40);
  first.step();
  EXPECT_EQ(first.view().term->epoch, 41U);
}

TEST_F(LeadershipTest, ADeadLeadersLeaseIsNotProlongedByTheDatabasesClock) {
  database_offset -= std::chrono::hours{1};
  pass(2 * kLeaseLength, {&second});
  EXPECT_TRUE(leads(second));
}

TEST_F(LeadershipTest, ALeaderWhoseSchedulerHangsIsReplaced) {
  for (int seconds = 0; seconds < 125 && !leads(second); ++seconds) {
    now += Seconds{1};
    second.note_life();
    first.step();
    second.step();
    ASSERT_TRUE(first.holds(*term) || seconds >= 120);
  }
  EXPECT_TRUE(leads(second));
}

}  // namespace
}  // namespace spur
