#include "store/postgres/tables.hpp"

#include "store/schema.hpp"

namespace spur::sql {
namespace {

constexpr Sql kSchemas = R"(
  CREATE SCHEMA IF NOT EXISTS spur;
  CREATE SCHEMA IF NOT EXISTS spur_history;
  CREATE TABLE spur_format (version INTEGER NOT NULL);
  INSERT INTO spur_format VALUES (0);
)";

// hold_epoch() begins every write. It takes the lock before it looks, so whoever has raised the epoch and then got the
// lock knows that no earlier write can still commit.
//
// The planner is told that indexed columns have many values, lest it find the few live jobs by reading all the others.
constexpr Sql kFunctionsAndViews = R"(
  CREATE FUNCTION clock_ms() RETURNS bigint LANGUAGE sql
    AS $$ SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint $$;
  CREATE FUNCTION hold_epoch(held bigint) RETURNS void LANGUAGE plpgsql AS $$ BEGIN
    PERFORM FROM spur.cluster FOR UPDATE;
    IF NOT EXISTS (SELECT FROM spur.lease WHERE epoch = held) THEN
      RAISE 'epoch % is over', held USING ERRCODE = 'SP001';
    END IF;
  END $$;
  ALTER TABLE jobs ALTER shelf SET (n_distinct = 10000), ALTER uid SET (n_distinct = 10000),
    ALTER family SET (n_distinct = -0.1), ALTER payload SET (n_distinct = -0.1);

  CREATE VIEW spur_history.jobs AS SELECT
    job_id, attempt, family, array_task, name, uid, user_name, account, partition_name, qos, state, exit_status,
    to_timestamp(submit_time) AS submit_time, to_timestamp(eligible_time) AS eligible_time,
    to_timestamp(start_time) AS start_time, to_timestamp(end_time) AS end_time, suspended_seconds,
    node_list, nodes, cpus, memory_mb, gpus, gpu_type, billing
    FROM jobs;
  CREATE VIEW spur_history.steps AS SELECT
    run >> 31 AS job_id, run & 2147483647 AS attempt, step, name, state, exit_status,
    to_timestamp(start_time) AS start_time, to_timestamp(end_time) AS end_time,
    nodes, cpus, gpus, cpu_milliseconds, max_rss_kb
    FROM steps;
  CREATE VIEW spur_history.downtimes AS SELECT
    node, to_timestamp(start_time) AS start_time, to_timestamp(end_time) AS end_time, reason
    FROM downtimes;
)";

// From format 2 on, follow_commit() is part of every commit.
constexpr Sql kFollowCommit = R"(
  CREATE FUNCTION follow_commit(latest bytea, own bytea) RETURNS void LANGUAGE plpgsql AS $$ BEGIN
    UPDATE spur.last_commit SET stamp = own WHERE stamp = latest;
    IF NOT FOUND THEN
      RAISE 'it does not have the latest commit' USING ERRCODE = 'SP002';
    END IF;
  END $$;
)";

// 0 if there are no tables.
Result<std::int64_t> find_format(Database& database) {
  constexpr Sql kTables = R"(
      SELECT count(*), count(*) FILTER (WHERE relname = 'spur_format' AND nspname = 'spur')
      FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace WHERE nspname IN ('spur', 'spur_history'))";
  bool has_tables = false;
  bool is_ours = false;
  SPUR_CHECK(database.run(kTables, {}, [&](const Row& row) {
    has_tables = row.integer(0) != 0;
    is_ours = row.integer(1) != 0;
    return Status{};
  }));
  if (!has_tables) return 0;
  if (is_ours) return database.integer("SELECT version FROM spur.spur_format");
  return fail(Error{.message = "the database is not Spur's",
                    .cause = "its schema spur or spur_history has another program's tables",
                    .cure = "give Spur a database of its own"});
}

Status migrate_tables(Database& database, std::int64_t from) {
  if (from == 0) SPUR_CHECK(database.send_script(kSchemas));
  SPUR_CHECK(migrate(database, from));
  if (from == 0) SPUR_CHECK(database.send_script(kFunctionsAndViews));
  if (from < 2) SPUR_CHECK(database.send_script(kFollowCommit));
  return database.send("UPDATE spur_format SET version = ?1", {kFormat});
}

}  // namespace

Status prepare_tables(Database& database) {
  const std::int64_t format = SPUR_TRY(find_format(database));
  if (format >= kFormat) return check_format(format);
  Status migrated = database.transaction(Database::Mode::kWrite, [&] { return migrate_tables(database, format); });
  // Of two that try at once, one waits for the other and then fails.
  if (!migrated && SPUR_TRY(find_format(database)) == kFormat) return {};
  return migrated;
}

}  // namespace spur::sql
