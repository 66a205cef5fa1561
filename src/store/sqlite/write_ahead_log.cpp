#include "store/sqlite/write_ahead_log.hpp"

#include <sqlite3.h>

#include <algorithm>
#include <filesystem>
#include <utility>

namespace spur::sql {
namespace {

constexpr int kChunkBytes = 1 << 16;
// More than a start writes, so that the first answers do not wait for it.
constexpr int kFramesBeforeExtending = 100;
constexpr int kFramesBeforeCheckpoint = 800;
// A frame has a page of 4,096 bytes and a header, and more of them come while the log is being folded.
constexpr sqlite3_int64 kWorkingLogBytes = 4 << 20;

// Through SQLite's own descriptor, since closing another would drop the process's locks on the file.
sqlite3_file* file_of(Sqlite& database, int which) {
  sqlite3_file* file = nullptr;
  ::sqlite3_file_control(database.handle(), "main", which, &file);
  return file != nullptr && file->pMethods != nullptr ? file : nullptr;
}

// Inside a transaction, so that nobody else writes the log meanwhile.
Status work_on_log(Sqlite& writer, int (*work)(sqlite3_file& log, sqlite3_int64 size)) {
  return writer.transaction(Database::Mode::kWrite, [&]() -> Status {
    sqlite3_file* log = file_of(writer, SQLITE_FCNTL_JOURNAL_POINTER);
    if (log == nullptr) return {};
    sqlite3_int64 size = 0;
    int code = log->pMethods->xFileSize(log, &size);
    if (code == SQLITE_OK) code = work(*log, size);
    if (code == SQLITE_OK) return {};
    return fail("its log cannot be synced: {}", ::sqlite3_errstr(code));
  });
}

// A sync alone will not do: after one has failed, the kernel may take unwritten pages to be clean. Writing in place
// needs no room on the disk.
int rewrite(sqlite3_file& log, sqlite3_int64 size) {
  std::string chunk(kChunkBytes, '\0');
  int code = SQLITE_OK;
  for (sqlite3_int64 at = 0; at < size && code == SQLITE_OK; at += kChunkBytes) {
    const auto bytes = static_cast<int>(std::min<sqlite3_int64>(kChunkBytes, size - at));
    code = log.pMethods->xRead(&log, chunk.data(), bytes, at);
    if (code == SQLITE_OK) code = log.pMethods->xWrite(&log, chunk.data(), bytes, at);
  }
  return code == SQLITE_OK && size != 0 ? log.pMethods->xSync(&log, SQLITE_SYNC_FULL) : code;
}

// By the file format, a log ends at the first frame whose salt or checksum is wrong, and whatever follows is ignored.
// The zeros are written, since room that is only reserved costs as much at its first sync as room that is new.
int fill_with_zeros(sqlite3_file& log, sqlite3_int64 size) {
  if (size >= kWorkingLogBytes) return SQLITE_OK;
  // A page at a time, or the kernel may cache the file in large pieces and write all of a piece at every commit.
  constexpr int kCachePageBytes = 4096;
  const std::string zeros(kCachePageBytes, '\0');
  int code = SQLITE_OK;
  for (; size < kWorkingLogBytes && code == SQLITE_OK; size += kCachePageBytes) {
    code = log.pMethods->xWrite(&log, zeros.data(), kCachePageBytes, size);
  }
  return code == SQLITE_OK ? log.pMethods->xSync(&log, SQLITE_SYNC_FULL) : code;
}

// A failed write leaves the pages to the next fold. A failed sync may not, and is the only error that matters.
Status check_fold(int code) {
  if (code != SQLITE_IOERR_FSYNC) return {};
  return fail("its log cannot be folded into it: {}", ::sqlite3_errstr(code));
}

Status fold(Sqlite& database) {
  if (::sqlite3_wal_checkpoint(database.handle(), "main") == SQLITE_OK) return {};
  return check_fold(::sqlite3_extended_errcode(database.handle()));
}

}  // namespace

Status make_log_durable(Sqlite& writer) { return work_on_log(writer, rewrite); }

BackgroundCheckpointing::BackgroundCheckpointing(Sqlite& writer, std::string path)
    : writer_(writer), path_(std::move(path)) {
  // This takes the place of SQLite's own checkpoints.
  const auto note_frames = [](void* frames, sqlite3* /*connection*/, const char* /*name*/, int count) {
    *static_cast<int*>(frames) = count;
    return SQLITE_OK;
  };
  ::sqlite3_wal_hook(writer_.handle(), note_frames, &frames_);
}

BackgroundCheckpointing::~BackgroundCheckpointing() {
  ::sqlite3_wal_hook(writer_.handle(), nullptr, nullptr);
  if (!health_ || (checkpointing_.valid() && !checkpointing_.get())) writer_.checkpoint_on_close(false);
}

Status BackgroundCheckpointing::extend_log() {
  std::error_code error;
  const std::uintmax_t available = std::filesystem::space(path_, error).available;
  // On a disk that is nearly full, speed is not what matters.
  if (error || available < 16 * kWorkingLogBytes) return {};
  return work_on_log(writer_, fill_with_zeros);
}

Status BackgroundCheckpointing::after_commit() {
  SPUR_CHECK(health_);
  if (frames_ >= kFramesBeforeExtending && !std::exchange(extended_, true)) {
    health_ = extend_log();
  } else if (!checkpointing_.valid()) {
    if (frames_ >= kFramesBeforeCheckpoint)
      checkpointing_ = std::async(std::launch::async, [this] { return fold_most(); });
  } else if (checkpointing_.wait_for(Seconds{0}) == std::future_status::ready) {
    health_ = checkpointing_.get();
    // The log starts again only once all of it is folded, which a busy writer allows nobody else to achieve.
    if (health_ && frames_ >= kFramesBeforeCheckpoint) health_ = fold(writer_);
    // The helper must never begin on a log that is all folded. The writer could start that log again under it, and
    // SQLite before 3.51.3 would then skip the new frames. So only a commit that adds frames sets the helper going
    // again.
    frames_ = 0;
  }
  return health_;
}

Status BackgroundCheckpointing::fold_most() {
  if (!helper_) {
    // Without a helper, the writer folds all of it.
    Result<std::unique_ptr<Sqlite>> opened = Sqlite::open(path_, Sqlite::Access::kWrite);
    if (!opened || !(*opened)->run("PRAGMA user_version")) return {};
    helper_ = std::move(*opened);
  }
  SPUR_CHECK(fold(*helper_));
  // SQLite syncs the database only after the last frame, which would leave all the waiting to the writer.
  sqlite3_file* database = file_of(*helper_, SQLITE_FCNTL_FILE_POINTER);
  return check_fold(database->pMethods->xSync(database, SQLITE_SYNC_FULL));
}

}  // namespace spur::sql
