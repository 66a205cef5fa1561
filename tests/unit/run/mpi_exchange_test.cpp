#include "cli/steps/mpi_exchange.hpp"

#include <gmock/gmock.h>

#include "unit/run/layouts.hpp"

namespace spur::cli {
namespace {

class MpiExchangeTest : public testing::Test {
 protected:
  void fence(std::size_t node, const std::string& data, const std::vector<std::uint32_t>& nodes = {}) {
    pb::MpiMessage message;
    message.mutable_fence()->set_name(nodes.empty() ? "all" : "some");
    message.mutable_fence()->mutable_nodes()->Add(nodes.begin(), nodes.end());
    message.mutable_fence()->set_data(data);
    exchange.receive(node, message.SerializeAsString());
  }
  void join() {
    pb::MpiMessage message;
    message.set_joined(true);
    exchange.receive(0, message.SerializeAsString());
  }
  void end_outside(std::uint32_t rank, std::uint32_t code) {
    pb::TaskEnd end = test::task_end(rank, code);
    end.set_outside_mpi(true);
    exchange.task_ended(end);
  }

  const StepLayout layout{{test::grant_of({{0}, {1}, {2}})}};
  std::array<std::vector<pb::MpiMessage>, 3> sent;
  std::vector<MpiExchange::Breakdown> breakdowns;
  MpiExchange exchange{
      layout,
      {[this](std::size_t node, const std::string& bytes) { sent.at(node).emplace_back().ParseFromString(bytes); },
       [this](const MpiExchange::Breakdown& breakdown) { breakdowns.push_back(breakdown); }}};
};

TEST_F(MpiExchangeTest, FencesOfOneNameCompleteInOrder) {
  fence(0, "a");
  fence(0, "A");
  fence(1, "b");
  EXPECT_TRUE(sent[0].empty());
  fence(2, "c");
  fence(2, "C");
  fence(1, "B");
  for (const auto& messages : sent) {
    ASSERT_EQ(messages.size(), 2U);
    EXPECT_EQ(messages[0].fence().data(), "abc");
    EXPECT_EQ(messages[1].fence().data(), "ACB");
  }
}

TEST_F(MpiExchangeTest, AFenceOfSomeNodesLeavesOutTheRest) {
  fence(1, "other");
  fence(0, "a", {0, 2});
  fence(2, "c", {0, 2});
  EXPECT_EQ(sent[0].at(0).fence().data(), "ac");
  EXPECT_TRUE(sent[1].empty());
}

TEST_F(MpiExchangeTest, AQuestionToANodeThatEndsIsAnsweredWithNothing) {
  pb::MpiMessage message;
  message.mutable_fetch()->set_id(5);
  message.mutable_fetch()->set_rank(2);
  exchange.receive(0, message.SerializeAsString());
  EXPECT_EQ(sent[2].at(0).fetch().id(), 5U);
  exchange.node_closed(2);
  EXPECT_EQ(sent[0].at(0).fetched().id(), 5U);
  EXPECT_FALSE(sent[0].at(0).fetched().has_data());
}

TEST_F(MpiExchangeTest, ATaskThatEndsMattersOnlyOnceAnotherWaitsForIt) {
  end_outside(1, 0);
  end_outside(2, 3);
  EXPECT_TRUE(breakdowns.empty());
  join();
  EXPECT_EQ(breakdowns.at(0).error.message, "n2: task 2: Left the other MPI ranks waiting (Exited with exit code 3)");
  EXPECT_EQ(breakdowns.at(0).exit.code(), 3U);
}

TEST_F(MpiExchangeTest, AnAbortFailsTheStepEvenIfItsCodeOverflows) {
  pb::MpiMessage message;
  message.mutable_abort()->set_rank(1);
  message.mutable_abort()->set_code(256);
  exchange.receive(1, message.SerializeAsString());
  EXPECT_EQ(breakdowns.at(0).error.message, "n1: task 1: Aborted the MPI world with code 256");
  EXPECT_EQ(breakdowns.at(0).exit.code(), 1U);
}

}  // namespace
}  // namespace spur::cli
