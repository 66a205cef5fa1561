// The store in one SQLite file, with a write-ahead log that is synced at every commit.
#include "store/store.hpp"

#include <optional>

#include "store/sql_lease.hpp"
#include "store/sql_store.hpp"
#include "store/sqlite/store_file.hpp"
#include "store/sqlite/write_ahead_log.hpp"

namespace spur::sql {
namespace {

// It has either the folder's lock or an epoch.
class SqliteStore final : public SqlStore {
 public:
  SqliteStore(const std::filesystem::path& folder, UniqueFd lock, std::unique_ptr<Sqlite> writer,
              Checkpointing checkpointing)
      : SqlStore(folder), folder_(folder), lock_(std::move(lock)), writer_(std::move(writer)) {
    if (checkpointing == Checkpointing::kInBackground) background_.emplace(*writer_, store_file(folder));
  }
  SqliteStore(const std::filesystem::path& folder, Epoch epoch) : SqlStore(folder), folder_(folder), epoch_(epoch) {}
  // Only the last connection can fold the log away.
  ~SqliteStore() override { close_readers(); }

 private:
  Status write(const Work& work) override {
    if (!writer_) writer_ = SPUR_TRY(open_store_file(folder_));
    Status outcome = writer_->transaction(Database::Mode::kWrite, [&]() -> Status {
      if (epoch_ &&
          SPUR_TRY(writer_->integer("SELECT count(*) FROM lease WHERE epoch = ?1", {epoch_value(*epoch_)})) == 0) {
        return epoch_is_over();
      }
      return work(*writer_);
    });
    if (outcome && background_) outcome = background_->after_commit();
    return in_file(outcome);
  }

  // A controller that died between a write and its sync has left a commit that can be read, and still be lost.
  Status secure_loaded() override {
    writer_->checkpoint_on_close(true);
    return in_file(make_log_durable(*writer_));
  }

  Result<std::unique_ptr<Database>> open_reader() override {
    return SPUR_TRY(Sqlite::open(store_file(folder_), Sqlite::Access::kRead));
  }

  Status write_copy(const std::string& path) override { return copy_store_file(folder_, path); }

  Status in_file(const Status& outcome) const {
    return outcome ? outcome : fail_in(store_file(folder_), outcome.error());
  }

  std::filesystem::path folder_;
  UniqueFd lock_;
  std::optional<Epoch> epoch_;
  std::unique_ptr<Sqlite> writer_;
  std::optional<BackgroundCheckpointing> background_;
};

class SharedSqlite final : public SharedDatabase, public SqlLease {
 public:
  SharedSqlite(std::filesystem::path folder, std::function<Time()> clock)
      : folder_(std::move(folder)), clock_(std::move(clock)) {}

  Lease& lease() override { return *this; }
  std::unique_ptr<Store> store(Epoch epoch) override { return std::make_unique<SqliteStore>(folder_, epoch); }

 private:
  Result<Database*> reach() override {
    if (database_) return database_.get();
    std::unique_ptr<Sqlite> database = SPUR_TRY(open_store_file(folder_));
    SPUR_CHECK(database->set_clock(clock_));
    database_ = std::move(database);
    return database_.get();
  }

  // SQLite has one writer at a time, so no other's transaction is under way when the lease is taken.
  Status prepare_to_take() override { return {}; }
  Status shut_out_before(Epoch /*epoch*/) override { return {}; }

  std::filesystem::path folder_;
  std::function<Time()> clock_;
  std::unique_ptr<Sqlite> database_;
};

}  // namespace
}  // namespace spur::sql

namespace spur {

Result<std::unique_ptr<Store>> open_sqlite_store(const std::filesystem::path& folder, Checkpointing checkpointing) {
  UniqueFd lock = SPUR_TRY(sql::lock_folder(folder));
  std::unique_ptr<sql::Sqlite> writer = SPUR_TRY(sql::open_store_file(folder));
  return std::make_unique<sql::SqliteStore>(folder, std::move(lock), std::move(writer), checkpointing);
}

bool has_sqlite_store(const std::filesystem::path& folder) {
  return ::access(sql::store_file(folder).c_str(), F_OK) == 0;
}

Result<std::unique_ptr<SharedDatabase>> open_shared_sqlite(const std::filesystem::path& folder,
                                                           std::function<Time()> clock) {
  return std::make_unique<sql::SharedSqlite>(folder, std::move(clock));
}

}  // namespace spur
