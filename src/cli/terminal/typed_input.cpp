#include "cli/terminal/typed_input.hpp"

#include <cstdio>

#include "base/file.hpp"
#include "base/text.hpp"
#include "syntax/cursor.hpp"

namespace spur::cli {
namespace {

constexpr std::size_t kTypedBytes = 16U << 20U;

}  // namespace

std::optional<std::string> read_typed_line(std::string_view prompt) {
  if (!write_all(STDOUT_FILENO, prompt)) return std::nullopt;
  std::string line;
  for (int c = std::getchar(); c != '\n'; c = std::getchar()) {
    if (c == EOF && !line.empty()) break;
    if (c == EOF || line.size() == kTypedBytes) return std::nullopt;
    line += static_cast<char>(c);
  }
  return line;
}

bool is_confirmed(const std::string& question) {
  while (const std::optional<std::string> line = read_typed_line(question)) {
    const std::string reply = to_lower(trim(*line));
    if (reply.starts_with('y') || reply.starts_with('n')) return reply.starts_with('y');
  }
  return false;
}

Result<std::vector<std::string>> split_typed_line(std::string_view line) {
  std::vector<std::string> words;
  Cursor cursor(trim(line));
  while (!cursor.at_end()) {
    std::string& word = words.emplace_back();
    while (!cursor.at_end() && cursor.take_while(" \t").empty()) {
      word += cursor.take_until(" \t\"'");
      if (cursor.rest().find_first_of("\"'") != 0) continue;
      const std::string_view quote = cursor.take(1);
      word += cursor.take_until(quote);
      if (!cursor.skip(quote)) return fail("a {} is not closed", quote);
    }
  }
  return words;
}

}  // namespace spur::cli
