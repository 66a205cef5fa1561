#include "agent/run_state.hpp"

#include <gtest/gtest.h>

namespace spur::agent {
namespace {

pb::RunReport job_seven() {
  pb::RunReport report;
  report.mutable_run()->set_job(7);
  report.mutable_origin()->set_store("store");
  return report;
}

pb::RunReport ended_by(pb::RunEnd::Cause cause) {
  pb::RunReport report;
  report.mutable_end()->set_cause(cause);
  return report;
}

pb::Claim record_of(bool begun, const pb::RunReport& report = {}) {
  pb::Claim record;
  record.set_boot_id("this boot");
  record.set_begun(begun);
  *record.mutable_report() = report;
  return record;
}

TEST(RunState, TheControllerHearsOfEachStepOnce) {
  RunState run(job_seven());
  pb::RunReport news;
  news.add_steps()->set_step(0);
  EXPECT_EQ(run.learn(news).value().origin().store(), "store");
  EXPECT_FALSE(run.learn(news));
  news.add_steps()->set_step(1);
  EXPECT_EQ(run.learn(news).value().steps_size(), 1);
  EXPECT_EQ(run.report().steps_size(), 2);
}

TEST(RunState, TheFirstEndStandsAndComesWithTheRelease) {
  RunState run(job_seven());
  EXPECT_FALSE(run.learn(ended_by(pb::RunEnd::TIMED_OUT)).value().released());
  pb::RunReport later = ended_by(pb::RunEnd::LOST);
  later.set_released(true);
  const pb::RunReport told = run.learn(later).value();
  EXPECT_TRUE(told.released());
  EXPECT_EQ(told.end().cause(), pb::RunEnd::TIMED_OUT);
}

TEST(RunState, AClaimStaysUntilNobodyNeedsIt) {
  RunState run(job_seven());
  run.forgotten = true;
  run.supervised = false;
  EXPECT_FALSE(run.can_be_removed());
  EXPECT_FALSE(run.learn(never_started(job_seven(), "", {})));
  EXPECT_TRUE(run.can_be_removed());
  run.supervised = true;
  EXPECT_FALSE(run.can_be_removed());
}

TEST(Judge, AnAttemptIsLaunchedOnce) {
  pb::RunOrder launch;
  launch.mutable_launch();
  RunState run(job_seven());
  EXPECT_EQ(judge(launch, nullptr), Verdict::kLaunch);
  EXPECT_EQ(judge(launch, &run), Verdict::kDrop);
  run.forgotten = true;
  EXPECT_EQ(judge(launch, &run), Verdict::kDecline);
}

TEST(Judge, OtherOrdersNeedASupervisor) {
  pb::RunOrder stop;
  stop.mutable_stop();
  pb::RunOrder forget;
  forget.mutable_forget();
  RunState run(job_seven());
  EXPECT_EQ(judge(stop, &run), Verdict::kPassOn);
  run.supervised = false;
  EXPECT_EQ(judge(stop, &run), Verdict::kDrop);
  EXPECT_EQ(judge(forget, &run), Verdict::kForget);
  EXPECT_EQ(judge(stop, nullptr), Verdict::kDrop);
  EXPECT_EQ(judge(forget, nullptr), Verdict::kDrop);
}

TEST(Conclude, ARunThatHadBegunIsLostAndMayHaveProcesses) {
  const pb::RunReport report = conclude(record_of(true), {.boot_id = "this boot"});
  EXPECT_EQ(report.end().cause(), pb::RunEnd::LOST);
  EXPECT_FALSE(report.released());
}

TEST(Conclude, OnlyASupervisorsOwnFailureToBeginIsHeldAgainstTheNode) {
  for (const bool same_agent : {false, true}) {
    const pb::RunReport report = conclude(record_of(false), {.boot_id = "this boot", .same_agent = same_agent});
    EXPECT_EQ(report.end().cause(), pb::RunEnd::NEVER_STARTED);
    EXPECT_TRUE(report.released());
    EXPECT_EQ(report.end().node_at_fault(), same_agent);
  }
}

TEST(Conclude, AfterARebootOnlyARecordedEndIsBelieved) {
  const pb::RunReport unknown = conclude(record_of(false), {.boot_id = "next boot"});
  EXPECT_EQ(unknown.end().cause(), pb::RunEnd::LOST);
  EXPECT_TRUE(unknown.released());
  const pb::RunReport known = conclude(record_of(true, ended_by(pb::RunEnd::SCRIPT_ENDED)), {.boot_id = "next boot"});
  EXPECT_EQ(known.end().cause(), pb::RunEnd::SCRIPT_ENDED);
  EXPECT_TRUE(known.released());
}

}  // namespace
}  // namespace spur::agent
