#include "controller/directory_cache.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <mutex>

#include "support/sockets.hpp"

namespace spur {
namespace {

constexpr Patience kEndless{.freshness = Minutes{60}, .for_any_answer = Minutes{60}};

class DirectoryCacheTest : public testing::Test {
 protected:
  std::optional<std::string> await(uid_t uid, const Patience& patience) {
    bool answered = false;
    const auto found = names.find(uid, patience, [&] { answered = true; });
    if (!found.wait) return found.value;
    EXPECT_TRUE(test::run_until(loop, [&] { return answered; }));
    return names.find(uid, kEndless, {}).value;
  }

  Loop loop;
  std::mutex slow;
  std::atomic<int> lookups = 0;
  std::atomic<bool> is_down = false;
  DirectoryCache<uid_t, std::string> names{loop, [this](const uid_t& uid) -> std::optional<std::string> {
                                             if (uid != 1) return "bob";
                                             ++lookups;
                                             const std::lock_guard wait(slow);
                                             return is_down ? std::nullopt : std::optional("ann");
                                           }};
};

TEST_F(DirectoryCacheTest, ASlowAnswerHoldsUpOnlyThoseWhoNeedItAndIsAskedForOnce) {
  std::unique_lock stalled(slow);
  EXPECT_TRUE(names.find(1, kEndless, [] {}).wait);
  EXPECT_TRUE(names.find(1, {}, {}).is_overdue);
  EXPECT_EQ(await(2, kEndless), "bob");
  stalled.unlock();
  EXPECT_EQ(await(1, kEndless), "ann");
  EXPECT_EQ(await(1, kEndless), "ann");
  EXPECT_EQ(lookups, 1);
}

TEST_F(DirectoryCacheTest, AnAnswerStandsWhileTheDirectoryKnowsNobody) {
  EXPECT_EQ(await(1, kEndless), "ann");
  is_down = true;
  EXPECT_EQ(await(1, {.freshness = {}, .for_any_answer = Minutes{60}, .for_fresh_answer = Minutes{60}}), "ann");
  EXPECT_EQ(lookups, 2);
}

}  // namespace
}  // namespace spur
