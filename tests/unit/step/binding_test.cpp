#include "supervisor/step/binding.hpp"
#include "syntax/distribution.hpp"

#include <gtest/gtest.h>

namespace spur::supervisor {
namespace {

using Dealt = std::vector<std::vector<std::uint32_t>>;

// On two sockets of two cores of two threads.
Dealt deal_cpus(pb::Binding::Method method, std::uint32_t tasks, std::uint32_t each,
                const std::vector<std::uint32_t>& held = {0, 1, 2, 3, 4, 5, 6, 7},
                std::string_view distribution = "block") {
  pb::Resources asked;
  asked.set_cpus_per_task(each);
  *asked.mutable_distribution() = parse_distribution(distribution).value();
  pb::Hardware hardware;
  hardware.set_cores_per_socket(2);
  hardware.set_threads_per_core(2);
  pb::NodeShare share;
  share.mutable_cpus()->Add(held.begin(), held.end());
  share.mutable_ranks()->Resize(static_cast<int>(tasks), 0);
  pb::Binding binding;
  binding.set_method(method);
  Dealt dealt;
  for (std::uint32_t task = 0; task < tasks; ++task)
    dealt.push_back(cpus_for_task(binding, share, task, asked, hardware));
  return dealt;
}

TEST(CpuBinding, FollowsTheDistributionOverSocketsAndCores) {
  const auto deal = [](std::uint32_t tasks, std::uint32_t each, std::string_view distribution) {
    return deal_cpus(pb::Binding::THREADS, tasks, each, {0, 1, 2, 3, 4, 5, 6, 7}, distribution);
  };
  EXPECT_EQ(deal(4, 2, "block:block"), (Dealt{{0, 1}, {2, 3}, {4, 5}, {6, 7}}));
  EXPECT_EQ(deal(4, 2, "block:cyclic"), (Dealt{{0, 1}, {4, 5}, {2, 3}, {6, 7}}));
  EXPECT_EQ(deal(2, 2, "block:fcyclic"), (Dealt{{0, 4}, {1, 5}}));
  EXPECT_EQ(deal(3, 1, "block:block:cyclic"), (Dealt{{0}, {2}, {1}}));
  EXPECT_EQ(format_distribution(parse_distribution("*:*:fcyclic,NoPack").value()), "block:*:fcyclic,nopack");
}

// Of GPUs 2, 3 and 5. A task that is refused gets none.
Dealt deal_gpus(const pb::Binding& binding, std::uint32_t tasks, bool fenced = true) {
  pb::NodeShare share;
  for (const std::uint32_t index : {2, 3, 5}) share.add_gpus()->set_index(index);
  Dealt dealt(tasks);
  for (std::uint32_t task = 0; task < tasks; ++task) {
    for (const auto& gpu : gpus_for_task(binding, share, task, fenced).value_or(std::vector<pb::GpuShare>{})) {
      dealt[task].push_back(gpu.index());
    }
  }
  return dealt;
}

pb::Binding counted(pb::Binding::Method method, std::uint32_t count) {
  pb::Binding binding;
  binding.set_method(method);
  binding.set_count(count);
  return binding;
}

pb::Binding mapped(const std::vector<std::uint32_t>& members) {
  pb::Binding binding = counted(pb::Binding::LISTS, 0);
  for (const std::uint32_t member : members) binding.add_lists()->add_members(member);
  return binding;
}

TEST(CpusForTask, BindsByItselfOnlyWhereTheCpusComeOutEven) {
  EXPECT_EQ(deal_cpus(pb::Binding::AUTOMATIC, 2, 4), (Dealt{{0, 1, 2, 3}, {4, 5, 6, 7}}));
  EXPECT_EQ(deal_cpus(pb::Binding::AUTOMATIC, 2, 1, {2, 3, 6, 7}), (Dealt{{2, 3}, {6, 7}}));
  EXPECT_EQ(deal_cpus(pb::Binding::AUTOMATIC, 2, 1, {1, 2, 3}), (Dealt{{1, 2, 3}, {1, 2, 3}}));
  EXPECT_EQ(deal_cpus(pb::Binding::NONE, 2, 1, {0, 1}), (Dealt{{0, 1}, {0, 1}}));
}

TEST(CpusForTask, WidensToCoresAndSocketsWithinTheStep) {
  EXPECT_EQ(deal_cpus(pb::Binding::THREADS, 3, 1), (Dealt{{0}, {1}, {2}}));
  EXPECT_EQ(deal_cpus(pb::Binding::CORES, 3, 1), (Dealt{{0, 1}, {2, 3}, {4, 5}}));
  EXPECT_EQ(deal_cpus(pb::Binding::SOCKETS, 2, 1), (Dealt{{0, 1, 2, 3}, {4, 5, 6, 7}}));
  EXPECT_EQ(deal_cpus(pb::Binding::SOCKETS, 2, 1, {3, 4}), (Dealt{{3}, {4}}));
}

TEST(CpusForTask, StartsOverWhenOvercommitted) {
  EXPECT_EQ(deal_cpus(pb::Binding::THREADS, 3, 1, {4, 5}), (Dealt{{4}, {5}, {4}}));
}

TEST(GpusForTask, DealsThemInOrder) {
  EXPECT_EQ(deal_gpus({}, 1), (Dealt{{2, 3, 5}}));
  EXPECT_EQ(deal_gpus(counted(pb::Binding::PER_TASK, 2), 2), (Dealt{{2, 3}, {2, 5}}));
  EXPECT_EQ(deal_gpus(counted(pb::Binding::SHARED, 2), 3), (Dealt{{2}, {2}, {3}}));
}

TEST(GpusForTask, AMapCountsFromTheStepsFirstUnlessItCanMeanTheNodesOwnNumbers) {
  EXPECT_EQ(deal_gpus(mapped({2, 0}), 3), (Dealt{{5}, {2}, {5}}));
  EXPECT_EQ(deal_gpus(mapped({2, 0}), 2, false), (Dealt{{5}, {2}}));
  EXPECT_EQ(deal_gpus(mapped({2, 5}), 2, false), (Dealt{{2}, {5}}));
  EXPECT_EQ(deal_gpus(mapped({2, 5}), 2), (Dealt{{5}, {}}));
}

}  // namespace
}  // namespace spur::supervisor
