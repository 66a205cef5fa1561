#include "cli/srun/multi_prog.hpp"

#include <gmock/gmock.h>

namespace spur::cli {
namespace {

using testing::ElementsAre;

std::string refusal_of(std::string_view text, std::uint32_t ranks = 1) {
  const Result<MultiProg> file = MultiProg::parse(text);
  const Status checked = file ? file->check(ranks) : fail(file.error());
  return checked ? "" : checked.error().message;
}

TEST(MultiProg, ReplacesRankAndOffsetOutsideQuotes) {
  const MultiProg file = MultiProg::parse("1-2,5 work %t.%o '%t as is' a\\ b x'y z' ''").value();
  EXPECT_THAT(file.command(5), ElementsAre("work", "5.2", "%t as is", "a b", "xy z", ""));
  EXPECT_THAT(file.command(3), ElementsAre());
}

TEST(MultiProg, AStarTakesTheRanksThatNoLineNames) {
  const MultiProg file = MultiProg::parse("* rest\n1 one\n").value();
  EXPECT_THAT(file.command(0), ElementsAre("rest"));
  EXPECT_THAT(file.command(1), ElementsAre("one"));
  EXPECT_TRUE(file.check(1000));
}

TEST(MultiProg, ReadsAFileAsUsersSaveIt) {
  const MultiProg file = MultiProg::parse("\xEF\xBB\xBF# ranks\r\n\r\n  0\techo  a \\\r\n b \r\n").value();
  EXPECT_THAT(file.command(0), ElementsAre("echo", "a", "b"));
}

TEST(MultiProg, NamesWhatIsWrongAndWhere) {
  EXPECT_EQ(refusal_of("0 a\n4-1 b"), "line 2: invalid task range '4-1'");
  EXPECT_EQ(refusal_of("0"), "line 1: no program follows the task range");
  EXPECT_EQ(refusal_of("0 echo 'open"), "line 1: a quote is not closed");
  EXPECT_EQ(refusal_of("0-1 a\n1 b", 2), "Duplicate record for task 1");
  EXPECT_EQ(refusal_of("0 a\n2 b", 3), "No executable program specified for task 1");
  EXPECT_EQ(refusal_of("0-4294967295 a", 3), "");
}

}  // namespace
}  // namespace spur::cli
