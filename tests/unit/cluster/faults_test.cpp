// Daemons restart, links break and nodes reboot, and each job still runs as often as it should.
#include <gmock/gmock.h>

#include <random>

#include "unit/cluster/sim.hpp"

namespace spur::test {
namespace {

using ::testing::HasSubstr;

constexpr std::string_view kTwoNodes = "SlurmdTimeout=60\nNodeName=n[1-2] CPUs=2 RealMemory=1000 Gres=gpu:2";

TEST(Faults, AControllerThatHearsFewOfItsNodesRequeuesNothingAndSaysWhy) {
  Sim sim("SlurmdTimeout=60\nNodeName=n[1-5] CPUs=1");
  const auto job = sim.submit();
  for (const char* name : {"n1", "n2", "n3"}) sim.disconnect(name);
  sim.pass(Minutes{10});
  EXPECT_EQ(sim.show(job), "RUNNING n1");
  EXPECT_THAT(sim.node("n1").record().outage().reason(), HasSubstr("too few"));

  // A witness that has only just come back may have renewed the lease a moment ago.
  sim.connect("n2");
  sim.pass(Seconds{40});
  EXPECT_EQ(sim.show(job), "RUNNING n1");
  sim.pass(Seconds{20});
  EXPECT_EQ(sim.record(job).attempt(), 1);
}

TEST(Faults, AJobThatWasNotReplacedGoesOnWhenItsNodeReturns) {
  Sim sim("SlurmdTimeout=60\nNodeName=n[1-3] CPUs=1");
  const auto job = sim.submit();
  for (const char* name : {"n1", "n2"}) sim.disconnect(name);
  sim.pass(Minutes{10});
  sim.connect("n1");
  sim.pass(Minutes{10});
  EXPECT_EQ(sim.show(job), "RUNNING n1");
  EXPECT_EQ(sim.times_started(job), 1);
}

TEST(Faults, SettingASilentNodeDownRequeuesItsJobOnceTheLeaseIsOver) {
  Sim sim("SlurmdTimeout=60\nNodeName=n[1-3] CPUs=1");
  const auto job = sim.submit();
  for (const char* name : {"n1", "n2"}) sim.disconnect(name);
  sim.update_node("n1", pb::UpdateNodes::DOWN);
  sim.pass(Seconds{40});
  EXPECT_EQ(sim.times_started(job), 1);
  sim.pass(Seconds{10});
  EXPECT_EQ(sim.show(job), "RUNNING n3");
}

TEST(Faults, TheQueueSurvivesARestart) {
  Sim sim(kTwoNodes);
  const auto running = sim.submit("-N2 --gres=gpu:2");
  const auto waiting = sim.submit("--gres=gpu:1");
  const auto held = sim.submit("--hold");
  sim.restart_controller();
  EXPECT_EQ(sim.show(running), "RUNNING n[1-2]");
  EXPECT_EQ(sim.show(waiting), "PENDING Resources");
  EXPECT_EQ(sim.show(held), "PENDING JobHeldUser");
  EXPECT_EQ(sim.submit(), held + 1);
  sim.exit_script(running);
  EXPECT_EQ(sim.show(waiting), "RUNNING n1");
  EXPECT_EQ(sim.times_started(running), 1);
}

TEST(Faults, ASubmissionSentAgainAfterARestartMakesOneJob) {
  Sim sim(kTwoNodes);
  pb::Request request;
  request.set_id("the same");
  *request.mutable_submit() = submission("--hold");
  const auto first = must(sim.call(request, kAnn)).submitted().job();
  sim.restart_controller();
  EXPECT_EQ(must(sim.call(request, kAnn)).submitted().job(), first);
  EXPECT_EQ(sim.queue().size(), 1);
  EXPECT_NE(must(sim.call(request, kBob)).submitted().job(), first);
}

TEST(Faults, ALaunchThatWasLostIsSentAgain) {
  Sim sim(kTwoNodes);
  sim.orders_are_lost = true;
  const auto job = sim.submit("-w n1");
  sim.orders_are_lost = false;
  EXPECT_EQ(sim.times_started(job), 0);
  sim.restart_controller();
  EXPECT_EQ(sim.times_started(job), 1);
  EXPECT_EQ(sim.record(job).restarts(), 0);
}

TEST(Faults, AJobCancelledBeforeItsLaunchArrivesNeverStarts) {
  Sim sim(kTwoNodes);
  sim.orders_are_lost = true;
  const auto job = sim.submit("-w n1");
  ASSERT_TRUE(sim.act(pb::ActOnJobs::CANCEL, "1"));
  sim.orders_are_lost = false;
  sim.restart_controller();
  EXPECT_EQ(sim.show(job), "CANCELLED");
  EXPECT_EQ(sim.times_started(job), 0);
}

TEST(Faults, AnEndDuringABreakIsHeardAfterwards) {
  Sim sim(kTwoNodes);
  const auto job = sim.submit("-w n1");
  sim.disconnect("n1");
  sim.exit_script(job, 7);
  EXPECT_EQ(sim.show(job), "RUNNING n1");
  sim.connect("n1");
  EXPECT_EQ(sim.record(job).exit().code(), 7);
  EXPECT_EQ(sim.claims_on("n1"), 0);
}

TEST(Faults, ARebootRequeuesWhatMayBeRequeued) {
  Sim sim(kTwoNodes);
  const auto again = sim.submit("-w n1");
  const auto once = sim.submit("-w n1 --no-requeue");
  sim.reboot("n1");
  EXPECT_EQ(sim.show(again), "RUNNING n1");
  EXPECT_EQ(sim.record(again).restarts(), 1);
  EXPECT_EQ(sim.show(once), "NODE_FAIL");
}

TEST(Faults, ASilentNodeLosesItsJobsAndTakesNoneUntilTheStaleCopiesAreGone) {
  Sim sim(kTwoNodes);
  const auto job = sim.submit();
  sim.disconnect("n1");
  sim.pass(Seconds{59});
  EXPECT_EQ(sim.show(job), "RUNNING n1");
  sim.pass(Seconds{2});
  EXPECT_EQ(sim.show(job), "RUNNING n2");
  EXPECT_TRUE(sim.node("n1").record().down());

  sim.stops_are_slow = true;
  sim.connect("n1");
  const auto next = sim.submit("-w n1");
  EXPECT_EQ(sim.show(next), "PENDING ReqNodeNotAvail");
  sim.let_stopped_runs_end();
  EXPECT_EQ(sim.show(next), "RUNNING n1");
}

TEST(Faults, AControllerThatSleptDoesNotBlameItsNodes) {
  Sim sim(kTwoNodes);
  const auto job = sim.submit();
  sim.disconnect("n2");
  sim.jump_clock(std::chrono::hours{8});
  sim.pass(Seconds{61});
  EXPECT_EQ(sim.show(job), "RUNNING n1");
  EXPECT_EQ(sim.times_started(job), 1);
  EXPECT_TRUE(sim.node("n2").record().down());
}

TEST(Faults, NoKillOutlivesAnyNodeButTheScripts) {
  Sim sim(kTwoNodes);
  const auto job = sim.submit("-N2 --no-kill --no-requeue");
  sim.reboot("n2");
  EXPECT_EQ(sim.show(job), "RUNNING n[1-2]");
  sim.reboot("n1");
  EXPECT_EQ(sim.show(job), "NODE_FAIL");
}

TEST(Faults, ResourcesAreFreeOnlyWhenTheProcessesAreGone) {
  Sim sim(kTwoNodes);
  sim.stops_are_slow = true;
  const auto stuck = sim.submit("-w n1 --gres=gpu:2");
  const auto next = sim.submit("-w n1 --gres=gpu:1");
  ASSERT_TRUE(sim.act(pb::ActOnJobs::CANCEL, "1"));
  sim.restart_controller();
  EXPECT_EQ(sim.show(stuck), "COMPLETING");
  EXPECT_EQ(sim.show(next), "PENDING Resources");
  EXPECT_EQ(sim.show(sim.submit("-w n1")), "RUNNING n1");
  sim.let_stopped_runs_end();
  EXPECT_EQ(sim.show(next), "RUNNING n1");
}

TEST(Faults, ALaunchThatADyingAgentDroppedIsSentAgainAndHarmsNothing) {
  Sim sim(kTwoNodes);
  const auto job = sim.submit("-N2 --no-requeue");
  pb::RunEnd end;
  end.set_cause(pb::RunEnd::NEVER_STARTED);
  sim.end_run("n2", run_of(sim.record(job)), end);
  sim.pass(Seconds{1});
  EXPECT_EQ(sim.show(job), "RUNNING n[1-2]");
  EXPECT_EQ(sim.claims_on("n2"), 1);
  EXPECT_EQ(sim.record(job).attempt(), 0);
}

TEST(Faults, ABrokenSpoolDrainsTheNodeAndCostsTheJobNothing) {
  Sim sim(kTwoNodes);
  const auto job = sim.submit("--no-requeue");
  pb::RunEnd end;
  end.set_cause(pb::RunEnd::NEVER_STARTED);
  end.set_node_at_fault(true);
  end.set_detail("No space left on device");
  sim.end_run("n1", run_of(sim.record(job)), end);
  sim.pass(Seconds{1});
  EXPECT_EQ(sim.show(job), "RUNNING n2");
  EXPECT_EQ(sim.record(job).restarts(), 0);
  EXPECT_EQ(sim.node("n1").record().outage().reason(), "No space left on device");
}

TEST(Faults, AJobWhosePrologFailsIsHeldUnlessTheSiteSaysOtherwise) {
  for (const bool holds : {true, false}) {
    Sim sim(std::string(holds ? "" : "SchedulerParameters=nohold_on_prolog_fail\n").append(kTwoNodes));
    const auto job = sim.submit("--no-requeue");
    pb::RunEnd end;
    end.set_cause(pb::RunEnd::NEVER_STARTED);
    end.set_node_at_fault(true);
    end.set_prolog_failed(true);
    end.set_detail("Prolog error");
    sim.end_run("n1", run_of(sim.record(job)), end);
    sim.pass(Seconds{1});
    EXPECT_EQ(sim.show(job), holds ? "PENDING launch failed requeued held" : "RUNNING n2");
  }
}

TEST(Faults, AnEmptyStoreKillsNothingUntilTheNodeIsResumed) {
  Sim sim(kTwoNodes);
  sim.submit("-w n1");
  sim.replace_store();
  EXPECT_THAT(sim.node("n1").record().outage().reason(), HasSubstr("job 1"));
  EXPECT_EQ(sim.claims_on("n1"), 1);
  sim.update_node("n1", pb::UpdateNodes::RESUME);
  EXPECT_EQ(sim.claims_on("n1"), 0);
  EXPECT_FALSE(sim.node("n1").record().drained());
}

TEST(Faults, ANodeSetDownStaysDownThroughARestart) {
  Sim sim("ReturnToService=2\nNodeName=n1 CPUs=1");
  sim.update_node("n1", pb::UpdateNodes::DOWN);
  sim.restart_controller();
  EXPECT_EQ(sim.show(sim.submit()), "PENDING ReqNodeNotAvail");
}

class RandomFaults : public ::testing::TestWithParam<unsigned> {};

// Sim checks ownership and single starts at every launch.
TEST_P(RandomFaults, LeaveNothingBehind) {
  std::mt19937 random(GetParam());
  const auto pick = [&](const auto& choices) { return choices[random() % choices.size()]; };
  const std::vector<std::string> nodes{"n1", "n2", "n3"};
  const std::vector<std::string> requests{
      "",    "-N2 -t5",   "--gres=gpu:1",       "--gres=shard:1 -t9", "-a 1-3%2", "--exclusive",
      "-G3", "-n1 : -n2", "-J one -d singleton"};
  const std::vector actions{pb::ActOnJobs::CANCEL, pb::ActOnJobs::REQUEUE, pb::ActOnJobs::HOLD, pb::ActOnJobs::RELEASE};
  Sim sim("SlurmdTimeout=30\nMinJobAge=20\nNodeName=n[1-3] CPUs=4 RealMemory=1000 Gres=gpu:2,shard:4");
  for (int turn = 0; turn < 150; ++turn) {
    const std::vector<pb::JobInfo> queue = sim.queue();
    const std::string job = queue.empty() ? "1" : std::to_string(pick(queue).record().id());
    sim.stops_are_slow = random() % 3 == 0;
    switch (random() % 10) {
      case 0:
        sim.restart_controller();
        break;
      case 1:
        random() % 2 == 0 ? sim.reboot(pick(nodes)) : sim.disconnect(pick(nodes));
        break;
      case 2:
        sim.pass(Seconds{random() % 40});
        break;
      case 3:
        std::ignore = sim.act(pick(actions), job);
        break;
      case 4:
        sim.let_stopped_runs_end();
        break;
      case 5:
      case 6:
        sim.exit_script(job, random() % 2);
        break;
      default:
        std::ignore = sim.try_submit(pick(requests) + (random() % 4 == 0 ? " -d afterany:" + job : ""));
    }
  }

  sim.stops_are_slow = false;
  sim.restart_controller();
  sim.let_stopped_runs_end();
  ASSERT_TRUE(sim.act(pb::ActOnJobs::RELEASE, ""));
  for (int round = 0; round < 200 && !sim.queue().empty(); ++round) {
    sim.exit_script("");
    sim.pass(Seconds{1});
  }
  EXPECT_EQ(sim.show(""), "");
  for (const std::string& node : nodes) EXPECT_EQ(sim.claims_on(node) + sim.node(node).jobs(), 0) << node;
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomFaults, ::testing::Range(1U, 13U));

TEST(Faults, AFaultyGpuIsFencedAndItsJobStartsAgainOnAnother) {
  Sim sim("NodeName=g1 CPUs=8 Gres=gpu:3");
  const auto victim = sim.submit("--gres=gpu:1");
  const auto neighbour = sim.submit("--gres=gpu:1");
  sim.report_faulty_gpus("g1", {0});
  EXPECT_EQ(sim.times_started(victim), 2);
  EXPECT_EQ(sim.record(victim).nodes(0).gpus(0).index(), 2);
  EXPECT_EQ(sim.times_started(neighbour), 1);

  const auto whole = sim.submit("--gres=gpu:3");
  sim.exit_script(victim);
  sim.exit_script(neighbour);
  sim.restart_controller();
  EXPECT_EQ(sim.show(whole), "PENDING ReqNodeNotAvail");
  sim.report_faulty_gpus("g1", {});
  EXPECT_EQ(sim.show(whole), "RUNNING g1");
}

}  // namespace
}  // namespace spur::test
