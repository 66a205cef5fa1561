#include "syntax/file_pattern.hpp"

#include <fmt/core.h>

#include "model/job_state.hpp"
#include "syntax/cursor.hpp"
#include "syntax/job_ids.hpp"

namespace spur {
namespace {

constexpr std::size_t kWidestPadding = 10;
constexpr std::uint32_t kNoArrayTask = 4'294'967'294;  // What Slurm writes for %a outside an array.

// Calls `replace` with the letter and the width of each symbol. Where that gives nothing, the symbol stays.
template <class Replace>
std::string replace_symbols(std::string_view pattern, Replace replace) {
  std::string name;
  if (pattern.find('\\') != std::string_view::npos) {
    // A backslash turns every symbol off, and is itself dropped unless it is doubled.
    for (Cursor cursor(pattern); !cursor.at_end(); name += cursor.take(1)) cursor.skip("\\");
    return name;
  }
  Cursor cursor(pattern);
  for (name += cursor.take_until("%"); cursor.skip("%"); name += cursor.take_until("%")) {
    const std::string_view digits = cursor.digits();
    const std::string_view letter = cursor.take(1);
    const std::size_t width = digits.empty() ? 1 : to_integer<std::size_t>(digits).value_or(kWidestPadding);
    const auto text = letter.empty() ? std::nullopt : replace(letter[0], std::min(width, kWidestPadding));
    name += text ? *text : fmt::format("%{}{}", digits, letter);
  }
  return name;
}

std::optional<std::string> symbol_value(char letter, std::size_t width, const PatternValues& values) {
  const pb::JobRecord& job = values.job;
  const auto padded = [&](std::optional<std::uint32_t> value) {
    return value ? std::optional(fmt::format("{:0{}}", *value, width)) : std::nullopt;
  };
  std::optional<std::uint32_t> task;
  if (!job.has_array()) task = kNoArrayTask;
  if (job.array().has_task()) task = job.array().task();
  const bool batch = values.step == kBatchStep;
  switch (letter) {
    case '%':
      return "%";
    case 'A':
      return padded(number(submission_of(job)));
    case 'a':
      return padded(task);
    case 'b':
      return padded(task ? std::optional(*task % 10) : std::nullopt);
    case 'J':
      return *padded(job.id()) + (batch ? "" : "." + format_step_id(values.step));
    case 'j':
      return padded(job.id());
    case 'N':
      return values.node ? std::optional<std::string>(*values.node) : std::nullopt;
    case 'n':
      return padded(values.node_index);
    case 'r':
      return padded(job.restarts());
    case 's':
      return batch ? format_step_id(values.step) : padded(number(values.step));
    case 't':
      return padded(values.rank);
    case 'u':
      return std::string(values.user);
    case 'x':
      return job.spec().name();
    default:
      return std::nullopt;
  }
}

}  // namespace

std::string expand_pattern(std::string_view pattern, const PatternValues& values) {
  return replace_symbols(pattern, [&](char letter, std::size_t width) { return symbol_value(letter, width, values); });
}

std::string script_file_named(std::string_view pattern, const pb::JobRecord& job, std::string_view user) {
  if (pattern.empty()) return "/dev/null";
  return expand_pattern(pattern, {.job = job, .user = user, .node = job.nodes(0).node(), .node_index = 0, .rank = 0});
}

std::string script_file(const pb::JobRecord& job, std::string_view user, bool error) {
  return script_file_named(error && job.spec().has_error() ? job.spec().error() : job.spec().output(), job, user);
}

bool names_task_or_node(std::string_view pattern) {
  bool found = false;
  replace_symbols(pattern, [&](char letter, std::size_t /*width*/) {
    found |= letter == 't' || letter == 'n' || letter == 'N';
    return std::optional<std::string>();
  });
  return found;
}

}  // namespace spur
