// Words that may be typed in any letter case, and cut short.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "base/result.hpp"
#include "base/text.hpp"

namespace spur {

// Whether the word is at least `least` letters of the name, in any case.
inline bool abbreviates(std::string_view word, std::string_view name, std::size_t least) {
  return word.size() >= least && equal_ignoring_case(word, name.substr(0, word.size()));
}

// The row of the table that the word names in full, else the first that it abbreviates. A row has `name` and `least`.
template <class Table>
auto find_keyword(const Table& table, std::string_view word) -> decltype(&table[0]) {
  for (const auto& row : table) {
    if (equal_ignoring_case(word, row.name)) return &row;
  }
  for (const auto& row : table) {
    if (abbreviates(word, row.name, row.least)) return &row;
  }
  return nullptr;
}

// The first of the names that the word is most likely a slip for, or an empty one if none is close.
std::string_view nearest_word(std::string_view word, std::span<const std::string_view> names);

// This reads yes, true, on or 1, and no, false, off or 0, in either case. Yes and no may be abbreviated.
Result<bool> parse_yes_no(std::string_view text);

}  // namespace spur
