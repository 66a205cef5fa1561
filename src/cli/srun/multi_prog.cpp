#include "cli/srun/multi_prog.hpp"

#include <algorithm>
#include <optional>

#include "base/text.hpp"

namespace spur::cli {
namespace {

std::string with_rank(std::string_view text, std::uint32_t rank, std::uint32_t offset) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view next = text.substr(i, 2);
    if (next == "%t" || next == "%o") {
      result += std::to_string(next == "%t" ? rank : offset);
      ++i;
    } else {
      result += text[i];
    }
  }
  return result;
}

}  // namespace

Result<std::vector<MultiProg::Range>> MultiProg::parse_ranks(std::string_view text) {
  std::vector<Range> ranges;
  if (text == "*") return ranges;
  for (const std::string_view item : split(text, ',')) {
    const std::vector<std::string_view> ends = split(item, '-');
    const auto first = to_integer<std::uint32_t>(ends.front());
    const auto last = to_integer<std::uint32_t>(ends.back());
    if (ends.size() > 2 || !first || !last || *first > *last) return fail("invalid task range '{}'", item);
    ranges.push_back({*first, *last});
  }
  return ranges;
}

Result<std::vector<MultiProg::Word>> MultiProg::parse_words(std::string_view text) {
  std::vector<Word> words;
  for (bool between = true; !text.empty();) {
    const char first = text.front();
    if (first == ' ' || first == '\t') {
      between = true;
      text.remove_prefix(1);
      continue;
    }
    if (std::exchange(between, false)) words.emplace_back();
    std::size_t used = std::min(text.find_first_of(" \t'\\"), text.size());
    if (first == '\'') {
      used = text.find('\'', 1) + 1;
      if (used == 0) return fail("a quote is not closed");
      words.back().push_back({std::string(text.substr(1, used - 2)), true});
    } else if (first == '\\') {
      used = std::min<std::size_t>(2, text.size());
      words.back().push_back({std::string(text.substr(1, 1)), true});
    } else {
      words.back().push_back({std::string(text.substr(0, used)), false});
    }
    text.remove_prefix(used);
  }
  if (words.empty()) return fail("no program follows the task range");
  return words;
}

Result<MultiProg> MultiProg::parse(std::string_view text) {
  const std::string clean = without_windows_marks(text) + "\n";
  MultiProg file;
  std::string joined;
  std::size_t number = 0;
  for (const std::string_view physical : split(clean, '\n')) {
    ++number;
    joined += physical;
    if (physical.ends_with('\\')) {
      joined.pop_back();
      continue;
    }
    const std::string line(trim(std::exchange(joined, {})));
    if (line.empty() || line.starts_with('#')) continue;
    const std::size_t gap = std::min(line.find_first_of(" \t"), line.size());
    auto ranks = parse_ranks(std::string_view(line).substr(0, gap));
    auto words = parse_words(std::string_view(line).substr(gap));
    if (!ranks || !words) return fail_in(fmt::format("line {}", number), ranks ? words.error() : ranks.error());
    file.rules_.push_back({std::move(*ranks), std::move(*words)});
  }
  return file;
}

Status MultiProg::check(std::uint32_t ranks) const {
  std::vector<bool> named(ranks);
  bool has_star = false;
  for (const Rule& rule : rules_) {
    has_star = has_star || rule.ranks.empty();
    for (const Range& range : rule.ranks) {
      for (std::uint32_t rank = range.first; rank <= range.last && rank < ranks; ++rank) {
        if (named[rank]) return fail("Duplicate record for task {}", rank);
        named[rank] = true;
      }
    }
  }
  const auto missing = std::find(named.begin(), named.end(), false);
  if (has_star || missing == named.end()) return {};
  return fail("No executable program specified for task {}", missing - named.begin());
}

std::vector<std::string> MultiProg::command(std::uint32_t rank) const {
  const Rule* chosen = nullptr;
  std::uint32_t offset = rank;
  for (const Rule& rule : rules_) {
    if (rule.ranks.empty() && chosen == nullptr) chosen = &rule;
    std::uint32_t before = 0;
    for (const Range& range : rule.ranks) {
      if (range.first <= rank && rank <= range.last) {
        chosen = &rule;
        offset = before + rank - range.first;
      }
      before += range.last - range.first + 1;
    }
  }
  std::vector<std::string> arguments;
  if (chosen == nullptr) return arguments;
  for (const Word& word : chosen->words) {
    std::string& argument = arguments.emplace_back();
    for (const Piece& piece : word) argument += piece.quoted ? piece.text : with_rank(piece.text, rank, offset);
  }
  return arguments;
}

}  // namespace spur::cli
