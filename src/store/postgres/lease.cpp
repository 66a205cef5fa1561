#include "store/postgres/lease.hpp"

#include "base/log.hpp"
#include "store/postgres/tables.hpp"

namespace spur::sql {

std::string writer_of(Epoch epoch) { return fmt::format("spurctld writer {}", epoch); }

Status write_in_epoch(Database& writer, Epoch epoch, const std::function<Status()>& body) {
  return writer.transaction(Database::Mode::kWrite, [&]() -> Status {
    SPUR_CHECK(writer.send("SELECT hold_epoch(?1)", {epoch_value(epoch)}));
    return body();
  });
}

PostgresLease::PostgresLease(std::shared_ptr<Server> server, std::shared_ptr<const RecentCommits> recent)
    : database_(std::move(server), {.purpose = "spurctld lease", .patience = Seconds{1}, .sync_patience = Seconds{5}}),
      recent_(std::move(recent)) {}

// A leader that has nothing to write would not otherwise notice a failover.
Status PostgresLease::renew(Epoch epoch, Duration term) {
  SPUR_CHECK(SqlLease::renew(epoch, term));
  const std::string expected = recent_ ? recent_->latest() : "";
  const std::string found = SPUR_TRY(RecentCommits::read_stamp(database_));
  // A new epoch gets the time to make good what its load finds missing.
  if (found < expected && checked_epoch_ == epoch) {
    log::error("the database is behind what it has acknowledged, as after a failover");
    return epoch_is_over();
  }
  if (found >= expected) checked_epoch_ = epoch;
  return {};
}

Result<Database*> PostgresLease::reach() {
  if (!has_tables_) SPUR_CHECK(prepare_tables(database_));
  has_tables_ = true;
  return &database_;
}

Status PostgresLease::prepare_to_take() {
  // A newer Spur may have led since they were last looked at.
  has_tables_ = false;
  SPUR_CHECK(reach());
  // A controller can be cut off between two packets of one transaction.
  return database_.run(R"(
      SELECT pg_terminate_backend(pid) FROM pg_stat_activity
      WHERE datname = current_database() AND usename = session_user AND application_name = 'spurctld lease'
        AND backend_xid IS NOT NULL AND wait_event = 'ClientRead' AND xact_start < clock_timestamp() - interval '0.5 s')");
}

// A frozen leader would keep its locks for ever. Only earlier epochs, since this controller may itself be overtaken.
Status PostgresLease::shut_out_before(Epoch epoch) {
  constexpr Sql kEndWriters = R"(
      SELECT pg_terminate_backend(pid) FROM pg_stat_activity
      WHERE datname = current_database() AND usename = session_user
        AND substring(application_name FROM '^spurctld writer ([0-9]{1,18})$')::bigint < ?1)";
  SPUR_CHECK(database_.run(kEndWriters, {epoch_value(epoch)}));
  return write_in_epoch(database_, epoch, [] { return Status{}; });
}

}  // namespace spur::sql
