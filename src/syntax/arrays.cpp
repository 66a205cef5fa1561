#include "syntax/arrays.hpp"

#include "model/limits.hpp"
#include "syntax/cursor.hpp"

namespace spur {
namespace {

Failed bad_array(std::string cause) {
  return fail(Error{.message = "Invalid job array specification",
                    .cause = std::move(cause),
                    .cure = "write indexes as in 0-15, 1,5,9 or 0-99:4, with %N after them to run N at a time"});
}

Result<IndexSet::Range> parse_index_range(std::string_view text) {
  Cursor cursor(text);
  const auto first = to_integer<std::uint64_t>(cursor.digits());
  const auto last = cursor.skip("-") ? to_integer<std::uint64_t>(cursor.digits()) : first;
  const auto step = cursor.skip(":") ? to_integer<std::uint32_t>(cursor.digits()) : 1;
  if (!first || !last || !step || *step == 0 || !cursor.at_end()) {
    return bad_array(fmt::format("'{}' is not an index or a range", text));
  }
  if (*first > *last) return bad_array(fmt::format("the range {} runs backwards", text));
  if (*last >= limits::kArraySize) return bad_array(fmt::format("no index may be above {}", limits::kArraySize - 1));
  return IndexSet::Range{static_cast<std::uint32_t>(*first), static_cast<std::uint32_t>(*last), *step};
}

// Longer ranges keep their step wherever they stand, so that the text stays short.
constexpr std::uint32_t kMostSpelledOut = 64;

// Slurm shows a step only where it describes the whole of a set that is not tiny.
std::optional<IndexSet::Range> as_one_stepped_range(const IndexSet& tasks) {
  if (tasks.size() <= 5 || tasks.size() > kMostSpelledOut || tasks.max() - tasks.min() <= 10) return std::nullopt;
  const std::vector<std::uint32_t> indexes = tasks.indexes();
  const std::uint32_t step = indexes[1] - indexes[0];
  const auto breaks_step = [&](std::uint32_t a, std::uint32_t b) { return b - a != step; };
  if (std::adjacent_find(indexes.begin(), indexes.end(), breaks_step) != indexes.end()) return std::nullopt;
  return IndexSet::Range{tasks.min(), tasks.max(), step};
}

std::vector<IndexSet::Range> shown_ranges(const IndexSet& tasks) {
  if (const auto whole = as_one_stepped_range(tasks)) return {*whole};
  std::vector<IndexSet::Range> shown;
  const auto add_run = [&](std::uint32_t first, std::uint32_t last) {
    if (!shown.empty() && shown.back().step == 1 && shown.back().last + 1 == first) {
      shown.back().last = last;
    } else {
      shown.push_back({first, last, 1});
    }
  };
  for (const IndexSet::Range& range : tasks.ranges()) {
    if (range.step == 1) {
      add_run(range.first, range.last);
    } else if (range.size() > kMostSpelledOut) {
      shown.push_back(range);
    } else {
      for (std::uint32_t index = range.first; index <= range.last; index += range.step) add_run(index, index);
    }
  }
  return shown;
}

}  // namespace

Result<ArraySpec> parse_array(std::string_view text) {
  text = trim(text);
  // Brackets may hold the indexes alone or the limit too, as squeue prints them.
  const auto without_brackets = [](std::string_view part) {
    return part.starts_with('[') && part.ends_with(']') ? part.substr(1, part.size() - 2) : part;
  };
  Cursor cursor(without_brackets(text));
  std::vector<IndexSet::Range> ranges;
  std::uint64_t listed = 0;
  for (const std::string_view item : split(without_brackets(cursor.take_until("%")), ',')) {
    ranges.push_back(SPUR_TRY(parse_index_range(trim(item))));
    // Merging ranges that overlap takes time for each index that they list.
    listed += ranges.back().size();
    if (listed > 2ULL * limits::kArraySize) return bad_array("its ranges repeat too many indexes");
  }
  const auto throttle = cursor.skip("%") ? to_integer<std::uint32_t>(cursor.rest()) : 0;
  if (!throttle) return bad_array(fmt::format("'%{}' is not a number of tasks", cursor.rest()));
  return ArraySpec{IndexSet(std::move(ranges)), *throttle};
}

std::string format_array(const IndexSet& tasks, std::uint32_t throttle) {
  std::string text;
  for (const IndexSet::Range& range : shown_ranges(tasks)) {
    text += fmt::format("{}{}", text.empty() ? "" : ",", range.first);
    if (range.last != range.first) text += fmt::format("-{}", range.last);
    if (range.step != 1) text += fmt::format(":{}", range.step);
  }
  return throttle == 0 ? text : fmt::format("{}%{}", text, throttle);
}

}  // namespace spur
