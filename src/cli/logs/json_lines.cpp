#include "cli/logs/json_lines.hpp"

#include <utility>

#include "views/json/json_object.hpp"

namespace spur::cli {
namespace {

constexpr std::size_t kLongestJsonText = 1U << 20U;

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80U; }

// Of the first line or part of one, or 0 if that is not all there yet.
std::size_t length_of_first_text(std::string_view data) {
  const std::size_t end = data.substr(0, kLongestJsonText).find('\n');
  if (end != std::string_view::npos) return end + 1;
  if (data.size() <= kLongestJsonText) return 0;
  std::size_t length = kLongestJsonText;
  while (length > kLongestJsonText - 3 && continues_character(data[length])) --length;
  return length;
}

}  // namespace

std::string JsonLines::add(std::string_view data) {
  std::string_view rest = unfinished_.append(data);
  std::string objects;
  for (std::size_t length = 0; (length = length_of_first_text(rest)) != 0; rest.remove_prefix(length)) {
    objects += object_of(rest.substr(0, length));
  }
  unfinished_.erase(0, unfinished_.size() - rest.size());
  return objects;
}

std::string JsonLines::finish() { return unfinished_.empty() ? "" : object_of(std::exchange(unfinished_, {})); }

std::string JsonLines::object_of(std::string_view text) const {
  JsonObject object;
  object.text("job", job_);
  object.text("text", text);
  return object.dump_as_line() + '\n';
}

}  // namespace spur::cli
