#include "controller/purger.hpp"

#include "support/sockets.hpp"
#include "unit/store/records.hpp"

namespace spur::test {
namespace {

class PurgerTest : public testing::Test, public StoreFixture {};

TEST_F(PurgerTest, ItGoesThroughTheWholeHistoryAtOnce) {
  for (std::uint32_t id = 1; id <= 2500; ++id) add_job(records, {.id = id, .state = pb::JOB_FAILED, .end = 300});
  const std::int64_t yesterday = to_epoch(wall_clock() - std::chrono::days{1});
  add_job(records, {.id = 9000, .state = pb::JOB_COMPLETED, .start = 200, .end = yesterday});
  add_step(0, pb::JOB_COMPLETED, 9000);
  ASSERT_TRUE(save(*store, records));
  Policy policy;
  policy.accounting.purge_jobs_after = std::chrono::days{2};
  policy.accounting.purge_steps_after = std::chrono::hours{1};
  Loop loop;
  const Purger purger(loop, *store, policy);
  pb::ListHistory last = about(9000);
  last.set_with_steps(true);
  ASSERT_TRUE(run_until(loop, [&] { return store->history(last)->jobs(0).steps().empty(); }));
  EXPECT_THAT(history({}), testing::ElementsAre("9000"));
}

TEST(PurgesDueTest, AJobThatMayStillBeInTheQueueIsSpared) {
  Policy policy;
  EXPECT_TRUE(purges_due(policy, kNow).empty());
  policy.accounting.purge_jobs_after = Minutes{60};
  policy.min_job_age = Minutes{120};
  EXPECT_LT(purges_due(policy, kNow).at(0).before, kNow - policy.min_job_age);
  policy.min_job_age = Seconds{0};
  EXPECT_TRUE(purges_due(policy, kNow).empty());
}

}  // namespace
}  // namespace spur::test
