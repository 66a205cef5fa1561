#include "scheduler/placement/locality.hpp"

#include <gmock/gmock.h>

#include <numeric>

#include "scheduler/steps/step_layout.hpp"

namespace spur::test {
namespace {

using testing::ElementsAre;
using Numbers = std::vector<std::uint32_t>;

Numbers up_to(std::uint32_t end) {
  Numbers numbers(end);
  std::iota(numbers.begin(), numbers.end(), 0U);
  return numbers;
}

// Two sockets, each of two NUMA nodes, each of two cores with two threads. A GPU is given as its NUMA node.
pb::Hardware node_with(const Numbers& homes,
                       const std::function<std::uint32_t(std::uint32_t, std::uint32_t)>& links = {}) {
  pb::Hardware hardware;
  hardware.set_cpus(16);
  hardware.set_sockets(2);
  hardware.set_cores_per_socket(4);
  hardware.set_threads_per_core(2);
  for (std::uint32_t a = 0; a < homes.size(); ++a) {
    pb::Gpu& gpu = *hardware.add_gpus();
    gpu.add_cores(homes[a] * 2);
    gpu.add_cores(homes[a] * 2 + 1);
    for (std::uint32_t b = 0; links && b < homes.size(); ++b) gpu.add_links(a == b ? 0 : links(a, b));
  }
  return hardware;
}

TEST(LinkedGpus, WithoutTopologyAreTheLowest) {
  pb::Hardware plain;
  for (int i = 0; i < 4; ++i) plain.add_gpus();
  EXPECT_THAT(best_linked_gpus(plain, Numbers{1, 2, 3}, 2, {}), ElementsAre(1, 2));
  EXPECT_THAT(best_linked_gpus(node_with({0, 0}), Numbers{1}, 2, {}), ElementsAre(1));
  EXPECT_THAT(best_linked_gpus(node_with({0, 0}), up_to(2), 0, {}), ElementsAre());
}

TEST(LinkedGpus, BridgedPairsStayTogetherAndAreNotBrokenNeedlessly) {
  const pb::Hardware bridged = node_with({0, 0, 2, 2}, [](auto a, auto b) { return (a ^ b) == 2 ? 12 : 0; });
  EXPECT_THAT(best_linked_gpus(bridged, up_to(4), 2, {}), ElementsAre(0, 2));
  EXPECT_THAT(best_linked_gpus(bridged, Numbers{0, 1, 3}, 2, {}), ElementsAre(1, 3));
  EXPECT_THAT(best_linked_gpus(bridged, Numbers{0, 2, 3}, 1, {}), ElementsAre(3));
  EXPECT_THAT(best_linked_gpus(bridged, Numbers{0, 2, 3}, 1, Numbers{1}), ElementsAre(3));
}

TEST(LinkedGpus, BehindASwitchGoByNumaNodeAndSocket) {
  const pb::Hardware switched = node_with({1, 1, 3, 3, 0, 0, 2, 2}, [](auto, auto) { return 18; });
  EXPECT_THAT(best_linked_gpus(switched, up_to(8), 4, {}), ElementsAre(0, 1, 4, 5));
  EXPECT_THAT(best_linked_gpus(switched, Numbers{1, 2, 3, 4, 5, 6, 7}, 2, {}), ElementsAre(4, 5));
  EXPECT_THAT(best_linked_gpus(switched, Numbers{0, 1, 2, 3, 4, 5, 7}, 1, {}), ElementsAre(7));
}

TEST(LinkedGpus, OfSixtyFourPartitionsThoseOfOneCardAreChosen) {
  const pb::Hardware cards = node_with(Numbers(64, 0), [](auto a, auto b) { return a / 8 == b / 8 ? 16 : 1; });
  Numbers free = up_to(64);
  std::erase_if(free, [](std::uint32_t gpu) { return gpu == 3 || gpu == 12 || (gpu >= 40 && gpu < 45); });
  EXPECT_THAT(best_linked_gpus(cards, free, 8, {}), ElementsAre(16, 17, 18, 19, 20, 21, 22, 23));
  EXPECT_THAT(best_linked_gpus(cards, free, 3, {}), ElementsAre(45, 46, 47));
  EXPECT_THAT(best_linked_gpus(cards, free, 56, {}), testing::SizeIs(56));
}

TEST(NearestCpus, AreOnTheGpusNumaNodesInProportion) {
  const pb::Hardware node = node_with({3, 3, 1});
  EXPECT_THAT(nearest_cpus(node, up_to(16), 3, {}), ElementsAre(0, 1, 2));
  EXPECT_THAT(nearest_cpus(node, up_to(16), 2, Numbers{0}), ElementsAre(12, 13));
  EXPECT_THAT(nearest_cpus(node, up_to(16), 4, Numbers{0, 2}), ElementsAre(4, 5, 12, 13));
  EXPECT_THAT(nearest_cpus(node, up_to(16), 6, up_to(3)), ElementsAre(4, 5, 12, 13, 14, 15));
}

TEST(NearestCpus, SpillOverToTheSocketAndThenAnywhere) {
  const pb::Hardware node = node_with({3});
  EXPECT_THAT(nearest_cpus(node, up_to(16), 6, Numbers{0}), ElementsAre(8, 9, 12, 13, 14, 15));
  EXPECT_THAT(nearest_cpus(node, Numbers{0, 1, 2, 3, 8, 15}, 4, Numbers{0}), ElementsAre(0, 1, 8, 15));
}

TEST(NearestCpus, KeepCoresWhole) {
  const pb::Hardware node = node_with({0});
  EXPECT_THAT(nearest_cpus(node, Numbers{1, 2, 3, 4, 5}, 2, Numbers{0}), ElementsAre(2, 3));
  EXPECT_THAT(nearest_cpus(node, Numbers{0, 1, 3, 4, 5}, 1, Numbers{0}), ElementsAre(3));
}

TEST(NearestCpus, AStepGetsLinkedGpusOfItsJobAndTheirCores) {
  const pb::Hardware node = node_with({3, 0, 3}, [](auto a, auto b) { return a + b == 2 ? 4 : 0; });
  pb::JobRecord job;
  pb::NodeShare& share = *job.add_nodes();
  job.add_unreleased(0);
  share.set_tasks(1);
  for (const std::uint32_t cpu : up_to(16)) share.add_cpus(cpu);
  for (const std::uint32_t gpu : up_to(3)) share.add_gpus()->set_index(gpu);
  pb::CreateStep request;
  request.mutable_resources()->set_cpus_per_task(2);
  request.mutable_resources()->mutable_gpus_per_task()->set_count(2);
  const pb::StepRecord step = lay_out_step(job, request, {}, [&](const std::string&) { return &node; }).value();
  EXPECT_THAT(step.nodes(0).cpus(), ElementsAre(12, 13));
  EXPECT_EQ(step.nodes(0).gpus(1).index(), 2U);
}

}  // namespace
}  // namespace spur::test
