// Wall-clock time. Records and messages hold it as seconds since the epoch.
#pragma once

#include <chrono>
#include <cstdint>

namespace spur {

using Duration = std::chrono::milliseconds;
using Seconds = std::chrono::seconds;
using Minutes = std::chrono::minutes;
using Time = std::chrono::sys_time<Duration>;

inline Time wall_clock() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }
// It is never set, and is the same for all the processes of one machine.
inline Duration monotonic_clock() {
  return std::chrono::floor<Duration>(std::chrono::steady_clock::now().time_since_epoch());
}

constexpr std::int64_t to_epoch(Time time) { return std::chrono::floor<Seconds>(time).time_since_epoch().count(); }
constexpr Time from_epoch(std::int64_t seconds) { return Time{Seconds{seconds}}; }

}  // namespace spur
