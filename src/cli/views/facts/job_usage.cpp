#include "cli/views/facts/job_usage.hpp"

#include <algorithm>

#include "syntax/sizes.hpp"
#include "syntax/times.hpp"

namespace spur::cli {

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

std::string format_kilobytes(std::uint64_t kilobytes, std::optional<char> unit) {
  if (kilobytes == 0) return "0";
  if (kilobytes % 1024 == 0) return format_megabytes(kilobytes / 1024, unit);
  if (unit.value_or('K') == 'K') return fmt::format("{}K", kilobytes);
  const auto steps = static_cast<int>(std::string_view("KMGTP").find(*unit));
  return fmt::format("{:.2f}{}", static_cast<double>(kilobytes) / static_cast<double>(1ULL << (10 * steps)), *unit);
}

}  // namespace spur::cli
