// The real controller, on real sockets and a real store whose commits the test can hold up or fail.
#include "controller/controller.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <mutex>

#include "config/site_files.hpp"
#include "support/inbox.hpp"
#include "support/scratch_folder.hpp"
#include "support/sockets.hpp"

namespace spur {
namespace {

using test::run_ready;
using test::run_until;
using testing::IsEmpty;

class GatedStore final : public Store {
 public:
  Status commit(std::span<const pb::Records> batch, Time now) override {
    ++commits;
    const std::lock_guard open(gate);
    if (const int error = failure.exchange(0)) return fail(Error{.message = "bad disk", .system_error = error});
    return real_->commit(batch, now);
  }
  Result<pb::Records> load(Time now, Seconds min_job_age) override { return real_->load(now, min_job_age); }
  Result<pb::JobList> history(const pb::ListHistory& query) override { return real_->history(query); }
  Result<pb::UsageSums> usage(const pb::SumUsage& query) override { return real_->usage(query); }
  Result<pb::EventList> events(const pb::ListEvents& query) override { return real_->events(query); }
  Result<std::uint64_t> purge(const Purge& purge) override { return real_->purge(purge); }
  Result<pb::BackupPart> backup(const pb::Backup& request, Time now) override { return real_->backup(request, now); }
  Result<pb::Payload> payload(std::uint32_t id) override {
    ++payload_reads;
    return real_->payload(id);
  }

  std::mutex gate;
  std::atomic<int> commits = 0;
  std::atomic<int> payload_reads = 0;
  std::atomic<int> failure = 0;  // The next commit's errno.

 private:
  test::ScratchFolder folder_;
  std::unique_ptr<Store> real_ = open_sqlite_store(folder_.path()).value();
};

pb::MakeToken one_machine() {
  pb::MakeToken request;
  request.set_machines(1);
  request.set_minutes(1);
  return request;
}

// A command's or an agent's end of a link.
struct Client {
  explicit Client(net::Link link) : connection(std::move(link.connection)), inbox(*connection) {}

  template <class Message>
  Message message(std::size_t index) const {
    Message decoded;
    EXPECT_TRUE(net::decode(inbox.frames.at(index), decoded));
    return decoded;
  }

  std::unique_ptr<net::Connection> connection;
  test::Inbox inbox;
};

class ControllerTest : public testing::Test {
 protected:
  ControllerTest() {
    log::set_level(log::Level::kError);
    start();
  }

  void start() {
    controller.emplace(loop, site_with(""),
                       Controller::Setup{.identity = {.host = "head", .uid = ::geteuid()},
                                         .state_folder = folder.path(),
                                         .read_files = [this]() -> Result<Site> { return site_with(file); },
                                         .on_reconfigured = [](const Site& /*site*/) {}});
    EXPECT_TRUE(controller->start(store));
  }

  Site site_with(std::string_view text) const {
    Site site = parse_site(text).value();
    site.contact.controller_port = port.number();
    site.contact.munge = false;
    return site;
  }

  Client connect(net::Role role = net::Role::kCommand) {
    return Client(net::dial_local(loop, net::Role::kController, port.number(), role, {::geteuid()}).value());
  }

  [[nodiscard]] bool hears(const Client& client, std::size_t frames) {
    return run_until(loop, [&] { return client.inbox.frames.size() >= frames; });
  }

  void join(const Client& agent) {
    pb::FromAgent hello;
    hello.mutable_register_node()->set_name("n1");
    pb::Hardware& hardware = *hello.mutable_register_node()->mutable_survey()->mutable_measured();
    hardware.set_cpus(8);
    hardware.set_sockets(1);
    hardware.set_cores_per_socket(8);
    hardware.set_threads_per_core(1);
    hardware.set_memory_mb(1000);
    hello.mutable_register_node()->set_port(1);
    agent.connection->send(hello);
    ASSERT_TRUE(hears(agent, 2));
    ASSERT_TRUE(agent.message<pb::ToAgent>(0).has_welcome());
    ASSERT_TRUE(agent.message<pb::ToAgent>(1).has_lease_terms());
  }

  pb::Request submission(std::string script = "#!/bin/sh\n", std::string array = {}) {
    pb::Request request;
    request.set_tag(++last_tag);
    request.set_id(std::to_string(last_tag));
    pb::Submit::Component& component = *request.mutable_submit()->add_components();
    component.mutable_spec()->set_work_dir("/");
    component.set_array(std::move(array));
    request.mutable_submit()->mutable_payload()->set_script(std::move(script));
    return request;
  }

  pb::Request listing() {
    pb::Request request;
    request.set_tag(++last_tag);
    request.mutable_list_jobs();
    return request;
  }

  pb::Reply call(const pb::Request& request) {
    const Client client = connect();
    client.connection->send(request);
    return hears(client, 1) ? client.message<pb::Reply>(0) : pb::Reply();
  }

  std::string first_partition() {
    pb::Request request;
    request.mutable_list_nodes();
    return call(request).nodes().partitions(0).partition().name();
  }

  Loop loop;
  test::ReservedPort port;
  test::ScratchFolder folder;
  std::string file;  // What slurm.conf says when it is read again.
  GatedStore store;
  std::optional<Controller> controller;
  std::uint64_t last_tag = 0;
};

TEST_F(ControllerTest, NoReplyLaunchOrListingLeavesBeforeItsCommit) {
  const Client agent = connect(net::Role::kAgent);
  join(agent);
  const Client submitter = connect();
  const Client viewer = connect();
  std::unique_lock closed(store.gate);
  submitter.connection->send(submission());
  run_ready(loop);
  viewer.connection->send(listing());
  run_ready(loop);
  EXPECT_THAT(submitter.inbox.frames, IsEmpty());
  EXPECT_THAT(viewer.inbox.frames, IsEmpty());
  EXPECT_EQ(agent.inbox.frames.size(), 2);

  closed.unlock();
  ASSERT_TRUE(hears(submitter, 1) && hears(viewer, 1) && hears(agent, 3));
  EXPECT_EQ(submitter.message<pb::Reply>(0).submitted().job(), 1);
  EXPECT_EQ(viewer.message<pb::Reply>(0).jobs().rows_size(), 1);
  EXPECT_EQ(agent.message<pb::ToAgent>(2).order().launch().payload().script(), "#!/bin/sh\n");
}

TEST_F(ControllerTest, ChangesThatComeDuringOneCommitShareTheNextAndQuestionsNeedNone) {
  const Client agent = connect(net::Role::kAgent);
  join(agent);
  const Client client = connect();
  store.commits = 0;
  std::unique_lock closed(store.gate);
  for (int count = 0; count < 4; ++count) {
    client.connection->send(submission());
    run_ready(loop);
  }
  closed.unlock();
  ASSERT_TRUE(hears(client, 4));
  client.connection->send(listing());
  ASSERT_TRUE(hears(client, 5));
  EXPECT_EQ(store.commits, 2);
}

TEST_F(ControllerTest, AfterAFailedCommitNothingOfItIsHeardOrRemembered) {
  const Client agent = connect(net::Role::kAgent);
  join(agent);
  const Client client = connect();
  client.connection->send(submission());
  ASSERT_TRUE(hears(client, 1) && hears(agent, 3));
  store.failure = EIO;
  client.connection->send(submission());
  ASSERT_TRUE(run_until(loop, [&] { return client.inbox.closure && agent.inbox.closure; }));
  EXPECT_EQ(client.inbox.frames.size(), 1);
  EXPECT_EQ(agent.inbox.frames.size(), 3);

  const Client later = connect();
  later.connection->send(listing());
  ASSERT_TRUE(hears(later, 1));
  EXPECT_EQ(later.message<pb::Reply>(0).jobs().rows_size(), 1);
}

TEST_F(ControllerTest, AFullDiskIsNamedToTheSubmitter) {
  const Client agent = connect(net::Role::kAgent);
  join(agent);
  const Client client = connect();
  store.failure = ENOSPC;
  client.connection->send(submission());
  ASSERT_TRUE(hears(client, 1));
  EXPECT_THAT(client.message<pb::Reply>(0).failure().cause(), testing::HasSubstr("disk is full"));
}

TEST_F(ControllerTest, AnArraysScriptIsReadOnceAndReachesEveryTask) {
  const Client agent = connect(net::Role::kAgent);
  join(agent);
  const std::string script = "#!/bin/sh\n" + std::string(2U << 20U, '#');
  const Client client = connect();
  client.connection->send(submission(script, "1-8"));
  ASSERT_TRUE(hears(agent, 10));
  for (std::size_t task = 2; task < 10; ++task) {
    EXPECT_TRUE(agent.message<pb::ToAgent>(task).order().launch().payload().script() == script);
  }
  EXPECT_EQ(store.payload_reads, 1);
}

TEST_F(ControllerTest, AClientThatFloodsAndDoesNotReadIsHeldBackAlone) {
  constexpr std::size_t kRequests = 50'000;
  const Client flooder = connect();
  flooder.connection->pause();
  for (std::size_t count = 0; count < kRequests; ++count) flooder.connection->send(listing());
  const Client other = connect();
  // Each of these is a turn in which the flooder could have been served.
  for (std::size_t count = 1; count <= kRequests / 50; ++count) {
    other.connection->send(listing());
    while (other.inbox.frames.size() < count) run_ready(loop);
  }
  EXPECT_GT(flooder.connection->backlog(), 0);

  flooder.connection->resume();
  ASSERT_TRUE(hears(flooder, kRequests));
  EXPECT_EQ(flooder.message<pb::Reply>(kRequests - 1).tag(), kRequests);
}

TEST_F(ControllerTest, AUserWithManyConnectionsLeavesRoomForAnother) {
  if (::geteuid() != 0) GTEST_SKIP() << "only root's agent may speak for two users";
  constexpr std::uint64_t kFlood = 2000;
  const Client agent = connect(net::Role::kAgent);
  join(agent);
  const auto relay = [&](std::uint64_t channel, uid_t uid) {
    pb::FromAgent message;
    message.mutable_relayed()->set_channel(channel);
    message.mutable_relayed()->set_uid(uid);
    message.mutable_relayed()->set_frame(listing().SerializeAsString());
    agent.connection->send(message);
  };
  // Both names are known, and all the requests arrive behind one commit.
  relay(kFlood + 1, 0);
  relay(kFlood + 2, 1);
  ASSERT_TRUE(hears(agent, 3));
  std::unique_lock closed(store.gate);
  const Client submitter = connect();
  store.commits = 0;
  submitter.connection->send(submission());
  ASSERT_TRUE(run_until(loop, [&] { return store.commits == 1; }));
  for (std::uint64_t channel = 1; channel <= kFlood; ++channel) relay(channel, 0);
  relay(kFlood + 3, 1);
  run_ready(loop);
  closed.unlock();

  ASSERT_TRUE(hears(agent, kFlood + 5));
  std::size_t place = 0;
  while (agent.message<pb::ToAgent>(place).relayed().channel() != kFlood + 3) ++place;
  EXPECT_LT(place, kFlood / 4);
}

TEST_F(ControllerTest, AReconfigurationIsDoneOnce) {
  pb::Request request;
  request.set_id("once");
  request.mutable_reconfigure();
  file = "PartitionName=night Nodes=ALL\n";
  EXPECT_FALSE(call(request).has_failure());

  file = "PartitionName=later Nodes=ALL\n";
  EXPECT_FALSE(call(request).has_failure());
  EXPECT_EQ(first_partition(), "night");
}

TEST_F(ControllerTest, AReconfigurationThatIsNotCommittedDoesNotHappen) {
  pb::Request request;
  request.set_id("lost");
  request.mutable_reconfigure();
  EXPECT_EQ(first_partition(), "default");
  file = "PartitionName=night Nodes=ALL\n";
  store.failure = EIO;
  const Client asker = connect();
  asker.connection->send(request);
  ASSERT_TRUE(run_until(loop, [&] { return asker.inbox.closure.has_value(); }));
  EXPECT_EQ(first_partition(), "default");
}

TEST_F(ControllerTest, ATokenOpensNothingButTheExchange) {
  Keyring keyring(folder.path());
  const std::string expired = keyring.make_token(one_machine(), wall_clock() - Minutes{2}).value();
  const std::string fresh = keyring.make_token(one_machine(), wall_clock()).value();
  controller.reset();
  start();
  const auto answer_to = [&](const std::string& token, net::Role role) {
    std::optional<Client> client;
    const auto dialling =
        net::dial(loop, "localhost", port.number(), net::KeyProof{token.substr(0, 8), token.substr(9), role},
                  [&](Result<net::Link> link) { client.emplace(std::move(link.value())); });
    if (!run_until(loop, [&] { return client.has_value(); })) return std::string("no link");
    client->connection->send(listing());
    if (!hears(*client, 1)) return std::string("no answer");
    return net::refusal_in(client->inbox.frames[0]).value_or(Error{}).cause;
  };
  EXPECT_THAT(answer_to(expired, net::Role::kJoining), testing::HasSubstr("has expired"));
  EXPECT_EQ(answer_to(fresh, net::Role::kCommand), "a token is good only for joining");
  EXPECT_EQ(answer_to(fresh, net::Role::kAgent), "a token is good only for joining");
}

TEST_F(ControllerTest, WhatIsNotARequestEndsOnlyItsOwnConnection) {
  const Client bad = connect();
  const Client good = connect();
  bad.connection->send_frame("\xff\xff\xff");
  ASSERT_TRUE(run_until(loop, [&] { return bad.inbox.closure.has_value(); }));
  good.connection->send(listing());
  EXPECT_TRUE(hears(good, 1));
}

TEST_F(ControllerTest, AnAgentRelaysForOtherUsersOnlyIfItIsRoot) {
  const Client agent = connect(net::Role::kAgent);
  join(agent);
  for (const uid_t uid : {::geteuid(), ::geteuid() + 1}) {
    pb::FromAgent message;
    message.mutable_relayed()->set_channel(uid);
    message.mutable_relayed()->set_uid(uid);
    message.mutable_relayed()->set_frame(listing().SerializeAsString());
    const std::size_t index = agent.inbox.frames.size();
    agent.connection->send(message);
    ASSERT_TRUE(hears(agent, index + 1));
    const pb::Relayed answer = agent.message<pb::ToAgent>(index).relayed();
    EXPECT_EQ(answer.channel(), uid);
    EXPECT_EQ(answer.closed(), uid != ::geteuid() && ::geteuid() != 0);
    EXPECT_EQ(answer.frame().empty(), answer.closed());
  }
}

}  // namespace
}  // namespace spur
