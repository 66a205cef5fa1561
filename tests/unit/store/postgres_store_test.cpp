// What is particular to the store in PostgreSQL: its sessions, its settings and its readers.
#include <future>

#include "model/ids.hpp"
#include "store/postgres/lease.hpp"
#include "unit/store/records.hpp"

namespace spur::test {
namespace {

using testing::HasSubstr;

class PostgresTest : public testing::Test, public StoreFixture {
 protected:
  PostgresTest() : StoreFixture(Engine::kPostgres) {}

  Result<Bid> take(const std::string& uri) const {
    return SPUR_TRY(open_postgres(uri, folder.path()))->lease().take("other", Minutes{10}, 0);
  }

  Status commit_job(std::uint32_t id) {
    add_job(records, {.id = id});
    return save(*store, records);
  }

  // Until the result is dropped.
  auto freeze_session(std::string_view purpose) const {
    const std::string pid = server->psql(fmt::format(
        "SELECT pid FROM pg_stat_activity WHERE application_name LIKE '{}' ORDER BY backend_start DESC LIMIT 1",
        purpose));
    const auto thaw = [](Process* session) {
      session->signal(SIGCONT);
      std::default_delete<Process>()(session);
    };
    auto session = std::make_unique<Process>(Process::find(to_integer<pid_t>(pid).value()).value());
    session->signal(SIGSTOP);
    return std::shared_ptr<Process>(session.release(), thaw);
  }
};

TEST_F(PostgresTest, ALeaderThatStallsInATransactionNeitherHoldsUpATakeoverNorCommits) {
  sql::Postgres stalled(sql::Server::named(server->uri()).value(), {.purpose = sql::writer_of(1)});
  EXPECT_FALSE(sql::write_in_epoch(stalled, 1, [&] {
    EXPECT_TRUE(stalled.run("UPDATE cluster SET counters = 'not a record'"));
    EXPECT_TRUE(accepted(take(server->uri())).won);
    return Status{};
  }));
  EXPECT_EQ(count("SELECT length(counters) FROM cluster"), 0);
}

TEST_F(PostgresTest, ATakeoverWaitsForACommitThatItCannotEnd) {
  sql::Postgres writer(sql::Server::named(server->uri()).value(), {.purpose = "unknown"});
  std::future<Result<Bid>> takeover;
  EXPECT_TRUE(sql::write_in_epoch(writer, 1, [&] {
    EXPECT_TRUE(writer.wait());
    takeover = std::async(std::launch::async, [&] { return take(server->uri()); });
    while (count("SELECT count(*) FROM pg_locks WHERE NOT granted") == 0) {
      if (takeover.wait_for(Duration{5}) == std::future_status::ready) return Status(fail("it did not wait"));
    }
    return Status{};
  }));
  EXPECT_TRUE(accepted(takeover.get()).won);
}

TEST_F(PostgresTest, OfControllersThatStartAtOnceOnAnEmptyDatabaseOneLeads) {
  PostgresServer::emptied();
  std::array<std::future<Result<Bid>>, 4> bids;
  for (auto& bid : bids) bid = std::async(std::launch::async, [&] { return take(server->uri()); });
  int winners = 0;
  for (auto& bid : bids) winners += accepted(bid.get()).won ? 1 : 0;
  EXPECT_EQ(winners, 1);
}

TEST_F(PostgresTest, ServiceResumesAfterACrashOfTheDatabase) {
  ASSERT_TRUE(commit_job(1));
  EXPECT_EQ(history({}).size(), 1);
  server->stop();
  EXPECT_EQ(commit_job(2).error().code, Errc::kUnreachable);
  EXPECT_EQ(take(server->uri()).error().code, Errc::kUnreachable);
  server->start();
  EXPECT_EQ(refusal(commit_job(3)), "accepted");
  EXPECT_THAT(history({}), testing::ElementsAre("1", "3"));
}

TEST_F(PostgresTest, CommitsThatAFailoverLostAreNoticedAndMadeAgain) {
  const std::unique_ptr<SharedDatabase> database = accepted(open_postgres(server->uri(), folder.path()));
  const Epoch epoch = accepted(database->lease().take("head", Minutes{10}, 0)).leader.epoch;
  store = database->store(epoch);
  ASSERT_TRUE(commit_job(1));
  server->freeze_replica();
  add_payload(records, 2, "acknowledged");
  ASSERT_TRUE(commit_job(2));
  add_job(records, {.id = 1}).set_state(pb::JOB_COMPLETED);
  ASSERT_TRUE(save(*store, records));
  ASSERT_TRUE(database->lease().renew(epoch, Minutes{10}));

  server->fail_over();
  EXPECT_EQ(database->lease().renew(epoch, Minutes{10}).error().code, Errc::kFinished);
  EXPECT_THAT(refusal(commit_job(3)), HasSubstr("does not have the latest commit"));
  store = database->store(accepted(database->lease().take("head", Minutes{10}, epoch)).leader.epoch);
  const pb::Records live = unpacked(accepted(store->load(kNow, Seconds{0})));
  EXPECT_THAT(names(live), testing::ElementsAre("1", "2"));
  EXPECT_EQ(live.jobs(0).state(), pb::JOB_COMPLETED);
  EXPECT_EQ(accepted(store->payload(2)).script(), "acknowledged");
  EXPECT_TRUE(commit_job(3));
}

TEST_F(PostgresTest, ItWorksBehindAPoolerThatKeepsNoSession) {
  const Process pooler = server->start_pooler();
  const std::string uri = fmt::format("postgresql://spur@/spur?host={}&port=6432", server->socket_folder());
  const std::unique_ptr<SharedDatabase> database = accepted(open_postgres(uri, folder.path()));
  while (!database->lease().leader()) ASSERT_FALSE(pooler.ends_within(Duration{20}));
  for (std::uint32_t job = 1; job <= 3; ++job) {
    const Epoch epoch = accepted(database->lease().take("head", Duration{0}, 0)).leader.epoch;
    store = database->store(epoch);
    EXPECT_EQ(accepted(store->load(kNow, kMinJobAge)).store_id().size(), 16);
    add_payload(records, job, "script");
    EXPECT_EQ(refusal(commit_job(job)), "accepted");
    EXPECT_EQ(accepted(store->payload(job)).script(), "script");
    EXPECT_TRUE(database->lease().renew(epoch, Duration{0}));
  }
  EXPECT_THAT(history({}), testing::ElementsAre("1", "2", "3"));
  pooler.signal(SIGQUIT);
  pooler.reap();
}

TEST_F(PostgresTest, ASilentServerIsGivenUp) {
  const std::unique_ptr<SharedDatabase> database = open_postgres(server->uri(), folder.path()).value();
  ASSERT_TRUE(database->lease().leader());
  const auto lease_session = freeze_session("spurctld lease");
  EXPECT_THAT(refusal(database->lease().leader()), HasSubstr("silent"));
  EXPECT_TRUE(database->lease().leader());

  ASSERT_TRUE(commit_job(1));
  const auto writer_session = freeze_session("spurctld writer%");
  auto commit = std::async(std::launch::async, [&] { return commit_job(2); });
  EXPECT_EQ(commit.wait_for(Duration{50}), std::future_status::timeout);
  store->abandon();
  EXPECT_THAT(refusal(commit.get()), HasSubstr("given up"));
  EXPECT_EQ(store->payload(1).error().code, Errc::kUnreachable);
}

TEST_F(PostgresTest, OfSeveralHostsTheWritableOneIsUsed) {
  PostgresServer read_only;
  ASSERT_EQ(read_only.psql("ALTER ROLE spur SET default_transaction_read_only = on"), "");
  const std::string uri = fmt::format("postgresql://spur@/spur?host={},{},{}&target_session_attrs=any",
                                      folder.path().string(), read_only.socket_folder(), server->socket_folder());
  const std::unique_ptr<SharedDatabase> database = open_postgres(uri, folder.path()).value();
  EXPECT_EQ(accepted(database->lease().take("other", Duration{0}, 0)).leader.epoch, 2);
  EXPECT_TRUE(database->store(2)->load(kNow, kMinJobAge));
}

TEST_F(PostgresTest, ACommitIsSyncedWhateverTheSiteSays) {
  const auto setting_in_commit = [&](std::string_view sites) {
    EXPECT_EQ(server->psql(fmt::format("ALTER ROLE spur SET synchronous_commit = {}", sites)), "");
    sql::Postgres writer(sql::Server::named(server->uri()).value(), {});
    std::string setting;
    EXPECT_TRUE(sql::write_in_epoch(writer, 1, [&] {
      return writer.send("SELECT current_setting('synchronous_commit')", {}, [&](const sql::Row& row) {
        setting = row.blob(0);
        return Status{};
      });
    }));
    return setting;
  };
  EXPECT_EQ(setting_in_commit("off"), "on");
  EXPECT_EQ(setting_in_commit("remote_apply"), "remote_apply");

  server->stop();
  server->start("fsync=off");
  EXPECT_THAT(refusal(commit_job(1)), HasSubstr("fsync"));
  server->stop();
  server->start();
}

TEST_F(PostgresTest, WhatCannotHoldTheStateIsRefusedUntouched) {
  ASSERT_EQ(server->psql("UPDATE spur.spur_format SET version = 1000"), "");
  EXPECT_THAT(refusal(take(server->uri())), HasSubstr("newer Spur"));
  EXPECT_EQ(count("SELECT epoch FROM lease"), 1);

  ASSERT_EQ(PostgresServer::emptied().psql("CREATE SCHEMA spur; CREATE TABLE spur.recipes (name text)"), "");
  EXPECT_THAT(refusal(take(server->uri())), HasSubstr("another program's"));
  EXPECT_EQ(server->psql("SELECT tablename FROM pg_tables WHERE schemaname LIKE 'spur%'"), "recipes");

  ASSERT_EQ(server->psql("CREATE DATABASE latin OWNER spur ENCODING LATIN1 TEMPLATE template0", "admin"), "");
  EXPECT_THAT(refusal(take(server->uri("spur", "latin"))), HasSubstr("LATIN1"));
  EXPECT_THAT(refusal(take(server->uri("spur:hunter2"))), HasSubstr("password"));
  EXPECT_THAT(refusal(take("postgresql://[")), HasSubstr("malformed"));
}

TEST_F(PostgresTest, TheDocumentedReaderSeesTheHistoryAndNoSecret) {
  pb::JobRecord& job = add_job(records, {.id = 7, .attempt = 1, .state = pb::JOB_FAILED, .start = 3600, .end = 7200});
  job.set_user("ada");
  job.set_partition("main");
  job.mutable_spec()->set_name("träin\n");
  job.mutable_spec()->set_account("vision");
  job.mutable_exit()->set_code(3);
  for (const char* node : {"g1", "g2"}) {
    pb::NodeShare& share = *job.add_nodes();
    share.set_node(node);
    share.add_cpus(0);
    share.add_gpus()->set_type("A100");
  }
  pb::StepRecord& step = add_step(number(kBatchStep), pb::JOB_RUNNING, 7);
  step.set_attempt(1);
  *step.add_nodes() = job.nodes(0);
  add_payload(records, 7, "secret");
  ASSERT_TRUE(save(*store, records));

  const std::string page = read_file(FIXTURES "/../../../docs/admin/postgresql.md", 1U << 20U).value();
  const std::size_t statements = page.find("CREATE ROLE grafana");
  ASSERT_EQ(server->psql(page.substr(statements, page.find("```", statements) - statements), "admin"), "");
  const auto ask = [&](std::string_view statement) { return server->psql(statement, "grafana"); };
  EXPECT_EQ(
      ask("SELECT job_id, name, user_name, account, partition_name, state, exit_status, end_time, node_list, nodes, "
          "cpus, gpus, gpu_type FROM spur_history.jobs"),
      "7|träin\\n|ada|vision|main|FAILED|3|1970-01-01 02:00:00+00|g[1-2]|2|2|2|a100");
  EXPECT_EQ(ask("SELECT job_id, attempt, step, state, end_time, gpus FROM spur_history.steps"), "7|1|-1|RUNNING||1");
  EXPECT_EQ(
      ask("SELECT count(*) FROM information_schema.columns WHERE table_schema LIKE 'spur%' AND data_type = 'bytea'"),
      "0");
  EXPECT_EQ(ask("SELECT count(*) FROM pg_stats WHERE schemaname = 'spur'"), "0");
  for (const char* statement :
       {"TABLE spur.texts", "TABLE spur.payloads", "TABLE spur.steps", "TABLE spur.jobs", "TABLE spur.lease",
        "SELECT spur.hold_epoch(1)", "DELETE FROM spur_history.jobs", "SELECT FROM spur_history.jobs FOR UPDATE"}) {
    EXPECT_THAT(ask(statement), HasSubstr("permission denied")) << statement;
  }
}

}  // namespace
}  // namespace spur::test
