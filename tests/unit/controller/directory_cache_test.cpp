#include "controller/user_names.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <mutex>

#include "support/sockets.hpp"

namespace spur {
namespace {

TEST(UserNames, ASlowDirectoryHoldsUpOnlyThoseWhoNeedItAndIsAskedOnce) {
  net::Loop loop;
  std::mutex slow;
  std::atomic<int> lookups = 0;
  UserNames names(loop, [&](uid_t uid) -> std::optional<std::string> {
    ++lookups;
    if (uid != 1) return std::nullopt;
    const std::lock_guard wait(slow);
    return "ann";
  });
  std::vector<std::string> heard;
  const auto ask = [&](uid_t uid) {
    return names.find(uid, [&, uid] { heard.push_back(names.find(uid, {}).value()); });
  };

  std::unique_lock stalled(slow);
  EXPECT_FALSE(ask(1) || ask(1) || ask(2));
  ASSERT_TRUE(test::run_until(loop, [&] { return !heard.empty(); }));
  stalled.unlock();
  ASSERT_TRUE(test::run_until(loop, [&] { return heard.size() == 3; }));
  EXPECT_EQ(heard, (std::vector<std::string>{"2", "ann", "ann"}));
  EXPECT_EQ(ask(1), "ann");
  EXPECT_EQ(lookups, 2);
}

}  // namespace
}  // namespace spur
