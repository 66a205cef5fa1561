#include "node/kernel_files.hpp"

#include <gmock/gmock.h>

namespace spur {
namespace {

TEST(KernelFiles, FindsAFieldByItsWholeLabel) {
  const std::string lines = "oom 7\noom_kill 2\nRssAnon:\t    1234 kB\n0::/a b\n";
  EXPECT_EQ(find_number(lines, "oom "), 7);
  EXPECT_EQ(find_number(lines, "oom_kill "), 2);
  EXPECT_EQ(find_number(lines, "RssAnon:"), 1234);
  EXPECT_EQ(find_field(lines, "0::"), "/a b");
  EXPECT_EQ(find_number(lines, "kill "), std::nullopt);
}

TEST(KernelFiles, WhatHasVanishedIsEmpty) {
  EXPECT_EQ(read_kernel_file("/proc/0/stat"), "");
  EXPECT_THAT(list_folder("/proc/0"), testing::IsEmpty());
}

}  // namespace
}  // namespace spur
