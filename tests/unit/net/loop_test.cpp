#include "event/loop.hpp"

#include <gmock/gmock.h>

#include <csignal>
#include <future>
#include <optional>

#include "base/file.hpp"
#include "event/worker.hpp"
#include "support/sockets.hpp"

namespace spur::net {
namespace {

using test::run_ready;
using test::run_until;

TEST(Timer, CallsOnlyItsLatestCallback) {
  Loop loop;
  Timer timer(loop);
  std::vector<int> calls;
  timer.after({}, [&] { calls.push_back(1); });
  timer.after({}, [&] { calls.push_back(2); });
  ASSERT_TRUE(run_until(loop, [&] { return !calls.empty(); }));
  run_ready(loop);
  EXPECT_THAT(calls, testing::ElementsAre(2));
}

TEST(Timer, DoesNotRingOnceDestroyedEvenIfItWasDue) {
  Loop loop;
  std::optional<Timer> first(std::in_place, loop);
  std::optional<Timer> second(std::in_place, loop);
  int calls = 0;
  const auto destroy_both = [&] {
    first.reset();
    second.reset();
    ++calls;
  };
  first->after({}, destroy_both);
  second->after({}, destroy_both);
  ASSERT_TRUE(run_until(loop, [&] { return calls > 0; }));
  run_ready(loop);
  EXPECT_EQ(calls, 1);
}

TEST(Watch, CallsAgainWhileThereIsStillSomethingToRead) {
  Loop loop;
  const auto ends = test::socket_pair();
  ASSERT_TRUE(write_all(ends.second.get(), "x"));
  Watch watch(loop, ends.first.get());
  for (int round = 0; round < 3; ++round) {
    bool ready = false;
    watch.when_readable([&] { ready = true; });
    ASSERT_TRUE(run_until(loop, [&] { return ready; }));
  }
}

TEST(Watch, LeavesItsDescriptorBlockingAndOpen) {
  Loop loop;
  const auto ends = test::socket_pair();
  Watch(loop, ends.first.get()).when_readable([] { FAIL(); });
  run_ready(loop);
  EXPECT_EQ(::fcntl(ends.first.get(), F_GETFL), O_RDWR);
}

TEST(Watch, FindsARegularFileReady) {
  Loop loop;
  const Result<UniqueFd> file = open_file("/proc/self/exe", O_RDONLY);
  Watch watch(loop, file->get());
  bool ready = false;
  watch.when_readable([&] { ready = true; });
  EXPECT_TRUE(run_until(loop, [&] { return ready; }));
}

TEST(Watch, SharesADescriptorWithAnother) {
  Loop loop;
  const auto ends = test::socket_pair();
  Watch one(loop, ends.first.get());
  Watch other(loop, ends.first.get());
  int calls = 0;
  one.when_writable([&] { ++calls; });
  other.when_readable([&] { ++calls; });
  run_ready(loop);
  EXPECT_EQ(calls, 1);
  ASSERT_TRUE(write_all(ends.second.get(), "x"));
  EXPECT_TRUE(run_until(loop, [&] { return calls == 2; }));
}

TEST(SignalWatch, ReportsEachArrival) {
  Loop loop;
  std::vector<int> seen;
  const SignalWatch watch(loop, {SIGUSR1, SIGUSR2}, [&](int signal) { seen.push_back(signal); });
  for (const int signal : {SIGUSR2, SIGUSR1, SIGUSR2}) ::raise(signal);
  ASSERT_TRUE(run_until(loop, [&] { return seen.size() == 3; }));
  EXPECT_THAT(seen, testing::UnorderedElementsAre(SIGUSR2, SIGUSR1, SIGUSR2));
}

TEST(Worker, WorksElsewhereAndReportsInOrderOnTheLoop) {
  Loop loop;
  Worker worker(loop);
  std::vector<int> reports;
  const pid_t loop_thread = ::gettid();
  for (int number = 0; number < 3; ++number) {
    worker.submit([&, number]() -> Callback {
      EXPECT_NE(::gettid(), loop_thread);
      return [&, number] { reports.push_back(::gettid() == loop_thread ? number : -1); };
    });
  }
  ASSERT_TRUE(run_until(loop, [&] { return reports.size() == 3; }));
  EXPECT_THAT(reports, testing::ElementsAre(0, 1, 2));
}

TEST(Worker, NeitherWaitsNorReportsOnceDestroyed) {
  Loop loop;
  std::promise<void> release;
  {
    Worker worker(loop);
    worker.submit([]() -> Callback { return [] { FAIL(); }; });
    worker.finish();
    worker.submit([released = release.get_future().share()]() -> Callback {
      released.wait();
      return [] { FAIL(); };
    });
  }
  release.set_value();
  run_ready(loop);
}

}  // namespace
}  // namespace spur::net
