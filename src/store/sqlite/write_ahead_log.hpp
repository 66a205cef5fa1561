// The upkeep of SQLite's write-ahead log.
#pragma once

#include <future>
#include <memory>
#include <string>

#include "store/sqlite/connection.hpp"

namespace spur::sql {

// All that can be read is on disk when this returns. Not within a transaction.
Status make_log_durable(Sqlite& writer);

// Keeps the log's upkeep off the way of commits. It is for the thread that has the writer.
class BackgroundCheckpointing {
 public:
  BackgroundCheckpointing(Sqlite& writer, std::string path);
  BackgroundCheckpointing(const BackgroundCheckpointing&) = delete;
  BackgroundCheckpointing& operator=(const BackgroundCheckpointing&) = delete;
  ~BackgroundCheckpointing();

  // After an error the store must be opened again, since only that writes the log into the database once more.
  Status after_commit();

 private:
  // Gives the log its working size, since the sync of a file that has grown costs twice as much.
  Status extend_log();
  Status fold_most();

  Sqlite& writer_;
  std::string path_;
  int frames_ = 0;
  bool extended_ = false;
  std::unique_ptr<Sqlite> helper_;
  std::future<Status> checkpointing_;  // It uses the helper, and waits when it is destroyed.
  Status health_;
};

}  // namespace spur::sql
