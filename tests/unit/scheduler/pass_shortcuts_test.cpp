// The scheduler skips, caches and postpones. A plain pass that does none of that must make the same decisions. Both
// use the real placement, which tests/unit/cluster/twin_test.cpp checks independently.
#include <gtest/gtest.h>

#include <random>

#include "unit/scheduler/test_nodes.hpp"

namespace spur::test {
namespace {

constexpr std::string_view kMixedCluster =
    "NodeName=c[1-5] CPUs=8 RealMemory=8000 Feature=cpu\n"
    "NodeName=g[1-4] CPUs=8 RealMemory=16000 Gres=gpu:4,shard:8";

struct Waiting {
  pb::Resources resources;
  Minutes limit;
};

// Minus the priority, and the id.
using NaiveQueue = std::map<std::pair<std::int64_t, JobId>, Waiting>;
using Starts = std::vector<std::pair<JobId, std::string>>;

std::string spell_out(const Allocation& allocation) {
  std::string text;
  for (const Placed& placed : allocation.front()) text += placed.node_alloc.share.SerializeAsString();
  return text;
}

QueueRequest ask_with_nice(const TestNodes& nodes, const Waiting& job, std::int64_t nice) {
  QueueRequest request = nodes.request(job.resources, job.limit);
  request.components.front().assoc.nice = static_cast<std::int32_t>(nice);
  return request;
}

// Looks at every job and every node, works out each shape afresh, and reserves as it goes.
Starts naive_pass(TestNodes& nodes, const NaiveQueue& queue, Time now) {
  Starts starts;
  const SchedNodes& sched_nodes = nodes.scheduler.sched_nodes();
  Timeline timeline(sched_nodes, nodes.site.policy, now);
  std::set<std::string> blocked;
  for (const auto& [rank, job] : queue) {
    const QueueRequest request = ask_with_nice(nodes, job, rank.first);
    const std::string key = fmt::format("{} {} {}", rank.first, job.limit.count(), job.resources.SerializeAsString());
    if (blocked.contains(key)) continue;
    const Shape shape =
        must(Shape::make(request, sched_nodes, nodes.site.policy)).narrowed([](NodeId) { return true; });
    if (const auto slot = timeline.start_now(shape)) {
      nodes.occupy(rank.second, slot->allocation, now + job.limit);
      starts.emplace_back(rank.second, spell_out(slot->allocation));
      continue;
    }
    blocked.insert(key);
    if (blocked.size() <= nodes.site.policy.backfill_depth) timeline.reserve(timeline.earliest(shape).value());
  }
  return starts;
}

class PlainAndQuickPasses : public ::testing::TestWithParam<unsigned> {};

TEST_P(PlainAndQuickPasses, StartTheSameJobsOnTheSameDevices) {
  const std::vector<std::string> requests{"",
                                          "-c4",
                                          "-n12",
                                          "-N2 --exclusive",
                                          "--gres=gpu:2 -c2",
                                          "-G6",
                                          "--gres=shard:1",
                                          "--mem=6000",
                                          "-N3 -C cpu -c2",
                                          "-N1-4 -c3",
                                          "-N1 -n6 --mem-per-cpu=900",
                                          "-N2 -n14",
                                          "--gres=gpu:1 -c5 -x g2",
                                          "--gres=shard:2 --mem=3000",
                                          "-n3 -c4 --contiguous",
                                          "-c2 -w c2"};
  std::mt19937 random(GetParam());
  TestNodes real(kMixedCluster);
  TestNodes twin(kMixedCluster);
  real.site.policy.backfill_depth = twin.site.policy.backfill_depth = 3;
  NaiveQueue queue;
  // Odd seeds bring jobs so fast, and of so many shapes, that most of the queue is sifted and not walked.
  const bool rush = GetParam() % 2 == 1;
  std::multimap<Time, JobId> endings;
  std::size_t started = 0;
  Time now = from_epoch(1'000'000);

  for (std::uint32_t id = 1; id <= 200; ++id) {
    now += Seconds{random() % (rush ? 40 : 200)};
    for (; !endings.empty() && endings.begin()->first <= now; endings.erase(endings.begin())) {
      for (const NodeId node : *real.partition.nodes) {
        real.scheduler.vacate(endings.begin()->second, node);
        twin.scheduler.vacate(endings.begin()->second, node);
      }
    }
    const auto nice = static_cast<std::int64_t>(random() % 3);
    const Waiting& job = queue[{nice, JobId{id}}] = {resources(requests[random() % requests.size()]),
                                                     Minutes{rush ? 1 + random() % 40 : 10 * (1 + random() % 3)}};
    // The twin's own queue only tells it the mix of requests.
    for (TestNodes* nodes : {&real, &twin}) {
      nodes->scheduler.enqueue(
          {.rank = {.submission = JobId{id}, .job = JobId{id}},
           .shape_queues = {must(nodes->scheduler.shape_queue_for(ask_with_nice(*nodes, job, nice)))}});
    }

    while (real.scheduler.has_work()) {
      const Starts expected = naive_pass(twin, queue, now);
      Starts actual;
      while (const auto decision = real.scheduler.decide(now)) {
        const JobId starter = decision->job;
        const Slot& slot = decision->start.value().slot;
        real.scheduler.dequeue(starter);
        real.occupy(starter, slot.allocation, now + *slot.time_limit);
        actual.emplace_back(starter, spell_out(slot.allocation));
        endings.emplace(now + Duration{*slot.time_limit} * (1 + random() % 4) / 4, starter);
        std::erase_if(queue, [&](const auto& entry) { return entry.first.second == starter; });
      }
      ASSERT_EQ(actual, expected) << "after job " << id;
      started += actual.size();
    }
  }
  EXPECT_GT(started, 40);
  EXPECT_GT(queue.size(), rush ? 64 : 0);
}

INSTANTIATE_TEST_SUITE_P(Seeds, PlainAndQuickPasses, ::testing::Range(1U, 7U));

// Each of 400 nodes has one of its two CPUs busy.
class HalfFull : public ::testing::Test {
 protected:
  HalfFull() {
    enqueue(1, "-N400", Minutes{60});
    nodes.occupy(JobId{1}, nodes.scheduler.decide(now).value().start.value().slot.allocation, now + Minutes{60});
    nodes.scheduler.dequeue(JobId{1});
    nodes.scheduler.take_effort();
  }

  void enqueue(std::uint32_t id, std::string_view options, Minutes limit) {
    nodes.scheduler.enqueue(
        {.rank = {.submission = JobId{id}, .job = JobId{id}},
         .shape_queues = {must(nodes.scheduler.shape_queue_for(nodes.request(resources(options), limit)))}});
  }

  TestNodes nodes{"NodeName=n[1-400] CPUs=2"};
  Time now = from_epoch(1'000'000);
};

TEST_F(HalfFull, ReachesTheTailOfAQueueThatOneRoundCannotCover) {
  // Only a look at every node shows that these do not fit.
  for (std::uint32_t id = 2; id < 300; ++id) enqueue(id, "-N2 -n3 --contiguous", Minutes{id});
  enqueue(300, "", Minutes{1});

  EXPECT_FALSE(nodes.scheduler.decide(now));
  EXPECT_TRUE(nodes.scheduler.has_work());
  EXPECT_EQ(nodes.scheduler.decide(now).value().job, JobId{300});
}

TEST_F(HalfFull, FindsTheJobThatFitsWithoutALookAtThoseThatCannot) {
  for (std::uint32_t id = 2; id < 2000; ++id) enqueue(id, "-c2", Minutes{id});
  enqueue(2000, "", Minutes{1});

  EXPECT_EQ(nodes.scheduler.decide(now).value().job, JobId{2000});
  EXPECT_EQ(nodes.scheduler.take_effort().shapes_looked_at, nodes.site.policy.backfill_depth + 1);
}

TEST(Timeline, ReservesTheFirstMomentAtWhichAJobFits) {
  TestNodes nodes(kMixedCluster);
  const SchedNodes& sched_nodes = nodes.scheduler.sched_nodes();
  const Time now = from_epoch(1'000'000);
  const auto shape_of = [&](std::string_view options) {
    return must(Shape::make(nodes.request(resources(options), Minutes{5}), sched_nodes, nodes.site.policy));
  };
  const auto fits = [&](const Shape& shape) {
    return shape.place(AssumedLoads(sched_nodes, AssumedLoads::Basis::kPresent), nodes.site.policy);
  };
  std::mt19937 random(1);
  std::multimap<Time, JobId> endings;
  std::uint32_t id = 0;
  for (const char* filler : {"--gres=gpu:1", ""}) {
    while (const auto allocation = fits(shape_of(filler))) {
      const auto ending = endings.emplace(now + Minutes{1 + random() % 100}, JobId{++id});
      nodes.occupy(ending->second, *allocation, ending->first);
    }
  }
  std::map<std::string, Time> expected;
  for (const char* options :
       {"-c5", "-n40", "-N2 -n14", "-N3 --exclusive", "-G9", "-N1 -G4 -n6", "-N2 -n12 --contiguous"})
    expected[options] = Timeline(sched_nodes, nodes.site.policy, now).earliest(shape_of(options)).value().start;

  for (const auto& [time, job] : endings) {
    for (const NodeId node : *nodes.partition.nodes) nodes.scheduler.vacate(job, node);
    if (std::prev(endings.upper_bound(time))->second != job) continue;
    for (const auto& [options, start] : expected)
      EXPECT_EQ(fits(shape_of(options)).has_value(), time >= start) << options;
  }
}

}  // namespace
}  // namespace spur::test
