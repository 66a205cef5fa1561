#include "cli/srun/task_binding.hpp"

#include <gmock/gmock.h>

namespace spur::cli {
namespace {

using Lists = std::vector<std::vector<std::uint32_t>>;

Lists lists_of(const Result<pb::Binding>& binding) {
  Lists lists;
  for (const auto& list : binding.value().lists()) lists.emplace_back(list.members().begin(), list.members().end());
  return lists;
}

TEST(CpuBinding, ReadsMapsAndMasksOfAnyWidth) {
  EXPECT_EQ(lists_of(read_cpu_binding("map_cpu:3*2,0x10")), (Lists{{3}, {3}, {16}}));
  EXPECT_EQ(lists_of(read_cpu_binding("v,MASK_CPU:0x5,100000000000000000A")), (Lists{{0, 2}, {1, 3, 72}}));
}

TEST(CpuBinding, TakesVerbosityAloneOrWithAMethod) {
  EXPECT_EQ(read_cpu_binding("q")->method(), pb::Binding::AUTOMATIC);
  EXPECT_EQ(read_cpu_binding("cores,verbose")->method(), pb::Binding::CORES);
  EXPECT_TRUE(read_cpu_binding("cores,verbose")->verbose());
}

TEST(CpuBinding, RefusesWhatItCannotRead) {
  for (const char* text :
       {"sideways", "cores,3", "map_cpu:", "map_cpu:x", "mask_cpu:0", "map_cpu:1*0", "map_cpu:1*99999"}) {
    EXPECT_FALSE(read_cpu_binding(text)) << text;
  }
}

TEST(GpuBinding, FollowsGpusPerTaskUnlessToldOtherwise) {
  pb::Resources resources;
  resources.mutable_gpus_per_task()->set_count(2);
  EXPECT_EQ(read_gpu_binding(std::nullopt, resources)->method(), pb::Binding::PER_TASK);
  EXPECT_EQ(read_gpu_binding(std::nullopt, resources)->count(), 2U);
  EXPECT_EQ(read_gpu_binding("none", resources)->method(), pb::Binding::NONE);
  EXPECT_EQ(lists_of(read_gpu_binding("mask_gpu:0x5,0xA", resources)), (Lists{{0, 2}, {1, 3}}));
}

}  // namespace
}  // namespace spur::cli
