// Finding the attempts that met a period, at a cost that does not depend on the rest of the history.
//
// An index on the end or on the start alone cannot do that, since one long job meets many days. So time is cut into
// blocks of 18 hours, those are joined by eights into larger ones, and so on. An attempt is filed in the bucket of the
// smallest block that holds it from submission to end, and a period has only the buckets that it touches to look at.
// Within a bucket the index is in order of key, so each page of a long answer starts where the last one stopped.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "store/database.hpp"

namespace spur::sql {

constexpr std::int64_t kEndOfTime = std::numeric_limits<std::int64_t>::max();

// Of attempts that are waiting, running or completing.
constexpr std::int64_t kLiveBucket = 0;
std::int64_t bucket_of(std::int64_t submit_time, std::int64_t end_time);

// The lowest keys above `after` that it has been shown: a page of them at most.
class RunPage {
 public:
  static constexpr std::int64_t kSize = 256;

  explicit RunPage(std::uint64_t cursor) : after_(static_cast<std::int64_t>(cursor)) {}

  // The statement gives keys, in order.
  Status add_from(Database& database, Sql sql, Values values);

  Keys runs() const { return runs_; }
  std::int64_t after() const { return after_; }
  // No key from here on can get in.
  std::int64_t ceiling() const { return full() ? runs_.back() : std::numeric_limits<std::int64_t>::max(); }
  // The cursor of the next page, or 0 if there is none.
  std::uint64_t next() const { return full() ? runs_.back() : 0; }

 private:
  bool full() const { return std::ssize(runs_) == kSize; }

  std::int64_t after_;
  std::vector<std::int64_t> runs_;
};

struct Search {
  std::int64_t submitted_by = kEndOfTime;
  std::int64_t ended_from = 0;
  std::int64_t ended_by = kEndOfTime;  // Which is when the live ones end.
  bool without_waiting = false;        // A long queue then costs little.
  std::vector<std::uint32_t> uids;     // Anyone's, if there are none.
};

Result<RunPage> search_buckets(Database& database, const Search& search, std::uint64_t cursor);

}  // namespace spur::sql
