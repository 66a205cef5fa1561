// Records and a fixture for the store's tests.
#pragma once

#include <gmock/gmock.h>

#include "store/postgres/connection.hpp"
#include "store/sqlite/connection.hpp"
#include "store/store.hpp"
#include "support/outcome.hpp"
#include "support/scratch_folder.hpp"
#include "unit/store/postgres_server.hpp"

namespace spur::test {

constexpr Time kNow = from_epoch(10'000);
constexpr Seconds kMinJobAge{300};

// With all of a load's jobs in `jobs`, in order of id.
inline pb::Records unpacked(pb::Records live) {
  for (const pb::PackedJob& packed : live.packed_jobs()) {
    pb::JobRecord& job = *live.add_jobs();
    EXPECT_TRUE(job.ParseFromString(packed.record()));
    EXPECT_EQ(std::pair(packed.id(), packed.uid()), std::pair(job.id(), job.uid()));
  }
  live.clear_packed_jobs();
  std::stable_sort(live.mutable_jobs()->pointer_begin(), live.mutable_jobs()->pointer_end(),
                   [](const pb::JobRecord* a, const pb::JobRecord* b) { return a->id() < b->id(); });
  return live;
}

struct Attempt {
  std::uint32_t id = 1;
  std::uint32_t attempt = 0;
  pb::JobState state = pb::JOB_PENDING;
  std::int64_t eligible = 100;
  std::int64_t start = 0;
  std::int64_t end = 0;
  std::int64_t submit = 100;
};

inline pb::JobRecord& add_job(pb::Records& records, const Attempt& attempt) {
  pb::JobRecord& job = *records.add_jobs();
  job.set_id(attempt.id);
  job.set_attempt(attempt.attempt);
  job.set_state(attempt.state);
  job.set_submit_time(attempt.submit);
  job.set_eligible_time(attempt.eligible);
  job.set_start_time(attempt.start);
  job.set_end_time(attempt.end);
  return job;
}

inline pb::Payload& add_payload(pb::Records& records, std::uint32_t id, std::string script) {
  pb::StoredPayload& stored = *records.add_payloads();
  stored.set_id(id);
  stored.mutable_payload()->set_script(std::move(script));
  return *stored.mutable_payload();
}

// Commits the records, and empties them for the next use.
inline Status save(Store& store, pb::Records& records, Time now = kNow) {
  const pb::Records batch = std::exchange(records, {});
  return store.commit({&batch, 1}, now);
}

enum class Engine { kSqlite, kPostgres };

inline void PrintTo(Engine engine, std::ostream* out) { *out << (engine == Engine::kSqlite ? "sqlite" : "postgres"); }

class StoreFixture {
 protected:
  explicit StoreFixture(Engine engine = Engine::kSqlite)
      : server(engine == Engine::kPostgres ? &PostgresServer::emptied() : nullptr) {}

  // As a controller that starts would.
  std::unique_ptr<Store> open() const {
    if (server == nullptr) return accepted(open_sqlite_store(folder.path(), Checkpointing::kInBackground));
    const std::unique_ptr<SharedDatabase> database = accepted(open_postgres(server->uri(), folder.path()));
    return database->store(accepted(database->lease().take("head", Duration{0}, 0)).leader.epoch);
  }

  // A look behind the store's interface.
  std::int64_t count(sql::Sql sql) {
    if (server == nullptr)
      return accepted(sql::Sqlite::open(folder / "spur.db", sql::Sqlite::Access::kRead).value()->integer(sql));
    return accepted(sql::Postgres(sql::Server::named(server->uri()).value(), {}).integer(sql));
  }

  // Through a fresh opening, so that only what is on disk counts.
  pb::Records reload(Time now = kNow, Seconds age = kMinJobAge) {
    EXPECT_EQ(refusal(save(*store, records)), "accepted");
    store.reset();
    store = open();
    return unpacked(accepted(store->load(now, age)));
  }

  // "ID" or "ID.ATTEMPT", from all pages.
  std::vector<std::string> history(pb::ListHistory query) {
    EXPECT_EQ(refusal(save(*store, records)), "accepted");
    std::vector<std::string> names;
    do {
      const pb::JobList page = accepted(store->history(query));
      for (const pb::JobInfo& job : page.jobs()) names.push_back(name_of(job.record()));
      query.set_cursor(page.next());
    } while (query.cursor() != 0);
    return names;
  }

  static std::string name_of(const pb::JobRecord& job) {
    return job.attempt() == 0 ? std::to_string(job.id()) : fmt::format("{}.{}", job.id(), job.attempt());
  }

  static std::vector<std::string> names(const pb::Records& live) {
    std::vector<std::string> found;
    const pb::Records whole = unpacked(live);
    for (const pb::JobRecord& job : whole.jobs()) found.push_back(name_of(job));
    return found;
  }

  static pb::ListHistory period(std::int64_t since, std::int64_t until, std::optional<pb::JobState> state = {}) {
    pb::ListHistory query;
    query.set_since(since);
    query.set_until(until);
    if (state) query.mutable_filter()->add_states(*state);
    return query;
  }

  static pb::ListHistory about(std::uint32_t job) {
    pb::ListHistory query;
    query.mutable_filter()->add_jobs()->set_job(job);
    return query;
  }

  pb::StepRecord& add_step(std::uint32_t id, pb::JobState state, std::uint32_t job = 1) {
    pb::StepRecord& step = *records.add_steps();
    step.set_job(job);
    step.set_id(id);
    step.set_state(state);
    step.set_key("secret");
    return step;
  }

  ScratchFolder folder;
  PostgresServer* server;
  std::unique_ptr<Store> store = open();
  pb::Records records;
};

class StoreTest : public testing::TestWithParam<Engine>, public StoreFixture {
 protected:
  StoreTest() : StoreFixture(GetParam()) {}
};

#define ON_BOTH_ENGINES(suite)                                               \
  INSTANTIATE_TEST_SUITE_P(Sqlite, suite, testing::Values(Engine::kSqlite)); \
  INSTANTIATE_TEST_SUITE_P(Postgres, suite, testing::Values(Engine::kPostgres))

}  // namespace spur::test
