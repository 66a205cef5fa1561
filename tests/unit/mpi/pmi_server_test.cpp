#include "mpi/pmi_server.hpp"

#include <gmock/gmock.h>

namespace spur::mpi {
namespace {

using testing::HasSubstr;

// The first of two nodes, with ranks 0 and 1 of three.
class PmiServerTest : public testing::Test {
 protected:
  static pb::MpiWorld layout() {
    pb::MpiWorld nodes;
    nodes.add_nodes()->add_ranks(0);
    nodes.mutable_nodes(0)->add_ranks(1);
    nodes.add_nodes()->add_ranks(2);
    return nodes;
  }
  PmiServer::Client client(std::optional<std::uint32_t> rank) {
    return std::make_shared<PmiClient>(PmiClient{[this](std::string_view text) { heard += text; }, rank});
  }
  // Returns what any client has been told since.
  std::string say(const PmiServer::Client& who, const std::string& text) {
    const bool counted = who->version == PmiVersion::k2;
    EXPECT_TRUE(server.receive(who, counted ? fmt::format("{:<6}{}", text.size(), text) : text + "\n"));
    return std::exchange(heard, {});
  }
  void end(std::uint32_t rank, std::uint32_t code) {
    pb::TaskEnd task;
    task.set_rank(rank);
    task.mutable_exit()->set_code(code);
    world.ended(task);
  }

  std::string heard;
  std::vector<pb::MpiMessage> sent;
  World world{"w", layout(), 0, [this](const pb::MpiMessage& message) { sent.push_back(message); }};
  PmiServer server{world};
};

TEST_F(PmiServerTest, ARingGivesEachRankItsNeighboursValues) {
  const std::array ranks{client(0), client(1)};
  for (const auto& rank : ranks) say(rank, "cmd=init pmi_version=2");
  EXPECT_EQ(say(ranks[0], "cmd=ring;ring-count=1;ring-left=l0;ring-right=r0;"), "");
  EXPECT_EQ(say(ranks[1], "cmd=ring;ring-count=1;ring-left=l1;ring-right=r1;"), "");
  pb::MpiMessage complete = sent.back();
  world.receive(complete);
  EXPECT_THAT(heard, HasSubstr("cmd=ring-response;ring-count=0;ring-left=;ring-right=l1;rc=0;"));
  EXPECT_THAT(heard, HasSubstr("cmd=ring-response;ring-count=1;ring-left=r0;ring-right=;rc=0;"));
}

TEST_F(PmiServerTest, AFenceLeavesTheNodeOnceAndBringsTheOthersValues) {
  const std::array ranks{client(0), client(1)};
  EXPECT_EQ(say(ranks[0], "cmd=put kvsname=w key=near value=1"), "cmd=put_result rc=0\n");
  EXPECT_EQ(say(ranks[0], "cmd=barrier_in"), "");
  EXPECT_TRUE(sent.empty());
  EXPECT_EQ(say(ranks[1], "cmd=barrier_in"), "");

  pb::PmiValues others;
  others.add_pairs()->set_key("far");
  others.mutable_pairs(0)->set_value("2");
  pb::MpiMessage complete = sent.at(0);
  complete.mutable_fence()->mutable_data()->append(others.SerializeAsString());
  world.receive(complete);
  EXPECT_EQ(std::exchange(heard, {}), "cmd=barrier_out rc=0\ncmd=barrier_out rc=0\n");
  EXPECT_EQ(say(ranks[1], "cmd=get kvsname=w key=far"), "cmd=get_result rc=0 value=2\n");
  EXPECT_EQ(say(ranks[1], "cmd=get kvsname=w key=near"), "cmd=get_result rc=0 value=1\n");
  EXPECT_THAT(say(ranks[1], "cmd=get kvsname=w key=none"), HasSubstr("rc=-1"));
}

TEST_F(PmiServerTest, AClientOfThePortMustBeOneOfThisNodesRanks) {
  EXPECT_EQ(say(client({}), "cmd=initack pmiid=1"), "cmd=initack\ncmd=set size=3\ncmd=set rank=1\ncmd=set debug=0\n");
  EXPECT_FALSE(server.receive(client({}), "cmd=initack pmiid=2\n"));
  EXPECT_FALSE(server.receive(client({}), "cmd=get key=PMI_process_mapping\n"));
}

TEST_F(PmiServerTest, ARankMayWaitForAValueOfItsNode) {
  const std::array ranks{client(0), client(1)};
  for (const auto& rank : ranks) say(rank, "cmd=init pmi_version=2 pmi_subversion=0");
  EXPECT_THAT(say(ranks[1], "cmd=info-getnodeattr;key=k;wait=FALSE;"), HasSubstr("found=FALSE;"));
  EXPECT_EQ(say(ranks[1], "cmd=info-getnodeattr;thrid=7;key=k;wait=TRUE;"), "");
  EXPECT_THAT(say(ranks[0], "cmd=info-putnodeattr;key=k;value=v;"),
              HasSubstr("cmd=info-getnodeattr-response;thrid=7;found=TRUE;value=v;rc=0;"));
}

TEST_F(PmiServerTest, WhatItCannotDoIsRefusedOnce) {
  const auto rank = client(0);
  EXPECT_EQ(say(rank, "cmd=publish_name service=s port=p"), "cmd=publish_result rc=-1 msg=not_supported\n");
  EXPECT_EQ(say(rank, "mcmd=spawn\ntotspawns=2\nspawnssofar=1\nendcmd"), "");
  EXPECT_EQ(say(rank, "mcmd=spawn\ntotspawns=2\nspawnssofar=2\nendcmd"), "cmd=spawn_result rc=-1 msg=not_supported\n");
}

TEST_F(PmiServerTest, ARankThatFailsAfterFinalizingHasDesertedNobody) {
  const std::array ranks{client(0), client(1)};
  for (const auto& rank : ranks) say(rank, "cmd=init pmi_version=1 pmi_subversion=1");
  say(ranks[0], "cmd=finalize");
  sent.clear();
  end(0, 1);
  EXPECT_TRUE(sent.empty());
  end(1, 1);
  EXPECT_EQ(sent.at(0).deserter().rank(), 1U);
}

}  // namespace
}  // namespace spur::mpi
