#include "cli/srun/step_request.hpp"

#include <gtest/gtest.h>

namespace spur::cli {
namespace {

using Words = std::vector<std::string>;

// In a job of two nodes with two tasks and two GPUs on each.
pb::CreateStep step_in_job(const Words& typed, bool same_job = true) {
  const JobOptionTable<SrunOptions> table = srun_option_table();
  const auto given = [&](const Words& words) {
    return scan_words(table.syntax(), words, Operands::kEndOptions)->options;
  };
  SrunOptions options;
  const Words of_job{"-N2", "-n4", "--ntasks-per-node=2", "--gpus-per-node=2", "--mem=1G"};
  EXPECT_TRUE(table.apply(given(of_job), Source::kEnvironment, options));
  EXPECT_TRUE(table.apply(given(typed), Source::kCommandLine, options));
  return describe_step(options, same_job);
}

TEST(StepRequest, TheJobsCountsGiveWayToTypedOnes) {
  EXPECT_EQ(step_in_job({}).resources().tasks(), 4U);
  EXPECT_FALSE(step_in_job({"-n1"}).resources().has_min_nodes());
  EXPECT_FALSE(step_in_job({"--ntasks-per-node=1"}).resources().has_tasks());
  EXPECT_FALSE(step_in_job({"-N1"}).resources().has_tasks());
  EXPECT_FALSE(step_in_job({"-N1", "-n3"}).resources().has_tasks_per_node());
}

TEST(StepRequest, AnotherJobsVariablesCountForNothing) {
  EXPECT_EQ(step_in_job({}, false).resources().ByteSizeLong(), 0U);
  EXPECT_EQ(step_in_job({"--mem=5"}, false).resources().memory_per_node_mb(), 5U);
}

TEST(StepRequest, ExclusiveMeansExactAndNoGresDropsTheJobsGpus) {
  const pb::CreateStep step = step_in_job({"--exclusive", "--gres=none"});
  EXPECT_TRUE(step.exact());
  EXPECT_TRUE(step.no_gres());
  EXPECT_FALSE(step.resources().has_gpus_per_node());
}

}  // namespace
}  // namespace spur::cli
