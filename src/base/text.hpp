// Small operations on byte strings. Letter case is ASCII's, whatever the locale.
#pragma once

#include <algorithm>
#include <charconv>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spur {

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);

// Keeps empty pieces, so there is always at least one.
std::vector<std::string_view> split(std::string_view text, char separator);

// The items of a comma-separated list, trimmed, without empty ones.
std::vector<std::string> split_list(std::string_view text);

template <class Strings>
std::string join(const Strings& pieces, std::string_view separator) {
  std::string joined;
  std::string_view before;
  for (const auto& piece : pieces) {
    joined.append(before).append(piece);
    before = separator;
  }
  return joined;
}

// Nothing unless all of the text is one number that fits the type.
template <std::integral Integer>
std::optional<Integer> to_integer(std::string_view text, int base = 10) {
  Integer value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

inline bool is_printable_ascii(char letter) { return letter >= ' ' && letter <= '~'; }
inline bool is_printable_ascii(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char letter) { return is_printable_ascii(letter); });
}

// Control characters as \n or \x1b, so that one user's text can neither add rows to another's listing nor drive their
// terminal. Everything else is left as it is.
std::string printable(std::string_view text);
void append_printable(std::string& shown, std::string_view text);

// Without a UTF-8 byte-order mark, and without a CR at the end of any line.
std::string without_windows_marks(std::string_view text);

}  // namespace spur
