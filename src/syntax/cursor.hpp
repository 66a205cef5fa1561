// Reads a text from left to right. Whatever does not match is left where it is.
#pragma once

#include <algorithm>
#include <string_view>

#include "base/text.hpp"

namespace spur {

constexpr std::string_view kDigits = "0123456789";

inline bool is_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of(kDigits) == std::string_view::npos;
}

class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) {}

  bool at_end() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

  // In either letter case.
  bool skip(std::string_view word) {
    if (!equal_ignoring_case(rest_.substr(0, word.size()), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  std::string_view take_while(std::string_view characters) { return take(rest_.find_first_not_of(characters)); }
  std::string_view take_until(std::string_view characters) {
    // The string's own find_first_of() calls memchr() for each letter.
    return take(std::find_first_of(rest_.begin(), rest_.end(), characters.begin(), characters.end()) - rest_.begin());
  }
  std::string_view digits() { return take_while(kDigits); }

 private:
  std::string_view rest_;
};

}  // namespace spur
