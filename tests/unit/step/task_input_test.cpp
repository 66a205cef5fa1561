#include "supervisor/step/task_input.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>

#include <csignal>

#include "base/file.hpp"
#include "support/sockets.hpp"

namespace spur::supervisor {
namespace {

class TaskInputTest : public testing::Test {
 protected:
  // Returns the task's end.
  UniqueFd add(std::uint32_t rank) {
    std::array<int, 2> ends{};
    EXPECT_EQ(::pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK), 0);
    input.add(rank, UniqueFd(ends[1]));
    return UniqueFd(ends[0]);
  }
  void write(std::string data) {
    input.write(std::move(data), [this] { ++consumed; });
  }

  Loop loop;
  TaskInput input{loop};
  int consumed = 0;
};

TEST_F(TaskInputTest, WhatCameBeforeTheTasksReachesEachWithItsEnd) {
  write("early");
  write("");
  const std::array tasks{add(0), add(1)};
  EXPECT_EQ(consumed, 0);
  input.begin();
  for (const UniqueFd& task : tasks) EXPECT_EQ(read_all(task.get(), 100).value(), "early");
  EXPECT_EQ(consumed, 1);
}

TEST_F(TaskInputTest, TheSlowestTaskSetsThePaceUntilItCloses) {
  std::signal(SIGPIPE, SIG_IGN);
  const UniqueFd quick = add(0);
  UniqueFd slow = add(1);
  input.begin();
  constexpr ssize_t kSize = 20 << 20;  // More than a task may fall behind.
  write(std::string(kSize - 1, 'x'));
  write("x");
  ssize_t taken = 0;
  std::string buffer(kSize, 0);
  ASSERT_TRUE(test::run_until(loop, [&] {
    taken += std::max<ssize_t>(::read(quick.get(), buffer.data(), buffer.size()), 0);
    return taken == kSize;
  }));
  EXPECT_EQ(consumed, 1);
  slow.reset();
  EXPECT_TRUE(test::run_until(loop, [&] { return consumed == 2; }));
}

}  // namespace
}  // namespace spur::supervisor
