// The tables of a store, which are the same in SQLite and in PostgreSQL, and the way from each earlier format.
#pragma once

#include <cstdint>

#include "store/database.hpp"

namespace spur::sql {

constexpr std::int64_t kFormat = 2;

// An attempt's key: one integer that sorts by job and then by attempt.
constexpr unsigned kAttemptBits = 31;
constexpr std::int64_t kMaxAttempt = (std::int64_t{1} << kAttemptBits) - 1;
constexpr std::int64_t run_key(std::uint32_t job, std::int64_t attempt) {
  return std::int64_t{job} << kAttemptBits | attempt;
}
constexpr std::uint32_t job_of(std::int64_t key) { return static_cast<std::uint32_t>(key >> kAttemptBits); }

// Refuses a format that is newer than kFormat.
Status check_format(std::int64_t format);

// To kFormat. From 0, it makes an empty store with an id of its own. The caller provides the transaction.
Status migrate(Database& database, std::int64_t from);

}  // namespace spur::sql
