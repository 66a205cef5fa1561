#include "store/postgres/recent_commits.hpp"

#include <algorithm>

#include "base/host.hpp"
#include "base/log.hpp"

namespace spur::sql {
namespace {

constexpr std::size_t kRecentBytes = 32U << 20U;

std::size_t bytes_of(const RecentCommits::Commit& commit) {
  std::size_t bytes = sizeof(commit) + commit.follows.size() + commit.stamp.size();
  for (const std::string& records : commit.batch) bytes += sizeof(std::string) + records.size();
  return bytes;
}

}  // namespace

std::string RecentCommits::make_stamp(Epoch epoch, std::uint64_t serial) {
  return fmt::format("{:016x}{:016x}{}", epoch, serial, random_bytes(8));
}

Result<std::string> RecentCommits::read_stamp(Database& database) {
  std::string stamp;
  SPUR_CHECK(database.run("SELECT stamp FROM last_commit", {}, [&](const Row& row) {
    stamp = row.blob(0);
    return Status{};
  }));
  return stamp;
}

std::string RecentCommits::latest() const {
  const std::lock_guard guard(mutex_);
  return latest_;
}

void RecentCommits::add(Commit commit) {
  const std::lock_guard guard(mutex_);
  latest_ = commit.stamp;
  bytes_ += bytes_of(commits_.emplace_back(std::move(commit)));
  for (; bytes_ > kRecentBytes; commits_.pop_front()) bytes_ -= bytes_of(commits_.front());
}

std::vector<RecentCommits::Commit> RecentCommits::resume_at(const std::string& stamp) {
  const std::lock_guard guard(mutex_);
  if (stamp == latest_) return {};
  const auto first =
      std::find_if(commits_.begin(), commits_.end(), [&](const Commit& it) { return it.follows == stamp; });
  if (first != commits_.end()) return {first, commits_.end()};
  if (stamp < latest_) {
    log::error(
        "the database has lost more commits than this controller can make again: jobs may be missing or run a second "
        "time");
  }
  commits_.clear();
  bytes_ = 0;
  latest_ = stamp;
  return {};
}

}  // namespace spur::sql
