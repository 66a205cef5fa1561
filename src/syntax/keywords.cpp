#include "syntax/keywords.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace spur {
namespace {

// Counts the letters that must be added, dropped or replaced to turn one word into the other.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string_view nearest_word(std::string_view word, std::span<const std::string_view> names) {
  const std::string typed = to_lower(word);
  std::string_view nearest;
  std::size_t least = std::min<std::size_t>(3, (typed.size() + 2) / 2);
  for (const std::string_view name : names) {
    // A word that is cut short, or that has two letters swapped, counts as one slip.
    const bool is_one_slip =
        name.starts_with(typed) || std::is_permutation(name.begin(), name.end(), typed.begin(), typed.end());
    const std::size_t distance = is_one_slip ? 1 : edit_distance(typed, name);
    if (name.empty() || distance >= least) continue;
    least = distance;
    nearest = name;
  }
  return nearest;
}

Result<bool> parse_yes_no(std::string_view text) {
  const std::string word = to_lower(text);
  if (abbreviates(word, "yes", 1) || word == "true" || word == "on" || word == "1") return true;
  if (abbreviates(word, "no", 1) || word == "false" || word == "off" || word == "0") return false;
  return fail("'{}' is neither yes nor no", text);
}

}  // namespace spur
