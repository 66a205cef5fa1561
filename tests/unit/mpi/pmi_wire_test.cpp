#include "mpi/pmi_wire.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <sstream>

namespace spur::mpi {
namespace {

using Nodes = std::vector<std::uint32_t>;

TEST(PmiWire, TakesOneWholeLineAtATime) {
  std::string input = "cmd=put  key=a value=b=c d\ncmd=ge";
  const PmiCommand command = take_pmi_command(PmiVersion::k1, input).value().value();
  EXPECT_EQ(command.name, "put");
  EXPECT_EQ(command.field("key"), "a");
  EXPECT_EQ(command.field("value"), "b=c d");
  EXPECT_FALSE(take_pmi_command(PmiVersion::k1, input).value());
  EXPECT_EQ(input, "cmd=ge");
}

TEST(PmiWire, CountsAndEscapesInTheSecondVersion) {
  const PmiCommand command{"kvs-put", {{"key", "a"}, {"value", ";b;c;"}}};
  std::string input = format_pmi_command(PmiVersion::k2, command);
  EXPECT_EQ(input, "33    cmd=kvs-put;key=a;value=;;b;;c;;;");
  std::string part = input.substr(0, 20);
  EXPECT_FALSE(take_pmi_command(PmiVersion::k2, part).value());
  EXPECT_EQ(take_pmi_command(PmiVersion::k2, input).value().value().fields, command.fields);
  EXPECT_EQ(input, "");
}

TEST(PmiWire, RefusesWhatCanNeverBecomeACommand) {
  std::string uncounted = "cmd=finalize;";
  EXPECT_FALSE(take_pmi_command(PmiVersion::k2, uncounted));
  std::string endless(2U << 20U, 'x');
  EXPECT_FALSE(take_pmi_command(PmiVersion::k1, endless));
}

TEST(ProcessMapping, IsShortForBlocksAndCycles) {
  EXPECT_EQ(format_process_mapping(Nodes{0, 0, 1, 1, 2}), "(vector,(0,2,2),(2,1,1))");
  EXPECT_EQ(format_process_mapping(Nodes{0, 1, 2, 0, 1, 2, 0}), "(vector,(0,3,1))");
}

TEST(ProcessMapping, RepeatedGivesEveryRankItsNode) {
  EXPECT_TRUE(rc::check([] {
    const auto nodes = *rc::gen::nonEmpty(rc::gen::container<Nodes>(rc::gen::inRange(0U, 3U)));
    std::string numbers = format_process_mapping(nodes);
    std::replace_if(
        numbers.begin(), numbers.end(), [](char c) { return c < '0' || c > '9'; }, ' ');
    std::istringstream blocks(numbers);
    Nodes round;
    for (std::uint32_t first = 0, count = 0, each = 0; blocks >> first >> count >> each;) {
      for (std::uint32_t node = first; node < first + count; ++node) round.insert(round.end(), each, node);
    }
    for (std::size_t rank = 0; rank < nodes.size(); ++rank) RC_ASSERT(round.at(rank % round.size()) == nodes[rank]);
  }));
}

}  // namespace
}  // namespace spur::mpi
