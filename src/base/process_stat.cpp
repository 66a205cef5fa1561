#include "base/process_stat.hpp"

#include "base/file.hpp"
#include "base/text.hpp"

namespace spur {

std::optional<ProcessStat> parse_process_stat(std::string_view line) {
  // As proc(5) numbers them. The second is the name, in brackets, and may hold anything.
  enum Field {
    kName = 2,
    kState,
    kParent,
    kSession = 6,
    kFaults = 12,
    kChildFaults,
    kUser,
    kSystem,
    kChildUser,
    kChildSystem,
    kThreads = 20,
    kStartTime = 22,
    kVirtualSize,
    kCodeStart = 26,
    kEnvironmentStart = 50,
    kEnvironmentEnd
  };
  const std::vector<std::string_view> fields = split(line.substr(line.rfind(')') + 1), ' ');
  if (fields.size() <= kEnvironmentEnd - kName) return std::nullopt;
  const auto value = [&](Field field) { return to_integer<std::uint64_t>(fields[field - kName]).value_or(0); };
  // A process whose first thread has ended looks like a zombie while its other threads run on.
  return ProcessStat{.ended = fields[kState - kName] == "Z" && value(kThreads) == 1,
                     .parent = static_cast<pid_t>(value(kParent)),
                     .session = static_cast<pid_t>(value(kSession)),
                     .major_faults = value(kFaults) + value(kChildFaults),
                     .user_ticks = value(kUser) + value(kChildUser),
                     .system_ticks = value(kSystem) + value(kChildSystem),
                     .start_ticks = value(kStartTime),
                     .loading = value(kVirtualSize) != 0 && value(kCodeStart) == 0,
                     .environment_bytes = value(kEnvironmentEnd) - value(kEnvironmentStart),
                     .busy = fields[kState - kName] == "R" || fields[kState - kName] == "D"};
}

std::optional<ProcessStat> stat_of(pid_t pid) {
  constexpr std::size_t kLongestLine = 4096;
  return parse_process_stat(read_file(fmt::format("/proc/{}/stat", pid), kLongestLine).value_or(""));
}

}  // namespace spur
