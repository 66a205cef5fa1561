#include "base/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <array>

#include "base/text.hpp"

namespace spur::log {
namespace {

spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    spdlog::logger made("spur", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern("%Y-%m-%dT%H:%M:%S.%e %l: %v");
    return made;
  }();
  return instance;
}

spdlog::level::level_enum to_spdlog(Level level) {
  constexpr std::array kLevels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  return kLevels.at(static_cast<std::size_t>(level));
}

}  // namespace

std::optional<Level> parse_level(std::string_view name) {
  const std::string word = to_lower(name);
  if (word == "quiet" || word == "fatal" || word == "error") return Level::kError;
  if (word == "warn" || word == "warning") return Level::kWarning;
  if (word == "info" || word == "verbose") return Level::kInfo;
  if (word.starts_with("debug") || word == "trace") return Level::kDebug;
  if (const auto number = to_integer<unsigned>(word)) {
    return *number < 3 ? Level::kError : (*number < 5 ? Level::kInfo : Level::kDebug);
  }
  return std::nullopt;
}

void set_level(Level level) { logger().set_level(to_spdlog(level)); }

void write(Level level, fmt::string_view format, fmt::format_args args) {
  if (!logger().should_log(to_spdlog(level))) return;
  const std::string line = printable(fmt::vformat(format, args));
  logger().log(to_spdlog(level), spdlog::string_view_t(line));
}

}  // namespace spur::log
