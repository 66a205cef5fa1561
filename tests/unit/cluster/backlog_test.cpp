// A queue that is too long to be gone through in one round: what is answered meanwhile, and what has to wait.
#include <gmock/gmock.h>

#include "support/job_requests.hpp"
#include "unit/cluster/sim.hpp"

namespace spur::test {
namespace {

constexpr std::string_view kBacklogSite = "AccountingStorageEnforce=limits\nSlurmdTimeout=0\nNodeName=n1 CPUs=1\n";
constexpr std::uint32_t kLongQueue = 3000;

class LongQueue : public ::testing::Test {
 protected:
  LongQueue() {
    sim.sacctmgr("add account lab");
    sim.sacctmgr("add user ann,bob account=lab");
    for (std::uint32_t job = 1; job <= kLongQueue; ++job) sim.submit("-t 30");
  }

  std::size_t count_in(pb::JobState state) {
    const std::vector<pb::JobInfo> jobs = sim.queue();
    return std::count_if(jobs.begin(), jobs.end(), [&](const pb::JobInfo& it) { return it.record().state() == state; });
  }

  void catch_up() {
    sim.is_hurried = false;
    sim.settle();
  }

  Sim sim{kBacklogSite};
};

TEST_F(LongQueue, AnswersAtOnceAfterARestartAndStartsNoJobOutOfTurn) {
  const std::uint32_t urgent = sim.submit("--nice=-5", 0);
  const std::uint32_t last = sim.submit("", kBob);
  pb::JobUpdate raise;
  raise.mutable_spec()->set_nice(-10);
  must(sim.act(pb::ActOnJobs::UPDATE, std::to_string(last), 0, raise));
  sim.disconnect("n1");
  sim.exit_script(1);

  sim.is_hurried = true;
  sim.restart_controller();
  EXPECT_EQ(sim.show(last), "PENDING None");
  catch_up();
  EXPECT_EQ(sim.show(last), "RUNNING n1");
  EXPECT_EQ(sim.show(urgent), "PENDING Resources");
}

TEST_F(LongQueue, CountsEveryJobAgainstALimitBeforeItAdmitsAnother) {
  sim.sacctmgr(fmt::format("modify account lab set GrpSubmitJobs={}", kLongQueue));
  sim.is_hurried = true;
  sim.restart_controller();
  pb::Request request;
  *request.mutable_submit() = submission("");
  const SessionId session{1};
  EXPECT_EQ(sim.send(request, kBob, session), std::nullopt);
  catch_up();
  ASSERT_EQ(sim.late_replies[session].size(), 1);
  EXPECT_EQ(sim.late_replies[session][0].failure().preface(), "AssocGrpSubmitJobsLimit");
}

TEST_F(LongQueue, CountsEveryJobAgainstANewLimitBeforeItAdmitsAnother) {
  sim.is_hurried = true;
  sim.sacctmgr(fmt::format("modify account lab set GrpSubmitJobs={}", kLongQueue));
  pb::Request request;
  *request.mutable_submit() = submission("");
  const SessionId session{1};
  EXPECT_EQ(sim.send(request, kBob, session), std::nullopt);
  catch_up();
  EXPECT_EQ(sim.late_replies[session].at(0).failure().preface(), "AssocGrpSubmitJobsLimit");
}

TEST_F(LongQueue, FollowsAChangeToItsPartitionToTheLastJob) {
  pb::Request request;
  request.mutable_update_partition()->set_name("main");
  request.mutable_update_partition()->set_edit(pb::EDIT_UPDATE);
  pb::Setting& setting = *request.mutable_update_partition()->add_settings();
  setting.set_key("MaxTime");
  setting.set_value("10");
  sim.is_hurried = true;
  must(sim.call(request));
  sim.exit_script(1);
  catch_up();
  EXPECT_EQ(count_in(pb::JOB_RUNNING), 0);
  EXPECT_EQ(sim.show(kLongQueue), "PENDING PartitionTimeLimit");

  setting.set_value("60");
  must(sim.call(request));
  EXPECT_EQ(sim.show(2), "RUNNING n1");
  EXPECT_EQ(sim.show(kLongQueue), "PENDING Priority");
}

TEST_F(LongQueue, StartsJobsBetweenChangesThatKeepComing) {
  pb::Request request;
  request.mutable_update_partition()->set_name("main");
  request.mutable_update_partition()->set_edit(pb::EDIT_UPDATE);
  sim.is_hurried = true;
  must(sim.call(request));
  sim.exit_script(1);
  for (int change = 0; change < 100; ++change) sim.send(request);
  EXPECT_EQ(sim.show(2), "RUNNING n1");
}

TEST_F(LongQueue, IsCancelledInTurnsFromItsEnd) {
  const std::uint32_t successor = sim.submit("-d afterany:1 --nice=-5", 0);
  pb::Request request;
  request.mutable_act_on_jobs()->mutable_filter()->add_partitions("main");
  const SessionId session{1};
  sim.is_hurried = true;
  EXPECT_EQ(sim.send(request, 0, session), std::nullopt);
  catch_up();
  ASSERT_EQ(sim.late_replies[session].size(), 1);
  EXPECT_TRUE(sim.late_replies[session][0].has_acted());
  EXPECT_EQ(count_in(pb::JOB_CANCELLED), kLongQueue + 1);
  EXPECT_EQ(sim.times_started(successor) + sim.times_started(2), 0);
}

constexpr std::string_view kSmallSite = "NodeName=n[1-2] CPUs=1\n";

TEST(Reconfiguring, CountsTheJobsThatAreThereAgainstLimitsThatItTurnsOn) {
  Sim sim(kSmallSite);
  sim.sacctmgr("add account lab");
  sim.sacctmgr("add user ann account=lab MaxJobs=1");
  sim.submit();
  must(sim.reconfigure(fmt::format("AccountingStorageEnforce=limits\n{}", kSmallSite)));
  EXPECT_EQ(sim.show(sim.submit()), "PENDING AssocMaxJobsLimit");

  must(sim.reconfigure(kSmallSite));
  EXPECT_EQ(sim.show(2), "RUNNING n2");
  sim.exit_script(1);
  sim.exit_script(2);
  must(sim.reconfigure(fmt::format("AccountingStorageEnforce=limits\n{}", kSmallSite)));
  EXPECT_EQ(sim.show(sim.submit()), "RUNNING n1");
}

TEST(Reconfiguring, ChangesTheNumberOfLicensesAndKeepsThoseInUse) {
  Sim sim(fmt::format("Licenses=matlab:1\n{}", kSmallSite));
  sim.submit("-L matlab");
  sim.submit("-L matlab");
  must(sim.reconfigure(fmt::format("Licenses=matlab:1,ansys:1\n{}", kSmallSite)));
  EXPECT_EQ(sim.show(2), "PENDING Licenses");
  must(sim.reconfigure(fmt::format("Licenses=matlab:2\n{}", kSmallSite)));
  EXPECT_EQ(sim.show(2), "RUNNING n2");
}

TEST(Reconfiguring, RemovesAndAddsNodesTimeAfterTime) {
  Sim sim(kSmallSite);
  sim.submit();
  for (int time = 0; time < 2; ++time) {
    must(sim.reconfigure("NodeName=n1 CPUs=1\n"));
    EXPECT_FALSE(sim.try_submit("-w n2"));
  }
  must(sim.reconfigure(kSmallSite));
  sim.connect("n2");
  EXPECT_EQ(sim.show(sim.submit()), "RUNNING n2");
}

TEST(Reconfiguring, AppliesNewWeightsToTheJobsThatWait) {
  Sim sim(kSmallSite);
  sim.sacctmgr("add qos high priority=1");
  sim.submit("-N2");
  sim.submit("-N2");
  const std::uint32_t high = sim.submit("-N2 --qos=high");
  must(sim.reconfigure(fmt::format("PriorityWeightQOS=100\n{}", kSmallSite)));
  sim.exit_script(1);
  EXPECT_EQ(sim.show(high), "RUNNING n[1-2]");
}

TEST(Reconfiguring, AppliesAShorterMinJobAgeToJobsThatHaveEnded) {
  Sim sim(fmt::format("MinJobAge=0\n{}", kSmallSite));
  sim.exit_script(sim.submit());
  must(sim.reconfigure(fmt::format("MinJobAge=5\n{}", kSmallSite)));
  sim.pass(Seconds{10});
  EXPECT_THAT(sim.queue(), ::testing::IsEmpty());
}

TEST(Reconfiguring, AppliesAShorterSlurmdTimeoutToANodeThatIsSilent) {
  Sim sim(fmt::format("SlurmdTimeout=3000\n{}", kSmallSite));
  sim.disconnect("n2");
  must(sim.reconfigure(fmt::format("SlurmdTimeout=30\n{}", kSmallSite)));
  sim.pass(Seconds{40});
  EXPECT_TRUE(sim.node("n2").record().down());
  EXPECT_FALSE(sim.node("n1").record().down());
}

TEST(Reconfiguring, StartsNoJobUntilTheAgentsHaveFollowedAndGivesUpOnSilentOnes) {
  Sim sim(kSmallSite);
  sim.orders_are_lost = true;
  must(sim.reconfigure(kSmallSite));
  sim.orders_are_lost = false;
  const std::uint32_t job = sim.submit();
  EXPECT_EQ(sim.show(job), "PENDING Resources");
  sim.pass(Seconds{2});
  EXPECT_EQ(sim.times_started(job), 0);
  sim.connect("n2");
  EXPECT_EQ(sim.show(job), "RUNNING n2");
}

}  // namespace
}  // namespace spur::test
