// What /proc/PID/stat says of a process.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string_view>

namespace spur {

// The counts include the children that the process has waited for.
struct ProcessStat {
  bool operator==(const ProcessStat&) const = default;

  bool ended = false;
  pid_t parent = 0;
  pid_t session = 0;
  std::uint64_t major_faults = 0;
  std::uint64_t user_ticks = 0;
  std::uint64_t system_ticks = 0;
  std::uint64_t start_ticks = 0;  // Since the machine booted.
  bool loading = false;           // In an exec, which has dropped the old program and has yet to lay out the new one.
  std::uint64_t environment_bytes = 0;
  bool busy = false;  // It is running, is ready to run, or waits for a disk.
};

std::optional<ProcessStat> parse_process_stat(std::string_view line);
// Nothing if there is no such process.
std::optional<ProcessStat> stat_of(pid_t pid);

}  // namespace spur
