// What is particular to the store in SQLite: its files, its format and its failures.
#include <sqlite3.h>
#include <sys/resource.h>

#include <csignal>

#include "base/file.hpp"
#include "support/scratch_folder.hpp"
#include "unit/store/records.hpp"

namespace spur::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class SqliteStoreTest : public testing::Test {
 protected:
  Result<std::unique_ptr<Store>> open() const { return open_sqlite_store(folder.path()); }

  void make_store() {
    const std::unique_ptr<Store> store = open().value();
    ASSERT_TRUE(store->load(kNow, kMinJobAge));
    add_job(records, {});
    ASSERT_TRUE(save(*store, records));
  }

  void run_sql(const std::string& sql) const {
    sqlite3* database = nullptr;
    ::sqlite3_open(file.c_str(), &database);
    EXPECT_EQ(::sqlite3_exec(database, sql.c_str(), nullptr, nullptr, nullptr), SQLITE_OK)
        << ::sqlite3_errmsg(database);
    ::sqlite3_close(database);
  }

  static std::string contents(const std::string& path) { return read_file(path, 1U << 24U).value(); }

  // What opening and loading say, once it is seen that they changed nothing.
  std::string refusal() const {
    const std::string before = contents(file);
    const auto loaded = open().and_then([](const auto& store) { return store->load(kNow, kMinJobAge); });
    EXPECT_TRUE(contents(file) == before);
    return loaded ? "accepted" : describe(loaded.error());
  }

  ScratchFolder folder;
  std::string file = folder / "spur.db";
  pb::Records records;
};

TEST_F(SqliteStoreTest, AllItsFilesArePrivate) {
  const std::unique_ptr<Store> store = open().value();
  add_payload(records, 1, "secret");
  ASSERT_TRUE(save(*store, records));
  int files = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder.path())) {
    EXPECT_EQ(entry.status().permissions(), fs::perms::owner_read | fs::perms::owner_write) << entry.path();
    ++files;
  }
  EXPECT_EQ(files, 4);
}

TEST_F(SqliteStoreTest, ASecondControllerIsKeptOut) {
  std::unique_ptr<Store> first = open().value();
  EXPECT_EQ(open().error().code, Errc::kBusy);
  first.reset();
  EXPECT_TRUE(open());
}

TEST_F(SqliteStoreTest, ANewerFormatIsRefusedUntouched) {
  make_store();
  run_sql("PRAGMA user_version = 1000");
  EXPECT_THAT(refusal(), HasSubstr("newer Spur"));
}

TEST_F(SqliteStoreTest, DamageIsRefusedUntouched) {
  make_store();
  const std::string sound = contents(file);
  run_sql("UPDATE jobs SET record = x'ff'");
  EXPECT_THAT(refusal(), HasSubstr("damaged"));
  for (const std::string& damaged :
       {sound.substr(0, sound.size() / 2), std::string(sound.size(), 'x'), std::string()}) {
    ASSERT_TRUE(write_file(file, damaged, 0600));
    EXPECT_THAT(refusal(), HasSubstr("damaged")) << damaged.size();
  }
}

TEST_F(SqliteStoreTest, AnotherProgramsDatabaseIsRefusedUntouched) {
  run_sql("CREATE TABLE recipes (name)");
  EXPECT_THAT(refusal(), HasSubstr("not a database of Spur's"));
}

TEST_F(SqliteStoreTest, ALogWithoutItsDatabaseIsNotANewStore) {
  ASSERT_TRUE(write_file(file + "-wal", "acknowledged jobs", 0600));
  EXPECT_THAT(describe(open().error()), HasSubstr("damaged"));
  EXPECT_EQ(contents(file + "-wal"), "acknowledged jobs");
}

TEST_F(SqliteStoreTest, AScriptIsKeptOnceHoweverOftenItIsSubmitted) {
  const std::string script(1U << 20U, '#');
  std::unique_ptr<Store> store = open().value();
  for (std::uint32_t id = 1; id <= 10; ++id) add_payload(records, id, script).mutable_process()->set_umask(id);
  ASSERT_TRUE(save(*store, records));
  EXPECT_LT(fs::file_size(file) + fs::file_size(file + "-wal"), 3 * script.size());
  EXPECT_TRUE(store->payload(10)->script() == script);
  EXPECT_EQ(store->payload(10)->process().umask(), 10);
}

TEST_F(SqliteStoreTest, ALogThatIsFoldedInTheBackgroundLosesNothingInACrash) {
  const std::unique_ptr<Store> store = open_sqlite_store(folder.path(), Checkpointing::kInBackground).value();
  ASSERT_TRUE(store->load(kNow, kMinJobAge));
  const std::uintmax_t empty = fs::file_size(file);
  const auto jobs_after_crash = [&] {
    const ScratchFolder elsewhere;
    // By another process, since closing a file drops this one's locks on it.
    EXPECT_EQ(Process::start({.command = {"/bin/cp", file, file + "-wal", elsewhere.path()}})->reap(), 0);
    return unpacked(open_sqlite_store(elsewhere.path()).value()->load(kNow, kMinJobAge).value()).jobs_size();
  };
  EXPECT_EQ(jobs_after_crash(), 0);
  std::uint32_t id = 0;
  const auto commit = [&] {
    add_job(records, {.id = ++id}).mutable_spec()->set_comment(std::string(100'000, 'x'));
    ASSERT_TRUE(save(*store, records));
  };
  // The log is soon given room to spare, which the next commit uses.
  while (id < 5) commit();
  const std::uintmax_t log = fs::file_size(file + "-wal");
  commit();
  EXPECT_EQ(fs::file_size(file + "-wal"), log);
  EXPECT_EQ(jobs_after_crash(), id);
  // Until the log has started again, and been folded again.
  while (fs::file_size(file) < empty + 2 * log || fs::file_size(file + "-wal") > fs::file_size(file)) {
    commit();
    ASSERT_LT(id, 2000);
  }
  EXPECT_EQ(jobs_after_crash(), id);
}

TEST_F(SqliteStoreTest, AFailedCommitLeavesNothingAndTheNextOneWorks) {
  const std::unique_ptr<Store> store = open().value();
  rlimit before{};
  ::getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{1U << 20U, before.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  ::setrlimit(RLIMIT_FSIZE, &small);
  add_job(records, {.id = 1});
  add_payload(records, 1, std::string(8U << 20U, '#'));
  EXPECT_FALSE(save(*store, records));
  ::setrlimit(RLIMIT_FSIZE, &before);

  add_job(records, {.id = 2});
  add_payload(records, 2, std::string(8U << 20U, '#'));
  ASSERT_TRUE(save(*store, records));
  EXPECT_EQ(store->payload(2)->script().size(), 8U << 20U);
  const pb::Records live = unpacked(store->load(kNow, kMinJobAge).value());
  ASSERT_EQ(live.jobs_size(), 1);
  EXPECT_EQ(live.jobs(0).id(), 2);
}

}  // namespace
}  // namespace spur::test
