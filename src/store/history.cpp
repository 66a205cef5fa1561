// Indexes and plain columns give a page's candidates, by key; in_history() has the last word on each.
#include "store/history.hpp"

#include <algorithm>
#include <set>

#include "model/job_filter.hpp"
#include "model/job_state.hpp"
#include "store/history_filter.hpp"
#include "store/schema.hpp"

namespace spur::sqlite {
namespace {

constexpr std::int64_t kPageRows = 2048;
constexpr std::size_t kPageBytes = 2U << 20U;
// Sorting more index entries than this for every page is slower than walking the table once.
constexpr std::int64_t kMostToSort = 16 * kPageRows;

// The lowest keys that it has been shown: a page of them at most.
struct Candidates {
  Status add_from(Database& database, Sql sql, Values values) {
    return database.run(sql, values, [this](const Row& row) {
      keys.insert(row.integer(0));
      if (std::ssize(keys) > kPageRows) keys.erase(std::prev(keys.end()));
      return Status{};
    });
  }

  std::set<std::int64_t> keys;
};

Status find_by_id(Database& database, const pb::JobFilter& filter, std::int64_t after, Candidates& found) {
  std::set<std::uint32_t> ids;
  for (const pb::JobSelector& selector : filter.jobs()) ids.insert(selector.job());
  for (const std::uint32_t id : ids) {
    SPUR_CHECK(found.add_from(database, "SELECT run FROM jobs WHERE run > ? AND run <= ? ORDER BY run LIMIT ?",
                              {std::max(after, run_key(id, 0) - 1), run_key(id, kMaxAttempt), kPageRows}));
    SPUR_CHECK(found.add_from(database, "SELECT run FROM jobs WHERE family = ? AND run > ? ORDER BY run LIMIT ?",
                              {id, after, kPageRows}));
  }
  return {};
}

Status find_by_period(Database& database, const pb::ListHistory& query, std::int64_t after, Candidates& found) {
  const std::int64_t since = query.since();
  const std::int64_t until = query.has_until() ? query.until() : kNotEnded;
  const Value uid = query.filter().uids_size() == 1 ? Value{query.filter().uids(0)} : Value{};
  const std::int64_t recent = SPUR_TRY(
      database.integer("SELECT count(*) FROM (SELECT 1 FROM jobs WHERE ended >= ? LIMIT ?)", {since, kMostToSort}));
  if (recent < kMostToSort) {
    return found.add_from(database, R"(
        SELECT run FROM jobs
        WHERE run IN (SELECT run FROM jobs INDEXED BY jobs_by_end WHERE ended >= ?1 AND run > ?2)
          AND submitted <= ?3 AND uid = coalesce(?4, uid)
        ORDER BY run LIMIT ?5)",
                          {since, after, until, uid, kPageRows});
  }
  if (after == 0) {
    after =
        SPUR_TRY(database.integer("SELECT min(run) - 1 FROM jobs INDEXED BY jobs_by_end WHERE ended >= ?", {since}));
  }
  return found.add_from(database, R"(
      SELECT run FROM jobs NOT INDEXED
      WHERE ended >= ?1 AND run > ?2 AND submitted <= ?3 AND uid = coalesce(?4, uid)
      ORDER BY run LIMIT ?5)",
                        {since, after, until, uid, kPageRows});
}

Status read_steps(Database& database, std::int64_t run, pb::JobInfo& info) {
  return database.run("SELECT record FROM steps WHERE run = ? ORDER BY step", {run}, [&](const Row& row) -> Status {
    pb::StepRecord& step = *info.add_steps();
    SPUR_CHECK(row.decode(0, step));
    // Anyone may read the history, and these would let them into a step that is still running.
    step.clear_key();
    step.clear_request_id();
    return {};
  });
}

// Returns how many bytes the page has grown by.
Result<std::size_t> add_if_wanted(Database& database, const pb::ListHistory& query, std::int64_t run,
                                  pb::JobList& page) {
  if (!query.every_attempt()) {
    const std::int64_t superseded = SPUR_TRY(database.integer("SELECT 1 FROM jobs WHERE run > ? AND run <= ? LIMIT 1",
                                                              {run, run_key(job_of(run), kMaxAttempt)}));
    if (superseded != 0) return 0;
  }
  pb::JobInfo info;
  pb::JobRecord& job = *info.mutable_record();
  SPUR_CHECK(
      database.run("SELECT record FROM jobs WHERE run = ?", {run}, [&](const Row& row) { return row.decode(0, job); }));
  if (!in_history(query, job)) return 0;
  if (is_array_remainder(job))
    *job.mutable_array()->mutable_waiting() = selected_tasks(query.filter(), job).to_ranges();
  if (query.with_steps()) SPUR_CHECK(read_steps(database, run, info));
  return (*page.add_jobs() = std::move(info)).ByteSizeLong();
}

}  // namespace

Status read_history(Database& database, const pb::ListHistory& query, pb::JobList& page) {
  const auto after = static_cast<std::int64_t>(query.cursor());
  Candidates found;
  SPUR_CHECK(query.filter().jobs().empty() ? find_by_period(database, query, after, found)
                                           : find_by_id(database, query.filter(), after, found));
  std::size_t bytes = 0;
  for (const std::int64_t run : found.keys) {
    bytes += SPUR_TRY(add_if_wanted(database, query, run, page));
    if (bytes >= kPageBytes) {
      page.set_next(run);
      return {};
    }
  }
  if (std::ssize(found.keys) == kPageRows) page.set_next(*found.keys.rbegin());
  return {};
}

}  // namespace spur::sqlite
