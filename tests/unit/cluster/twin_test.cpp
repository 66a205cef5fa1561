// The controller and a naive scheduler get the same jobs, under limits, overlapping partitions, reservations and
// preemption. After every event they must be running the same jobs on the same nodes.
#include <gtest/gtest.h>

#include <random>

#include "unit/cluster/naive_scheduler.hpp"
#include "unit/cluster/sim.hpp"

namespace spur::test {
namespace {

constexpr std::string_view kTwinCluster = R"(
SlurmdTimeout=0
MinJobAge=1
KillWait=60
SchedulerParameters=reservation_depth=1
AccountingStorageEnforce=limits
PreemptType=preempt/qos
PreemptMode=CANCEL
NodeName=n1 CPUs=1 Weight=1
NodeName=n2 CPUs=1 Weight=2
NodeName=n3 CPUs=1 Weight=3
NodeName=n4 CPUs=1 Weight=4
NodeName=n5 CPUs=1 Weight=5
NodeName=n6 CPUs=1 Weight=6
PartitionName=urgent Nodes=n[2-6] PriorityTier=4
PartitionName=spare Nodes=n[1-6] PriorityTier=3
PartitionName=left Nodes=n[1-4] PriorityTier=2
PartitionName=right Nodes=n[3-6] PriorityTier=1
)";

class ClusterTwins : public ::testing::TestWithParam<unsigned> {
 protected:
  ClusterTwins() {
    sim.stops_are_slow = true;
    sim.pass(Duration{500});  // Records count whole seconds.
    sim.sacctmgr("add account lab");
    sim.sacctmgr("add qos spare");
    sim.sacctmgr("add qos urgent preempt=spare");
    sim.sacctmgr("add user ann,bob,cat account=lab qos=normal,spare,urgent defaultqos=normal");
    limit("ann", 3);
    twin.reservations = {{"course", {3, 4}, 40, 70}, {"repair", {5, 6}, 110, 125}};
    for (const naive::Reservation& reservation : twin.reservations) reserve(reservation);
  }

  int below(int bound) { return static_cast<int>(random() % bound); }

  static std::string names_of(const naive::Nodes& nodes) {
    std::vector<std::string> names;
    for (const int node : nodes) names.push_back(fmt::format("n{}", node));
    return join(names, ",");
  }

  void limit(const std::string& user, std::size_t nodes) {
    sim.sacctmgr(fmt::format("modify user {} set GrpTRES=cpu={}", user, nodes));
    twin.most_nodes[user] = nodes;
  }

  void reserve(const naive::Reservation& reservation) {
    pb::Request request;
    pb::ChangeReservation& change = *request.mutable_change_reservation();
    change.set_edit(pb::EDIT_CREATE);
    change.set_name(reservation.name);
    change.set_start_time(to_epoch(sim.now() + Minutes{reservation.from}));
    change.set_minutes(reservation.until - reservation.from);
    change.add_users()->set_list("ann,bob,cat");
    change.add_nodes()->set_list(names_of(reservation.nodes));
    must(sim.call(request));
  }

  void submit() {
    const std::vector<std::vector<const naive::Partition*>> choices{{&urgent}, {&spare}, {&spare},
                                                                    {&left},   {&right}, {&left, &right}};
    const auto [user, uid] =
        std::array{std::pair("ann", kAnn), std::pair("bob", kBob), std::pair("cat", kCat)}.at(below(3));
    naive::Job job{.user = user, .partitions = choices.at(below(6)), .limit = 3 + below(12)};
    std::vector<std::string> partitions;
    for (const naive::Partition* partition : job.partitions) partitions.push_back(partition->name);
    std::string options = fmt::format("-p {} -t {}", join(partitions, ","), job.limit);
    if (job.partitions.front()->tier < spare.tier) {
      job.width = 1 + below(3);
      if (job.width < 3 && now < 50 && below(3) == 0) job.reservation = &twin.reservations.front();
    } else {
      options += " --qos=" + partitions.front();
    }
    if (job.reservation != nullptr) options += " --reservation=" + job.reservation->name;
    job.id = sim.submit(fmt::format("{} -N{}", options, job.width), uid);
    // A job ends by itself, before its limit and before its reservation does.
    lengths[job.id] = 1 + below(job.limit - 1);
    twin.jobs[job.id] = job;
  }

  std::optional<std::uint32_t> job_that_is_due() const {
    for (const auto& [id, job] : twin.jobs) {
      const bool must_leave = job.reservation != nullptr && now + 1 >= job.reservation->until;
      if (must_leave || (!job.nodes.empty() && job.start + lengths.at(id) <= now)) return id;
    }
    return std::nullopt;
  }

  void compare() {
    twin.schedule(now);
    std::map<std::uint32_t, std::string> expected;
    for (const auto& [id, job] : twin.jobs)
      if (!job.completing)
        expected[id] = job.nodes.empty() ? "" : job.partitions.front()->name + " " + names_of(job.nodes);
    std::map<std::uint32_t, std::string> actual;
    for (const pb::JobInfo& info : sim.queue()) {
      const pb::JobRecord& job = info.record();
      std::vector<std::string> nodes;
      for (const pb::NodeShare& share : job.nodes()) nodes.push_back(share.node());
      if (!has_ended(job.state())) actual[job.id()] = nodes.empty() ? "" : job.partition() + " " + join(nodes, ",");
    }
    ASSERT_EQ(actual, expected) << "in minute " << now << ", where the twin has\n" << twins_jobs();
  }

  void settle() {
    ASSERT_NO_FATAL_FAILURE(compare());
    while (twin.release()) {
      sim.let_stopped_runs_end();
      ASSERT_NO_FATAL_FAILURE(compare());
    }
  }

  std::string twins_jobs() const {
    std::string text;
    for (const auto& [id, job] : twin.jobs) {
      text += fmt::format("{} of {}:", id, job.user);
      for (const naive::Partition* partition : job.partitions) text += " " + partition->name;
      text +=
          fmt::format(" -N{} -t{} {}", job.width, job.limit, job.reservation != nullptr ? job.reservation->name : "");
      text += job.nodes.empty() ? "\n" : fmt::format(" on {} until {}\n", names_of(job.nodes), job.start + job.limit);
    }
    return text;
  }

  const naive::Partition urgent{"urgent", {2, 3, 4, 5, 6}, 4, false, true};
  const naive::Partition spare{"spare", {1, 2, 3, 4, 5, 6}, 3, true};
  const naive::Partition left{"left", {1, 2, 3, 4}, 2};
  const naive::Partition right{"right", {3, 4, 5, 6}, 1};
  std::mt19937 random{GetParam()};
  Sim sim{kTwinCluster};
  naive::Scheduler twin;
  std::map<std::uint32_t, int> lengths;
  int now = 0;
};

TEST_P(ClusterTwins, RunTheSameJobsOnTheSameNodes) {
  while (++now <= 300) {
    sim.pass(Minutes{1});
    ASSERT_NO_FATAL_FAILURE(settle());
    while (const std::optional<std::uint32_t> id = job_that_is_due()) {
      must(sim.act(pb::ActOnJobs::CANCEL, std::to_string(*id)));
      twin.end(*id, now);
      ASSERT_NO_FATAL_FAILURE(settle());
    }
    if (now % 25 == 0) {
      limit("bob", 3 + below(3));
    } else if (below(4) != 0) {
      submit();
    }
    ASSERT_NO_FATAL_FAILURE(settle());
  }
  EXPECT_GT(twin.preemptions, 0);
  EXPECT_GT(twin.backfills, 0);
  EXPECT_GT(twin.bars, 0);
}

INSTANTIATE_TEST_SUITE_P(Seeds, ClusterTwins, ::testing::Range(1U, 21U));

}  // namespace
}  // namespace spur::test
