// The store in a PostgreSQL database, which several controllers share.
#include "store/store.hpp"

#include <sys/eventfd.h>

#include "base/log.hpp"
#include "store/copy.hpp"
#include "store/postgres/lease.hpp"
#include "store/sql_store.hpp"
#include "store/sqlite/store_file.hpp"

namespace spur::sql {
namespace {

class PostgresStore final : public SqlStore {
 public:
  PostgresStore(std::shared_ptr<Server> server, std::shared_ptr<RecentCommits> recent,
                const std::filesystem::path& folder, Epoch epoch)
      : SqlStore(folder),
        server_(std::move(server)),
        recent_(std::move(recent)),
        epoch_(epoch),
        abandoned_(::eventfd(0, EFD_CLOEXEC)),
        writer_(server_, {.purpose = writer_of(epoch), .abandoned = abandoned_.get()}) {}

  Status commit(std::span<const pb::Records> batch, Time now) override {
    if (!has_caught_up_) SPUR_CHECK(catch_up());
    RecentCommits::Commit commit{
        .follows = recent_->latest(), .stamp = RecentCommits::make_stamp(epoch_, ++commits_), .time = now};
    if (Status written = write_commit(commit, batch); !written) {
      has_caught_up_ = false;
      return written;
    }
    for (const pb::Records& records : batch) commit.batch.push_back(records.SerializeAsString());
    recent_->add(std::move(commit));
    return {};
  }

  Result<pb::Records> load(Time now, Seconds min_job_age) override {
    SPUR_CHECK(catch_up());
    return SqlStore::load(now, min_job_age);
  }

  void abandon() override { ::eventfd_write(abandoned_.get(), 1); }

 private:
  Status write_commit(const RecentCommits::Commit& commit, std::span<const pb::Records> batch) {
    return with_writer([&](Database& writer) -> Status {
      SPUR_CHECK(writer.send("SELECT follow_commit(?1, ?2)", {commit.follows, commit.stamp}));
      return write_batch(writer, batch, commit.time);
    });
  }

  Status catch_up() {
    std::string stamp;
    SPUR_CHECK(with_writer([&](Database& writer) -> Status {
      stamp = SPUR_TRY(RecentCommits::read_stamp(writer));
      return {};
    }));
    const std::vector<RecentCommits::Commit> missing = recent_->resume_at(stamp);
    if (!missing.empty())
      log::error("the database has lost commits, which are now made again count={}", missing.size());
    for (const RecentCommits::Commit& commit : missing) {
      std::vector<pb::Records> batch(commit.batch.size());
      for (std::size_t i = 0; i < batch.size(); ++i) batch[i].ParseFromString(commit.batch[i]);
      SPUR_CHECK(write_commit(commit, batch));
    }
    has_caught_up_ = true;
    return {};
  }

  Status write(const Work& work) override {
    return write_in_epoch(writer_, epoch_, [&] { return work(writer_); });
  }

  // The load was a write transaction, whose commit has waited for the disk and for any synchronous replica.
  Status secure_loaded() override { return {}; }

  Result<std::unique_ptr<Database>> open_reader() override {
    return std::make_unique<Postgres>(server_,
                                      Postgres::Settings{.purpose = "spurctld reader", .abandoned = abandoned_.get()});
  }

  Status write_copy(const std::string& path) override {
    const std::unique_ptr<Database> reader = SPUR_TRY(open_reader());
    return reader->transaction(Database::Mode::kRead, [&] {
      return write_store_file(
          path, [&](Database& copy) { return copy_checked(*reader, copy).map([](std::size_t /*rows*/) {}); });
    });
  }

  std::shared_ptr<Server> server_;
  std::shared_ptr<RecentCommits> recent_;
  Epoch epoch_;
  std::uint64_t commits_ = 0;
  bool has_caught_up_ = false;
  UniqueFd abandoned_;
  Postgres writer_;
};

class SharedPostgres final : public SharedDatabase {
 public:
  SharedPostgres(std::shared_ptr<Server> server, std::filesystem::path folder)
      : server_(std::move(server)), folder_(std::move(folder)), lease_(server_, recent_) {}

  Lease& lease() override { return lease_; }
  std::unique_ptr<Store> store(Epoch epoch) override {
    return std::make_unique<PostgresStore>(server_, recent_, folder_, epoch);
  }

 private:
  std::shared_ptr<Server> server_;
  std::filesystem::path folder_;
  std::shared_ptr<RecentCommits> recent_ = std::make_shared<RecentCommits>();
  PostgresLease lease_;
};

}  // namespace
}  // namespace spur::sql

namespace spur {

Result<std::unique_ptr<SharedDatabase>> open_postgres(const std::string& uri, const std::filesystem::path& folder) {
  return std::make_unique<sql::SharedPostgres>(SPUR_TRY(sql::Server::named(uri)), folder);
}

}  // namespace spur
