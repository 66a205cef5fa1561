// Native screens: colour, columns and words.
#include <gmock/gmock.h>

#include "cli/terminal/grid.hpp"
#include "cli/terminal/progress_line.hpp"
#include "syntax/plain_words.hpp"
#include "syntax/shell_words.hpp"

namespace spur::test {
namespace {

using ::testing::ElementsAre;

cli::Screen screen_of_width(std::size_t width) {
  cli::Screen screen = cli::Screen::of(-1);
  screen.width = width;
  return screen;
}

cli::Grid sample_grid() {
  return {.columns =
              {{"JOB"}, {.header = "NAME", .shortest = 7}, {"EMPTY"}, {.header = "USER", .spare = 1}, {"GPUS", true}},
          .rows = {{{"7"}, {"a-long-job-name"}, {}, {"ann"}, {"16"}}, {{"1234"}, {"b"}, {}, {"bob"}, {"2"}}}};
}

TEST(Grid, GivesWayByShorteningThenLeavingOutThenCutting) {
  EXPECT_THAT(sample_grid().lines(screen_of_width(80)),
              ElementsAre("JOB   NAME             USER  GPUS", "7     a-long-job-name  ann     16",
                          "1234  b                bob      2"));
  EXPECT_EQ(sample_grid().lines(screen_of_width(26))[1], "7     a-lon...  ann     16");
  EXPECT_EQ(sample_grid().lines(screen_of_width(22))[1], "7     a-long-...    16");
  for (std::size_t width = 1; width < 40; ++width) {
    for (const std::string& line : sample_grid().lines(screen_of_width(width))) EXPECT_LE(line.size(), width);
  }
}

TEST(Grid, AlignsByColumnsAndNotByBytesOrColours) {
  cli::Screen screen = screen_of_width(80);
  screen.coloured = true;
  const cli::Grid grid{.columns = {{"A"}, {"B"}}, .rows = {{{"学习", cli::Tone::kBad}, {"1"}}, {{"é"}, {"2"}}}};
  EXPECT_THAT(grid.lines(screen), ElementsAre(::testing::_, "\x1b[31m学习\x1b[0m  1", "é     2"));
  EXPECT_EQ(cli::shortened("学习学习", 6), "学...");
}

TEST(Screen, KeepsUsersTextFromDrivingTheTerminal) {
  EXPECT_EQ(screen_of_width(80).paint(cli::Tone::kBad, "a\x1b[2J\n"), "a\\x1b[2J\\n");
}

TEST(Screen, WrapsAtSpacesAndWithinAWordThatIsTooLong) {
  EXPECT_THAT(cli::wrapped("one two three abcdefghij", 7), ElementsAre("one two", "three", "abcdefg", "hij"));
  EXPECT_THAT(cli::wrapped("", 7), ElementsAre(""));
}

TEST(Screen, FillsABarOnlyWhenAllIsDone) {
  EXPECT_EQ(cli::progress_bar(999, 1000, 6), "[###-]");
  EXPECT_EQ(cli::progress_bar(5, 4, 6), "[####]");
}

TEST(PlainWords, RoundDown) {
  EXPECT_EQ(spoken_duration(Seconds{59}), "59 s");
  EXPECT_EQ(spoken_duration(Seconds{7799}), "2 h 9 min");
  EXPECT_EQ(spoken_duration(Minutes{48 * 60 + 59}), "2 d");
  EXPECT_EQ(spoken_size(16383), "15.9G");
  EXPECT_EQ(spoken_size(3U << 19U), "1.5T");
  EXPECT_EQ(spoken_amount("gres/gpu:a100", 2), "2 a100 GPUs");
  EXPECT_EQ(spoken_amount("license/matlab", 1), "1 matlab licence");
}

TEST(ShellWords, AreQuotedOnlyIfTheyMustBe) {
  EXPECT_EQ(shell_word("Gres=gpu:a100:2"), "Gres=gpu:a100:2");
  EXPECT_EQ(shell_word("it's $x"), "'it'\\''s $x'");
  EXPECT_EQ(shell_word(""), "''");
}

}  // namespace
}  // namespace spur::test
