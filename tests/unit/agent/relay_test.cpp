#include "net/relay.hpp"

#include <gmock/gmock.h>

#include "agent/streams.hpp"
#include "support/inbox.hpp"
#include "support/sockets.hpp"

namespace spur::agent {
namespace {

class RelayTest : public testing::Test {
 protected:
  std::unique_ptr<net::Connection> command_of(uid_t uid) {
    auto [ours, theirs] = test::socket_pair();
    relay.admit({net::plain_connection(loop, std::move(theirs)), {.uid = uid, .gid = 100}});
    return net::plain_connection(loop, std::move(ours));
  }

  void await_sent(std::size_t count) {
    ASSERT_TRUE(test::run_until(loop, [&] { return sent.size() == count; }));
  }

  Loop loop;
  std::vector<pb::Relayed> sent;
  std::size_t backlog = 0;
  net::Relay relay{[this](const pb::FromAgent& message) {
    sent.push_back(message.relayed());
    return backlog;
  }};
};

TEST_F(RelayTest, EachCommandHasItsOwnChannelAndUid) {
  const auto first = command_of(1001);
  auto second = command_of(1002);
  first->send_frame("one");
  await_sent(1);
  second.reset();
  await_sent(2);
  EXPECT_EQ(sent[0].uid(), 1001);
  EXPECT_EQ(sent[0].frame(), "one");
  EXPECT_EQ(sent[1].uid(), 1002);
  EXPECT_TRUE(sent[1].closed());
  EXPECT_NE(sent[0].channel(), sent[1].channel());
}

TEST_F(RelayTest, AReplyArrivesWholeBeforeTheControllersClose) {
  const auto command = command_of(1001);
  const test::Inbox inbox(*command);
  command->send_frame("ask");
  await_sent(1);
  pb::Relayed reply = sent[0];
  reply.set_frame(std::string(4U << 20U, 'x'));
  reply.set_closed(true);
  relay.deliver(reply);
  ASSERT_TRUE(test::run_until(loop, [&] { return inbox.closure.has_value(); }));
  ASSERT_EQ(inbox.frames.size(), 1);
  EXPECT_TRUE(inbox.frames[0] == reply.frame());
}

TEST_F(RelayTest, AFullLinkHoldsCommandsBack) {
  const auto command = command_of(1001);
  backlog = net::kMaxFrameBytes;
  command->send_frame("one");
  command->send_frame("two");
  await_sent(1);
  test::run_ready(loop);
  EXPECT_EQ(sent.size(), 1);
  relay.link_drained();
  await_sent(2);
}

TEST_F(RelayTest, ARequestTooLongToWrapClosesOnlyItsCommand) {
  const auto command = command_of(1001);
  command->send_frame(std::string(net::kMaxFrameBytes, 'x'));
  await_sent(1);
  EXPECT_TRUE(sent[0].closed());
  EXPECT_EQ(sent[0].frame().size(), 0);
}

TEST_F(RelayTest, ALostLinkClosesCommandsWithoutEndingTheirJobs) {
  const auto command = command_of(1001);
  const test::Inbox inbox(*command);
  relay.link_lost();
  ASSERT_TRUE(test::run_until(loop, [&] { return inbox.closure.has_value(); }));
  EXPECT_THAT(sent, testing::IsEmpty());
}

TEST(Streams, AreForTheJobsUserRootAndTheHolderOfThatStepsKey) {
  pb::StreamOpen open;
  open.set_job(7);
  open.set_step(2);
  EXPECT_TRUE(may_join({.uid = 1001}, open, 1001));
  EXPECT_TRUE(may_join({.uid = 0}, open, 1001));
  EXPECT_TRUE(may_join({.key_name = "7.0.2"}, open, 1001));
  EXPECT_FALSE(may_join({.uid = 1002}, open, 1001));
  EXPECT_FALSE(may_join({.key_name = "7.0.1"}, open, 1001));
  EXPECT_FALSE(may_join({}, open, 1001));
}

}  // namespace
}  // namespace spur::agent
