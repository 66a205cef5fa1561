#include "cli/steps/task_lines.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <array>

#include "base/text.hpp"

namespace spur::cli {
namespace {

TEST(TaskLines, HoldsHalfALineUntilItsEnd) {
  TaskLines lines({.ranks = 2});
  EXPECT_EQ(lines.add(0, "one\ntw"), "one\n");
  EXPECT_EQ(lines.add(1, "other\n"), "other\n");
  EXPECT_EQ(lines.add(0, "o\nlast"), "two\n");
  EXPECT_EQ(lines.finish(0), "last");
  EXPECT_EQ(lines.finish(0), "");
}

TEST(TaskLines, HoldsNothingForALoneTaskOrWhenUnbuffered) {
  EXPECT_EQ(TaskLines({.ranks = 1}).add(0, "name? "), "name? ");
  EXPECT_EQ(TaskLines({.ranks = 2, .unbuffered = true}).add(1, "50%\r"), "50%\r");
}

TEST(TaskLines, LabelsEachLineOnceAtTheWidthOfTheHighestRank) {
  TaskLines lines({.ranks = 11, .label = true, .unbuffered = true});
  EXPECT_EQ(lines.add(3, "a\n\nb"), " 3: a\n 3: \n 3: b");
  EXPECT_EQ(lines.add(3, "c"), "c");
  EXPECT_EQ(lines.finish(3), "\n");
  EXPECT_EQ(TaskLines({.ranks = 10, .label = true}).add(9, "x\n"), "9: x\n");
}

TEST(TaskLines, PassesOnALineThatNeverEnds) {
  TaskLines lines({.ranks = 2});
  EXPECT_EQ(lines.add(0, std::string(TaskLines::kLongestHeldLine, 'x')), "");
  EXPECT_EQ(lines.add(0, "x").size(), TaskLines::kLongestHeldLine + 1);
}

TEST(TaskLines, KeepsEveryTasksLinesHoweverTheyAreCut) {
  EXPECT_TRUE(rc::check([] {
    const auto piece = rc::gen::container<std::string>(rc::gen::element('a', 'b', '\n'));
    const auto writes = *rc::gen::container<std::vector<std::pair<std::uint32_t, std::string>>>(
        rc::gen::pair(rc::gen::inRange(0U, 3U), piece));
    TaskLines lines({.ranks = 3, .label = true});
    std::array<std::string, 3> written;
    std::string merged;
    for (const auto& [rank, data] : writes) {
      written.at(rank) += data;
      merged += lines.add(rank, data);
    }
    for (std::uint32_t rank = 0; rank < 3; ++rank) {
      merged += lines.finish(rank);
      if (!written.at(rank).empty() && !written.at(rank).ends_with('\n')) written.at(rank) += '\n';
    }
    std::array<std::string, 3> read;
    for (const std::string_view line : split(merged, '\n')) {
      if (!line.empty()) read.at(line.front() - '0').append(line.substr(3)) += '\n';
    }
    RC_ASSERT(read == written);
  }));
}

}  // namespace
}  // namespace spur::cli
