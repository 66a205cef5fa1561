// The commands' client, against a listener that the test plays by hand.
#include "client/controller_client.hpp"

#include <gmock/gmock.h>

#include "base/file.hpp"
#include "model/failure.hpp"
#include "net/link.hpp"
#include "support/inbox.hpp"
#include "support/scratch_folder.hpp"
#include "support/sockets.hpp"

namespace spur::cli {
namespace {

class ControllerClientTest : public testing::Test {
 protected:
  // The host is never dialled, since the configuration has no MUNGE.
  void open(std::string_view host) {
    const std::string text = fmt::format("SlurmctldHost={}\nSlurmctldPort={}\nSlurmdPort={}\nAuthType=auth/none\n",
                                         host, controller_port.number(), agent_port.number());
    ASSERT_TRUE(write_file(folder / "slurm.conf", text, 0600));
    ::setenv("SPUR_CONF", (folder / "slurm.conf").c_str(), 1);
    client = ControllerClient::open("lab").value();
  }

  void listen_as(net::Role role) {
    const std::uint16_t port = (role == net::Role::kController ? controller_port : agent_port).number();
    const auto keep = [this](net::Link link) {
      connection = std::move(link.connection);
      inbox.emplace(*connection);
    };
    listeners.push_back(net::listen(client->loop(), {.self = role, .port = port, .on_link = keep}).value());
  }

  std::uint64_t ping() {
    pb::Request request;
    request.mutable_ping();
    return client->send(request, ControllerClient::Patience::kEndless,
                        [this](Result<pb::Reply> reply) { replies.push_back(std::move(reply)); });
  }

  pb::Request next_request() {
    pb::Request request;
    if (!test::run_until(client->loop(), [&] { return inbox && !inbox->frames.empty(); })) return request;
    net::decode(inbox->frames.front(), request);
    inbox->frames.erase(inbox->frames.begin());
    return request;
  }

  void answer(std::uint64_t tag, pb::Reply reply = {}) {
    reply.set_tag(tag);
    connection->send(reply);
    test::run_ready(client->loop());
  }

  test::ScratchFolder folder;
  test::ReservedPort controller_port;
  test::ReservedPort agent_port;
  std::unique_ptr<ControllerClient> client;
  std::vector<std::unique_ptr<net::Pending>> listeners;
  std::unique_ptr<net::Connection> connection;
  std::optional<test::Inbox> inbox;
  std::vector<Result<pb::Reply>> replies;
};

TEST_F(ControllerClientTest, WaitsForTheControllerAndRepeatsOnlyWhatIsOpenUnderTheSameId) {
  open("localhost");
  const std::uint64_t answered = ping();
  ping();
  test::run_ready(client->loop());
  listen_as(net::Role::kController);
  const pb::Request first = next_request();
  const pb::Request second = next_request();
  EXPECT_EQ(first.clusters(), "lab");
  EXPECT_NE(first.id(), second.id());
  answer(answered);

  connection.reset();
  EXPECT_EQ(next_request().SerializeAsString(), second.SerializeAsString());
  answer(second.tag());
  EXPECT_EQ(replies.size(), 2);
}

TEST_F(ControllerClientTest, ReportsTheAnswersToSubmissionsThatWereSentOnlyOnce) {
  open("localhost");
  listen_as(net::Role::kController);
  const auto submit = [this] {
    pb::Request request;
    request.mutable_submit();
    client->send(request, ControllerClient::Patience::kEndless, nullptr);
    return next_request();
  };
  const pb::Request once = submit();
  answer(once.tag());
  EXPECT_THAT(submit().answered(), testing::ElementsAre(once.id()));
  connection.reset();
  answer(next_request().tag());
  EXPECT_THAT(submit().answered(), testing::IsEmpty());
}

TEST_F(ControllerClientTest, AFailureArrivesAsAnError) {
  open("localhost");
  listen_as(net::Role::kController);
  ping();
  pb::Reply reply;
  *reply.mutable_failure() = to_failure({Errc::kBusy, "message", "cause", "cure"});
  answer(next_request().tag(), reply);
  EXPECT_EQ(replies.at(0).error().code, Errc::kBusy);
  EXPECT_EQ(describe(replies.at(0).error()), "message: cause; cure");
}

TEST_F(ControllerClientTest, AWithdrawnRequestIsNeverAnswered) {
  open("localhost");
  listen_as(net::Role::kController);
  const std::uint64_t tag = ping();
  next_request();
  client->withdraw(tag);
  EXPECT_EQ(next_request().withdraw().tag(), tag);
  answer(tag);
  EXPECT_THAT(replies, testing::IsEmpty());
}

TEST_F(ControllerClientTest, OnAnotherMachineItUsesTheAgentAndNotAControllerThatHappensToBeThere) {
  open("elsewhere(127.0.0.1)");
  listen_as(net::Role::kController);
  ping();
  test::run_ready(client->loop());
  EXPECT_EQ(connection, nullptr);
  listen_as(net::Role::kAgent);
  EXPECT_TRUE(next_request().has_ping());
}

}  // namespace
}  // namespace spur::cli
