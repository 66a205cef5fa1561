#include "views/rows/job_usage.hpp"

#include <algorithm>

#include "syntax/times.hpp"

namespace spur {

std::uint64_t mean_of(const pb::Usage& usage, const Measure& measure) {
  return measure.in(usage).total() / std::max(usage.tasks(), 1U) * measure.scale;
}

pb::Usage total_usage(const pb::JobInfo& info) {
  pb::Usage total;
  for (const pb::StepRecord& step : info.steps()) {
    total.set_user_microseconds(total.user_microseconds() + step.usage().user_microseconds());
    total.set_system_microseconds(total.system_microseconds() + step.usage().system_microseconds());
  }
  return total;
}

Seconds time_planned(const JobRow& row) {
  if (row.job.eligible_time() == 0) return Seconds{0};
  const std::int64_t until = row.job.state() == pb::JOB_PENDING ? to_epoch(row.view.now) : row.start_time();
  return Seconds{std::max<std::int64_t>(0, until - row.job.eligible_time())};
}

Seconds time_suspended(const JobRow& row) {
  const bool is_suspended = row.job.state() == pb::JOB_SUSPENDED;
  return Seconds{row.job.suspended_seconds() + (is_suspended ? to_epoch(row.view.now) - row.job.suspend_time() : 0)};
}

std::string format_cpu_time(std::uint64_t microseconds) {
  const std::uint64_t milliseconds = microseconds / 1000;
  const std::uint64_t seconds = milliseconds / 1000;
  if (milliseconds == 0 || seconds >= 3600) return full_duration(Seconds{seconds});
  return fmt::format("{:02}:{:02}.{:03}", seconds / 60, seconds % 60, milliseconds % 1000);
}

std::string format_bytes(std::uint64_t bytes, std::optional<char> unit) {
  constexpr std::string_view kUnits = " KMGTP";
  const auto bytes_in = [](std::size_t place) { return std::uint64_t{1} << (10 * place); };
  std::size_t place = unit ? kUnits.find(*unit) : 0;
  while (!unit && place + 1 < kUnits.size() && bytes >= bytes_in(place + 1) && bytes % (bytes_in(place + 1) / 2) == 0) {
    ++place;
  }
  if (bytes == 0 || place == 0) return std::to_string(bytes);
  const double value = static_cast<double>(bytes) / static_cast<double>(bytes_in(place));
  return fmt::format("{:.{}f}{}", value, bytes % bytes_in(place) == 0 ? 0 : 2, kUnits[place]);
}

const std::string& user_in_history(const JobRow& row) {
  return row.job.user().empty() ? row.view.user(row.job.uid()) : row.job.user();
}

std::vector<std::string> history_flags(const pb::JobRecord& job) {
  if (job.start_time() == 0) return {};
  const char* scheduler = "SchedMain";
  if (job.started_by() == pb::JobRecord::ON_SUBMISSION) scheduler = "SchedSubmit";
  if (job.started_by() == pb::JobRecord::BY_BACKFILL) scheduler = "SchedBackfill";
  return {scheduler, "StartReceived"};
}

}  // namespace spur
