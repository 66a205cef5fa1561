#include <gmock/gmock.h>

#include <random>
#include <set>

#include "unit/scheduler/placing.hpp"

namespace spur::test {
namespace {

// Each socket has four cores, and then two GPUs of two shards.
Placing nodes_with_sockets(std::string_view names, int sockets = 2) {
  return Placing(fmt::format("NodeName={} Sockets={} CoresPerSocket=4 Gres=gpu:a100:{},shard:{}", names, sockets,
                             2 * sockets, 4 * sockets),
                 [](pb::Hardware& hardware) {
                   for (int gpu = 0; gpu < hardware.gpus_size(); ++gpu) {
                     for (int core = 0; core < 4; ++core) hardware.mutable_gpus(gpu)->add_cores(gpu / 2 * 4 + core);
                   }
                 });
}

std::string enforcing(std::string_view options) { return fmt::format("{} --gres-flags=enforce-binding", options); }

TEST(EnforcedBinding, PassesOverAGpuWhoseSocketIsFull) {
  Placing place = nodes_with_sockets("g1");
  EXPECT_EQ(place("-c3 --gres=gpu:1"), "g1 t1 c0-2 g0");
  EXPECT_EQ(place(enforcing("-c2 --gres=gpu:1")), "g1 t1 c4-5 g2");
  EXPECT_EQ(place(enforcing("-c3 --gres=gpu:1")), "waits");
  EXPECT_EQ(place(enforcing("-c3 --gres=shard:1")), "waits");
  EXPECT_EQ(place(enforcing("-c2 --gres=shard:1")), "g1 t1 c6-7 g3");
}

TEST(EnforcedBinding, TheLastFlagWins) {
  EXPECT_EQ(nodes_with_sockets("g1")(enforcing("-c5 --gres=gpu:1") + " --gres-flags=Disable-Binding"), "g1 t1 c0-4 g0");
}

TEST(EnforcedBinding, OneCpuWaitsForTwoGpusOnOneSocket) {
  Placing place = nodes_with_sockets("g1");
  EXPECT_EQ(place(enforcing("-c5 --gres=gpu:2")), "g1 t1 c0-2,4-5 g0,2");
  EXPECT_EQ(place(enforcing("--gres=gpu:2")), "waits");
  EXPECT_EQ(place(enforcing("-n2 -G2")), "g1 t2 c3,6 g1,3");
}

TEST(EnforcedBinding, GpusOnTwoSocketsGetACoreOnEach) {
  EXPECT_EQ(nodes_with_sockets("g1")(enforcing("--gres=gpu:4")), "g1 t1 c0,4 g0,1,2,3");
}

TEST(EnforcedBinding, TasksSpillToAnotherNodeRatherThanToAnotherSocket) {
  EXPECT_EQ(nodes_with_sockets("g[1-2]")(enforcing("-n8 --gres=gpu:1")), "g1 t4 c0-3 g0; g2 t4 c0-3 g0");
}

TEST(EnforcedBinding, ANodeThatOffersMoreThanItCanBindIsPassedOver) {
  Placing place = nodes_with_sockets("g[1-2]");
  EXPECT_EQ(place(enforcing("-c5 --gres=gpu:2 -w g1")), "g1 t1 c0-2,4-5 g0,2");
  EXPECT_EQ(place(enforcing("-G2")), "g2 t1 c0 g0,1");
}

TEST(EnforcedBinding, WhatCanNeverBindIsRefusedWithTheCause) {
  Placing place = nodes_with_sockets("g[1-2]");
  EXPECT_THAT(place(enforcing("-c5 --gres=gpu:1")), testing::HasSubstr("drop --gres-flags=enforce-binding"));
  EXPECT_THAT(place(enforcing("-N2 -n12 -G2")), testing::HasSubstr("drop --gres-flags=enforce-binding"));
  EXPECT_THAT(place(enforcing("-c9 --gres=gpu:1")), testing::HasSubstr("needs 9 CPUs on a node"));
}

TEST(EnforcedBinding, ChangesNothingWithoutGpusTheirCoresOrOtherJobs) {
  EXPECT_EQ(nodes_with_sockets("g1")(enforcing("-c8")), "g1 t1 c0-7");
  EXPECT_EQ(nodes_with_sockets("g1")(enforcing("-c8 --gres=gpu:1 --exclusive")), "g1 t1 c0-7 g0,1,2,3");
  EXPECT_EQ(Placing("NodeName=g1 Sockets=2 CoresPerSocket=4 Gres=gpu:4")(enforcing("-c8 --gres=gpu:1")),
            "g1 t1 c0-7 g0");
}

TEST(EnforcedBinding, EveryJobThatStartsIsWholeAndHasNoFarCpu) {
  struct Request {
    std::string_view options;
    std::uint32_t tasks;
    int gpus;
  };
  const std::vector<Request> requests{{"-c3 --gres=gpu:1", 1, 1},
                                      {"-N2 -c2 --gres=gpu:2", 2, 4},
                                      {"-n7 -G3", 7, 3},
                                      {"-n3 -c2 --gpus-per-task=1", 3, 3},
                                      {"-G4 --ntasks-per-gpu=3", 12, 4},
                                      {"-G2 --cpus-per-gpu=3", 1, 2},
                                      {"-c2 --gres=shard:1", 1, 1},
                                      {"-N1 -n5 --gres=gpu:3", 5, 3},
                                      {"-N2 -n6 -G5 --spread-job", 6, 5},
                                      {"-G3", 1, 3}};
  std::size_t started = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    Placing place = nodes_with_sockets("g[1-4]", 2 + static_cast<int>(seed % 3));
    for (int round = 0; round < 12; ++round) {
      place(fmt::format("-c{} --gres=gpu:{} -w g{}", 1 + random() % 3, random() % 2, 1 + random() % 4));
      const Request& request = requests[random() % requests.size()];
      const std::string placed = place(enforcing(request.options));
      if (placed == "waits") continue;
      SCOPED_TRACE(fmt::format("seed {}: {} got {}", seed, request.options, placed));
      std::uint32_t tasks = 0;
      int gpus = 0;
      for (const pb::NodeShare& share : place.job.nodes()) {
        std::set<std::uint32_t> sockets;
        for (const pb::GpuShare& gpu : share.gpus()) sockets.insert(gpu.index() / 2);
        for (const std::uint32_t cpu : share.cpus()) ASSERT_THAT(sockets, testing::Contains(cpu / 4));
        ASSERT_GE(share.cpus_size(), share.tasks());
        tasks += share.tasks();
        gpus += share.gpus_size();
      }
      ASSERT_GE(tasks, request.tasks);
      ASSERT_EQ(gpus, request.gpus);
      ++started;
    }
  }
  EXPECT_GT(started, 500);
}

}  // namespace
}  // namespace spur::test
