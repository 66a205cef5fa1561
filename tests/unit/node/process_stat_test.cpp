#include "base/process_stat.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <unistd.h>

namespace spur {
namespace {

// From the fourth on, each field holds the square of its number in proc(5).
std::string squares_after(std::string line, int last_field = 52) {
  for (int field = 4; field <= last_field; ++field) line += fmt::format(" {}", field * field);
  return line + '\n';
}

TEST(ProcessStatTest, ReadsEachFieldWhateverTheProcessCallsItself) {
  const ProcessStat expected{.parent = 4 * 4,
                             .session = 6 * 6,
                             .major_faults = 12 * 12 + 13 * 13,
                             .user_ticks = 14 * 14 + 16 * 16,
                             .system_ticks = 15 * 15 + 17 * 17,
                             .start_ticks = 484,
                             .environment_bytes = 51 * 51 - 50 * 50};
  for (const char* name : {"sh", "", "a b", ") Z 1 1 (", "a\nb"}) {
    EXPECT_EQ(parse_process_stat(squares_after(fmt::format("7 ({}) S", name))), expected) << name;
  }
}

TEST(ProcessStatTest, ALineThatIsCutShortSaysNothing) {
  EXPECT_EQ(parse_process_stat(squares_after("7 (sh) S", 50)), std::nullopt);
  EXPECT_EQ(parse_process_stat(""), std::nullopt);
}

TEST(ProcessStatTest, AgreesWithTheKernel) {
  const ProcessStat own = stat_of(::getpid()).value();
  EXPECT_EQ(own.parent, ::getppid());
  EXPECT_EQ(own.session, ::getsid(0));
  EXPECT_FALSE(own.ended || own.loading);
  EXPECT_EQ(stat_of(0), std::nullopt);
}

}  // namespace
}  // namespace spur
