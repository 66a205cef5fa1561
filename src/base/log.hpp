// The daemons' log. Lines go to standard error, with control characters escaped.
#pragma once

#include <fmt/core.h>

#include <optional>
#include <string_view>

namespace spur::log {

enum class Level { kDebug, kInfo, kWarning, kError };

// Our own four names, and Slurm's (quiet, fatal, verbose, debug2...).
std::optional<Level> parse_level(std::string_view name);
void set_level(Level level);

void write(Level level, fmt::string_view format, fmt::format_args args);

template <class... Args>
void debug(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::kDebug, format, fmt::make_format_args(args...));
}
template <class... Args>
void info(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::kInfo, format, fmt::make_format_args(args...));
}
template <class... Args>
void warning(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::kWarning, format, fmt::make_format_args(args...));
}
template <class... Args>
void error(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::kError, format, fmt::make_format_args(args...));
}

}  // namespace spur::log
