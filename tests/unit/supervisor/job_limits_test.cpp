#include "supervisor/job_limits.hpp"

#include <gmock/gmock.h>
#include <sys/sysmacros.h>

namespace spur::supervisor {
namespace {

class JobLimitsTest : public testing::Test {
 protected:
  JobLimitsTest() {
    launch.mutable_settings()->set_confine(true);
    launch.mutable_hardware()->set_memory_mb(10'000);
    share.set_memory_mb(1000);
    share.add_cpus(0);
    assignment.add_kernel_cpus(4);
    assignment.set_can_fence(true);
    launch.mutable_hardware()->add_withheld_files("/dev/null");
  }

  // Memory and swap in MB, with -1 for no limit.
  std::pair<int, int> memory() const {
    const JobLimits limits = find_limits(assignment);
    const auto in_mb = [](std::optional<std::uint64_t> kb) { return kb ? static_cast<int>(*kb / 1024) : -1; };
    return {in_mb(limits.memory_kb), in_mb(limits.swap_kb)};
  }

  pb::Assignment assignment;
  pb::Launch& launch = *assignment.mutable_launch();
  pb::NodeShare& share = *launch.mutable_job()->add_nodes();
  pb::Confinement& rules = *launch.mutable_settings()->mutable_confinement();
};

TEST_F(JobLimitsTest, MemoryFollowsTheSitesPercentages) {
  EXPECT_EQ(memory(), std::pair(1000, 0));
  rules.set_ram_percent(150);
  rules.set_swap_percent(50);
  EXPECT_EQ(memory(), std::pair(1500, 500));
  rules.set_max_ram_percent(12);
  rules.set_max_swap_percent(15);
  EXPECT_EQ(memory(), std::pair(1200, 300));
  rules.set_free_swap(true);
  EXPECT_EQ(memory(), std::pair(1200, -1));
}

TEST_F(JobLimitsTest, AJobThatReservesNoMemoryMeetsOnlyMaxRamPercent) {
  share.set_memory_mb(0);
  EXPECT_EQ(memory(), std::pair(-1, -1));
  rules.set_max_ram_percent(90);
  EXPECT_EQ(memory(), std::pair(9000, 0));
}

TEST_F(JobLimitsTest, ATinyLimitIsRaised) {
  share.set_memory_mb(1);
  EXPECT_EQ(memory().first, 30);
  rules.set_min_ram_mb(5);
  EXPECT_EQ(memory().first, 5);
}

TEST_F(JobLimitsTest, EachKindCanBeSwitchedOffAlone) {
  rules.set_free_memory(true);
  EXPECT_EQ(memory(), std::pair(-1, -1));
  EXPECT_THAT(find_limits(assignment).cpus, testing::ElementsAre(4));
  rules.set_free_cores(true);
  EXPECT_THAT(find_limits(assignment).cpus, testing::IsEmpty());
  EXPECT_EQ(find_limits(assignment).closed_devices.devices.size(), 1);
  rules.set_free_devices(true);
  EXPECT_TRUE(find_limits(assignment).closed_devices.empty());
}

TEST_F(JobLimitsTest, AFileThatTwoGpusShareIsOpenToBoth) {
  for (const char* file : {"/dev/zero", "/dev/full"}) {
    pb::Gpu& instance = *launch.mutable_hardware()->add_gpus();
    instance.set_file(file);
    instance.add_more_files("/dev/random");
  }
  launch.mutable_hardware()->add_gpus()->set_file("/dev/no-such-gpu");
  share.add_gpus()->set_index(0);
  const dev_t null = makedev(1, 3);
  const dev_t full = makedev(1, 7);
  EXPECT_THAT(find_limits(assignment).closed_devices.devices, testing::ElementsAre(null, full));
}

}  // namespace
}  // namespace spur::supervisor
