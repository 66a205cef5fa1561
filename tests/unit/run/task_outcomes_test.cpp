#include "cli/steps/task_outcomes.hpp"

#include <gmock/gmock.h>

#include <csignal>

#include "model/job_state.hpp"
#include "unit/run/layouts.hpp"

namespace spur::cli {
namespace {

using test::task_end;
using testing::ElementsAre;

TEST(StepLayout, NumbersRanksAndNodesThroughItsParts) {
  const StepLayout layout({test::grant_of({{0, 2}, {1}}), test::grant_of({{0, 1}})});
  EXPECT_EQ(layout.ranks(), 5U);
  EXPECT_EQ(layout.node_of(2), 0U);
  EXPECT_THAT(layout.nodes()[2].ranks, ElementsAre(3, 4));
  EXPECT_EQ(layout.parts()[1].first_node, 2U);
  EXPECT_NE(layout.nodes()[2].unique_name, layout.nodes()[0].unique_name);
}

TEST(TaskOutcomes, TellsOfFailuresInOrderAndAlikeOnesTogether) {
  const StepLayout layout({test::grant_of({{0, 1, 2}, {3, 4}})});
  TaskOutcomes outcomes(layout);
  for (const auto& end : {task_end(3, 7), task_end(1, 0, SIGKILL), task_end(0, 0, SIGKILL), task_end(2, 0)}) {
    EXPECT_TRUE(outcomes.record(end));
  }
  EXPECT_THAT(outcomes.take_failures(), ElementsAre("n1: task 3: Exited with exit code 7", "n0: tasks 0-1: Killed"));
  EXPECT_THAT(outcomes.take_failures(), ElementsAre());
  EXPECT_THAT(outcomes.states(), ElementsAre("task 4: running", "tasks 0-1,3: exited abnormally", "task 2: exited"));
  EXPECT_EQ(shell_status(outcomes.worst()), 137);
}

TEST(TaskOutcomes, PresumesNothingOfATaskThatHasBeenHeardFrom) {
  const StepLayout layout({test::grant_of({{0}, {1}})});
  TaskOutcomes outcomes(layout);
  outcomes.record(task_end(0, 0));
  EXPECT_FALSE(outcomes.record(task_end(0, 1)));
  EXPECT_FALSE(outcomes.record(task_end(2, 1)));
  outcomes.presume(0, task_end(0, 9).exit());
  EXPECT_EQ(shell_status(outcomes.worst()), 0);
  outcomes.presume(1, task_end(0, 9).exit());
  EXPECT_EQ(shell_status(outcomes.worst()), 9);
}

}  // namespace
}  // namespace spur::cli
