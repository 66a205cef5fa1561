// What a job has used, for sacct.
#pragma once

#include <cstdint>
#include <string>

#include "cli/views/facts/job_row.hpp"

namespace spur::cli {

// The CPU times of the steps that came with the job, summed.
pb::Usage total_usage(const pb::JobInfo& info);

inline std::uint64_t cpu_microseconds(const pb::Usage& usage) {
  return usage.user_microseconds() + usage.system_microseconds();
}

// As accounting has it: a job that started has none.
inline std::string_view blocking_reason(const JobRow& row) { return row.has_started() ? "None" : row.reason(); }

// From when it could have started until it did.
Seconds time_planned(const JobRow& row);
Seconds time_suspended(const JobRow& row);

// "00:01.250" below an hour and "01:00:00" from then on. None at all is "00:00:00".
std::string format_cpu_time(std::uint64_t microseconds);

// "920K", "100M". With a unit, that one.
std::string format_kilobytes(std::uint64_t kilobytes, std::optional<char> unit);

}  // namespace spur::cli
