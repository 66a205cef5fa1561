#include "store/sqlite/store_file.hpp"

#include <sys/file.h>

#include <cerrno>
#include <cstdio>
#include <thread>

#include "base/file.hpp"
#include "base/sync.hpp"
#include "store/schema.hpp"
#include "store/sqlite/file_system.hpp"

namespace spur::sql {
namespace {

constexpr std::int64_t kApplicationId = 0x53505552;  // "SPUR"
// A backup must not fill the disk under the commits that go on meanwhile.
constexpr std::int64_t kRoomForCommits = 64U << 20U;

Status migrate_file(Sqlite& database, std::int64_t from) {
  SPUR_CHECK(migrate(database, from));
  static_assert(kFormat == 2, "a pragma takes no bound value");
  return database.send_script("PRAGMA application_id = 0x53505552; PRAGMA user_version = 2");
}

Status create_empty_store(const std::filesystem::path& folder) {
  if (::access(moved_store_file(folder).c_str(), F_OK) == 0) {
    return fail(Error{.message = "the cluster's state has been moved to PostgreSQL",
                      .cure = "name that database with StateDatabase, or bring the state back with --move-state-from. "
                              "To start here with no jobs, remove spur.db.moved"});
  }
  return create_store_file(folder, [](Database& /*store*/) { return Status{}; });
}

Result<std::unique_ptr<Sqlite>> open_current(const std::filesystem::path& folder) {
  std::error_code error;
  // SQLite would take an empty file for a new database, and delete its log.
  if (std::filesystem::file_size(store_file(folder), error) == 0) return damaged("the file is empty");
  if (error == std::errc::no_such_file_or_directory) SPUR_CHECK(create_empty_store(folder));

  std::unique_ptr<Sqlite> database = SPUR_TRY(Sqlite::open(store_file(folder), Sqlite::Access::kWrite));
  const std::int64_t application = SPUR_TRY(database->integer("PRAGMA application_id"));
  const std::int64_t format = SPUR_TRY(database->integer("PRAGMA user_version"));
  if (application != kApplicationId || format < 1) return damaged("it is not a database of Spur's");
  SPUR_CHECK(check_format(format));
  SPUR_CHECK(database->run("PRAGMA journal_mode = WAL"));
  if (format < kFormat) {
    SPUR_CHECK(database->transaction(Database::Mode::kWrite, [&] { return migrate_file(*database, format); }));
  }
  return database;
}

Status check_room_for_copy(Database& database, const std::filesystem::path& folder) {
  const std::int64_t bytes = SPUR_TRY(database.integer(
      "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, "
      "pragma_page_size"));
  const auto needed = static_cast<std::uint64_t>(bytes + kRoomForCommits);
  std::error_code error;
  const std::uint64_t available = std::filesystem::space(folder, error).available;
  if (available >= needed) return {};
  return fail(Error{.message = "the controller has no room for a copy of its store",
                    .cause = fmt::format("it needs {} MB in {}, where {} MB are free", needed >> 20U, folder.string(),
                                         available >> 20U),
                    .cure = "make room there, or set PurgeJobAfter"});
}

}  // namespace

Result<UniqueFd> lock_folder(const std::filesystem::path& folder) {
  // A controller that was killed in the middle of a sync holds its lock until the disk has answered.
  constexpr int kTries = 100;
  constexpr Duration kBetweenTries{10};
  UniqueFd lock = SPUR_TRY(open_file(folder / "spur.lock", O_RDWR | O_CREAT, 0600));
  if (!is_on_local_disk(folder)) SPUR_CHECK(check_locks_are_shared(folder));
  for (int tries = 0; tries < kTries; ++tries) {
    if (::flock(lock.get(), LOCK_EX | LOCK_NB) == 0) return lock;
    if (errno != EWOULDBLOCK) return fail_errno(fmt::format("cannot lock {}", folder.string()));
    std::this_thread::sleep_for(kBetweenTries);
  }
  return fail(Error{.code = Errc::kBusy,
                    .message = fmt::format("{} is in use by another controller", folder.string()),
                    .cure = "stop that one, or give this one a folder of its own with --state-dir"});
}

Result<std::unique_ptr<Sqlite>> open_store_file(const std::filesystem::path& folder) {
  Result<std::unique_ptr<Sqlite>> database = open_current(folder);
  if (!database) return fail_in(store_file(folder), database.error());
  return database;
}

Status write_store_file(const std::string& path, const FillStore& fill) {
  // SQLite gives the files beside it the same mode.
  SPUR_CHECK(write_file(path, "", 0600));
  const std::unique_ptr<Sqlite> database = SPUR_TRY(Sqlite::open(path, Sqlite::Access::kWrite));
  SPUR_CHECK(database->send_script("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF"));
  return database->transaction(Database::Mode::kWrite, [&]() -> Status {
    SPUR_CHECK(migrate_file(*database, 0));
    return fill(*database);
  });
}

// Under another name at first, so that a file with the real name is never half made, and an empty one is damage.
Status create_store_file(const std::filesystem::path& folder, const FillStore& fill) {
  const std::string file = store_file(folder);
  if (::access((file + "-wal").c_str(), F_OK) == 0) return damaged("it is missing, though its log is there");
  const std::string draft = file + ".new";
  if (Status written = write_store_file(draft, fill); !written) {
    ::unlink(draft.c_str());
    return written;
  }
  SPUR_CHECK(sync_path(draft));
  if (std::rename(draft.c_str(), file.c_str()) != 0) return fail_errno(draft);
  SPUR_CHECK(sync_path(folder));
  // The folder may be as new as the file. Its parent need not be ours to read.
  sync_path(folder / "..");
  return {};
}

Status copy_store_file(const std::filesystem::path& folder, const std::string& to) {
  const std::unique_ptr<Sqlite> store = SPUR_TRY(Sqlite::open(store_file(folder), Sqlite::Access::kRead));
  SPUR_CHECK(check_room_for_copy(*store, folder));
  // One statement reads one snapshot.
  SPUR_CHECK(store->run("VACUUM INTO ?1", {Text{to}}));
  const std::unique_ptr<Sqlite> copy = SPUR_TRY(Sqlite::open(to, Sqlite::Access::kRead));
  return copy->run("PRAGMA quick_check(1)", {}, [](const Row& row) -> Status {
    if (row.blob(0) == "ok") return {};
    return damaged(std::string(row.blob(0)));
  });
}

}  // namespace spur::sql
