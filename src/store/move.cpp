// The source is marked as moved last. A move that finds the very same rows in its target was interrupted before that,
// and only finishes.
#include "store/move.hpp"

#include <cerrno>
#include <cstdio>

#include "base/replace_file.hpp"
#include "base/sync.hpp"
#include "config/key_file.hpp"
#include "store/copy.hpp"
#include "store/postgres/lease.hpp"
#include "store/sqlite/store_file.hpp"
#include "store/store.hpp"

namespace spur {
namespace {

using sql::Database;

// With no term, so that an interrupted move keeps nobody waiting. A controller that starts meanwhile ends the epoch,
// and with it the move.
Result<Epoch> claim_database(Lease& lease) {
  const Bid bid = SPUR_TRY(lease.take("a move", Duration{0}, 0));
  if (bid.won) return bid.leader.epoch;
  return fail(Error{.code = Errc::kBusy,
                    .message = fmt::format("the database is in use by the controller {}", bid.leader.name),
                    .cure = "stop every controller first"});
}

Result<std::string> keyring_in(const std::filesystem::path& folder) {
  Result<std::string> keyring = read_key_file(folder / kControllerKeyFile);
  return keyring || keyring.error().system_error != ENOENT ? keyring : std::string();
}

Failed database_not_empty() {
  return fail(Error{.message = "the database already has a cluster's state",
                    .cure = "name an empty one, or empty this one with DROP SCHEMA spur, spur_history CASCADE"});
}

// The caller provides the transactions. Returns the number of rows.
Result<std::size_t> fill_database(Database& file, Database& database) {
  if (SPUR_TRY(sql::is_unused(database))) return sql::copy_checked(file, database);
  const sql::Comparison comparison = SPUR_TRY(sql::compare_rows(file, database));
  if (!comparison.differing_table.empty()) return database_not_empty();
  return comparison.rows;
}

Result<std::size_t> fill_folder(Database& database, const std::filesystem::path& folder) {
  std::size_t rows = 0;
  if (!has_sqlite_store(folder)) {
    SPUR_CHECK(sql::create_store_file(folder, [&](Database& file) -> Status {
      rows = SPUR_TRY(sql::copy_checked(database, file));
      return {};
    }));
    return rows;
  }
  const std::unique_ptr<sql::Sqlite> file = SPUR_TRY(sql::open_store_file(folder));
  file->checkpoint_on_close(true);
  const sql::Comparison comparison = SPUR_TRY(sql::compare_rows(database, *file));
  if (comparison.differing_table.empty()) return comparison.rows;
  return fail(Error{.message = fmt::format("{} already has a cluster's state", folder.string()),
                    .cure = "move its spur.db* aside, or name another folder with --state-dir"});
}

// All of it in one file, which can then be renamed.
Status fold_log_away(const std::filesystem::path& folder) {
  SPUR_TRY(sql::open_store_file(folder))->checkpoint_on_close(true);
  if (::access((sql::store_file(folder) + "-wal").c_str(), F_OK) != 0) return {};
  return fail(Error{.code = Errc::kBusy,
                    .message = fmt::format("{} is open in another program", sql::store_file(folder)),
                    .cure = "close that, and run this again"});
}

Result<std::size_t> copy_to_postgres(const std::filesystem::path& folder, const std::string& uri) {
  const std::shared_ptr<sql::Server> server = SPUR_TRY(sql::Server::named(uri));
  const std::string keyring = SPUR_TRY(keyring_in(folder));
  const std::unique_ptr<sql::Sqlite> file = SPUR_TRY(sql::open_store_file(folder));
  sql::PostgresLease lease(server);
  const Epoch epoch = SPUR_TRY(claim_database(lease));
  const std::string present = SPUR_TRY(lease.keyring());
  if (!present.empty() && present != keyring) return database_not_empty();

  sql::Postgres database(server, {.purpose = sql::writer_of(epoch)});
  std::size_t rows = 0;
  SPUR_CHECK(sql::write_in_epoch(database, epoch, [&]() -> Status {
    rows = SPUR_TRY(fill_database(*file, database));
    return database.send("UPDATE lease SET keyring = ?1", {keyring});
  }));
  if (SPUR_TRY(lease.keyring()) != keyring) return fail("the copy of the cluster's key differs");
  return rows;
}

}  // namespace

Result<std::string> move_to_postgres(const std::filesystem::path& folder, const std::string& uri) {
  const UniqueFd lock = SPUR_TRY(sql::lock_folder(folder));
  if (!has_sqlite_store(folder)) {
    const bool moved = ::access(sql::moved_store_file(folder).c_str(), F_OK) == 0;
    return fail(Error{.message = fmt::format("{} has no state to move", folder.string()),
                      .cause = moved ? "it has been moved already" : "",
                      .cure = moved ? "" : "name the controller's folder with --state-dir"});
  }
  const std::size_t rows = SPUR_TRY(copy_to_postgres(folder, uri));
  SPUR_CHECK(fold_log_away(folder));
  const std::string kept = sql::moved_store_file(folder);
  if (std::rename(sql::store_file(folder).c_str(), kept.c_str()) != 0) return fail_errno(kept);
  SPUR_CHECK(sync_path(folder));
  return fmt::format(
      "Moved {} rows to PostgreSQL, and checked each. The old copy is {}.\nSet StateDatabase={} and start the "
      "controllers.",
      rows, kept, uri);
}

Result<std::string> move_from_postgres(const std::string& uri, const std::filesystem::path& folder) {
  const UniqueFd lock = SPUR_TRY(sql::lock_folder(folder));
  const std::shared_ptr<sql::Server> server = SPUR_TRY(sql::Server::named(uri));
  sql::PostgresLease lease(server);
  const Epoch epoch = SPUR_TRY(claim_database(lease));

  sql::Postgres database(server, {.purpose = sql::writer_of(epoch)});
  std::size_t rows = 0;
  SPUR_CHECK(sql::write_in_epoch(database, epoch, [&]() -> Status {
    if (SPUR_TRY(sql::is_unused(database))) return fail("the database has no state to move");
    rows = SPUR_TRY(fill_folder(database, folder));
    return {};
  }));
  const std::string keyring = SPUR_TRY(lease.keyring());
  if (!keyring.empty()) {
    SPUR_CHECK(replace_file(folder / kControllerKeyFile, keyring, 0600));
    if (SPUR_TRY(keyring_in(folder)) != keyring) return fail("the copy of the cluster's key differs");
  }
  SPUR_CHECK(lease.mark_moved(epoch));
  return fmt::format(
      "Moved {} rows to {}, and checked each.\nTake StateDatabase out of the configuration and start the controller.",
      rows, sql::store_file(folder));
}

}  // namespace spur
