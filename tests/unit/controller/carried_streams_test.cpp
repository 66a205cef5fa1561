// A command's and an agent's channels, joined by the controller's part.
#include "controller/carried_streams.hpp"

#include <gmock/gmock.h>

#include <list>

#include "net/carried_channels.hpp"

namespace spur {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

class Carried : public ::testing::Test {
 protected:
  static constexpr uid_t kJobsUser = 1001;
  static constexpr SessionId kSession{7};
  static constexpr LinkId kLink{3};

  struct End {
    explicit End(std::unique_ptr<net::Connection> own) : connection(std::move(own)) {
      connection->start({.on_frame = [this](std::string_view frame) { heard.emplace_back(frame); },
                         .on_close = [this](net::Closure /*closure*/) { heard.emplace_back("closed"); }});
    }
    std::unique_ptr<net::Connection> connection;
    std::vector<std::string> heard;
  };

  End& open(const std::string& node) {
    pb::CarriedFrame first;
    first.set_channel(at_command.size());
    first.set_node(node);
    return at_command.emplace_back(command.open(first));
  }

  void arrive_at_agent(const pb::CarriedFrame& frame) {
    if (frame.has_uid()) {
      uids.push_back(frame.uid());
      pb::CarriedFrame first;
      first.set_channel(frame.channel());
      at_agent.emplace_back(agent.open(first));
    }
    agent.deliver(frame);
  }

  // Each turn of the loop hands over one frame of each channel.
  void run_until_quiet() {
    for (int turn = 0; turn < 10; ++turn) {
      loop.post([this] { loop.stop(); });
      loop.run();
    }
  }

  Loop loop;
  uid_t caller = kJobsUser;
  std::vector<uid_t> uids;
  CarriedStreams streams{
      {.find_link =
           [](uid_t uid, JobId /*job*/, const std::string& node) {
             return uid == kJobsUser && node == "n1" ? std::optional(kLink) : std::nullopt;
           },
       .to_agent = [this](LinkId /*link*/, const pb::CarriedFrame& frame) { arrive_at_agent(frame); },
       .to_command = [this](SessionId /*session*/, const pb::CarriedFrame& frame) { in_flight.push_back(frame); }}};
  std::vector<pb::CarriedFrame> in_flight;
  net::CarriedChannels command{
      loop, [this](pb::CarriedFrame frame) { streams.from_command(kSession, caller, std::move(frame)); }};
  net::CarriedChannels agent{loop, [this](pb::CarriedFrame frame) { streams.from_agent(kLink, std::move(frame)); }};
  std::list<End> at_agent;
  std::list<End> at_command;

  void deliver_all() {
    for (const pb::CarriedFrame& frame : std::exchange(in_flight, {})) command.deliver(frame);
    run_until_quiet();
  }
};

TEST_F(Carried, FramesGoBothWaysAndTheEndComesAfterThem) {
  End& own = open("n1");
  own.connection->send_frame("launch");
  deliver_all();
  ASSERT_THAT(uids, ElementsAre(kJobsUser));
  EXPECT_THAT(at_agent.front().heard, ElementsAre("launch"));
  at_agent.front().connection->send_frame("output");
  at_agent.clear();
  deliver_all();
  EXPECT_THAT(own.heard, ElementsAre("output", "closed"));
}

TEST_F(Carried, NothingReachesANodeForAnotherUserOrForAnotherNode) {
  End& elsewhere = open("n2");
  elsewhere.connection->send_frame("launch");
  caller = kJobsUser + 1;
  End& foreign = open("n1");
  foreign.connection->send_frame("launch");
  deliver_all();
  EXPECT_THAT(uids, IsEmpty());
  EXPECT_THAT(elsewhere.heard, ElementsAre("closed"));
  EXPECT_THAT(foreign.heard, ElementsAre("closed"));
}

TEST_F(Carried, OnlyTheNodesOwnLinkSpeaksOnItsChannel) {
  End& own = open("n1");
  own.connection->send_frame("launch");
  pb::CarriedFrame forged;
  forged.set_channel(number(kSession) * net::kMostCarriedChannels);
  forged.set_frame("output");
  streams.from_agent(LinkId{4}, forged);
  deliver_all();
  EXPECT_THAT(own.heard, IsEmpty());
}

TEST_F(Carried, TheControllerEndsAChannelThatCarriesTooMuch) {
  open("n1").connection->send_frame("launch");
  pb::CarriedFrame flood;
  flood.set_frame(std::string(net::kMostCarriedBytes, 'x'));
  streams.from_command(kSession, caller, flood);
  flood.set_frame("more");
  flood.set_node("n1");
  streams.from_command(kSession, caller, flood);
  deliver_all();
  ASSERT_EQ(at_agent.size(), 1);
  EXPECT_THAT(at_agent.front().heard, ElementsAre("launch", "closed"));
}

TEST_F(Carried, EachSideHearsWhenTheOtherHasLostTheController) {
  End& first = open("n1");
  first.connection->send_frame("launch");
  streams.on_link_end(kLink);
  open("n1").connection->send_frame("launch");
  streams.on_session_end(kSession);
  deliver_all();
  EXPECT_THAT(first.heard, ElementsAre("closed"));
  EXPECT_THAT(at_agent.back().heard, ElementsAre("launch", "closed"));
}

}  // namespace
}  // namespace spur
