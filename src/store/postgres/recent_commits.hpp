// The commits that this controller has made of late, kept so that a failover of the database loses none of them.
//
// An asynchronous replica may be promoted without the last commits. Each commit therefore leaves a stamp in the
// database, and fails unless it finds that of the commit before. A load that finds an earlier stamp makes the missing
// commits again.
#pragma once

#include <deque>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "proto/store.pb.h"
#include "store/database.hpp"
#include "store/lease.hpp"

namespace spur::sql {

// Any thread may call it.
class RecentCommits {
 public:
  struct Commit {
    std::string follows;
    std::string stamp;
    std::vector<std::string> batch;  // Each is a pb::Records.
    Time time;
  };

  // Stamps sort in the order of their commits, and no two controllers make the same one.
  static std::string make_stamp(Epoch epoch, std::uint64_t serial);
  static Result<std::string> read_stamp(Database& database);

  // The stamp that the database must have, unless a commit is under way or another controller has led since.
  std::string latest() const;
  void add(Commit commit);
  // Those that a database with this stamp lacks, if all of them are still here. Otherwise there are none, and the
  // history begins anew at that stamp.
  std::vector<Commit> resume_at(const std::string& stamp);

 private:
  mutable std::mutex mutex_;
  std::deque<Commit> commits_;
  std::size_t bytes_ = 0;
  std::string latest_;
};

}  // namespace spur::sql
