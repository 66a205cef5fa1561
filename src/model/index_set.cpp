#include "model/index_set.hpp"

#include <algorithm>

#include "model/limits.hpp"

namespace spur {
namespace {

std::vector<IndexSet::Range> plain_ranges(const IndexRanges& ranges) {
  std::vector<IndexSet::Range> plain;
  for (const pb::IndexRange& range : ranges) plain.push_back({range.first(), range.last(), range.step()});
  return plain;
}

auto range_reaching(auto& ranges, std::uint32_t index) {
  return std::partition_point(ranges.begin(), ranges.end(), [&](const auto& range) { return range.last < index; });
}

}  // namespace

bool ranges_contain(const IndexRanges& ranges, std::uint32_t index) {
  const auto range =
      std::partition_point(ranges.begin(), ranges.end(), [&](const pb::IndexRange& it) { return it.last() < index; });
  return range != ranges.end() && range->first() <= index && (index - range->first()) % range->step() == 0;
}

IndexSet::IndexSet(std::vector<Range> ranges) {
  std::erase_if(ranges, [](const Range& range) { return range.first > std::min(range.last, limits::kArraySize - 1); });
  for (Range& range : ranges) {
    range.step = std::clamp(range.step, 1U, limits::kArraySize);
    range.last = std::min(range.last, limits::kArraySize - 1);
    range.last -= (range.last - range.first) % range.step;
  }
  std::sort(ranges.begin(), ranges.end(), [](const Range& a, const Range& b) { return a.first < b.first; });
  const auto overlap = [](const Range& a, const Range& b) { return a.last >= b.first; };
  if (std::adjacent_find(ranges.begin(), ranges.end(), overlap) == ranges.end()) {
    ranges_ = std::move(ranges);
    return;
  }
  const auto has_no_gaps = [](const Range& range) { return range.step == 1 || range.first == range.last; };
  if (std::all_of(ranges.begin(), ranges.end(), has_no_gaps)) {
    for (const Range& range : ranges) {
      if (ranges_.empty() || ranges_.back().last + 1 < range.first) ranges_.push_back({range.first, range.last, 1});
      ranges_.back().last = std::max(ranges_.back().last, range.last);
    }
    return;
  }
  std::vector<bool> member;
  for (const Range& range : ranges) {
    member.resize(std::max<std::size_t>(member.size(), range.last + 1));
    for (std::uint32_t index = range.first; index <= range.last; index += range.step) member[index] = true;
  }
  for (std::uint32_t index = 0; index < member.size(); ++index) {
    if (member[index]) append(index);
  }
}

IndexSet::IndexSet(const IndexRanges& ranges) : IndexSet(plain_ranges(ranges)) {}

std::uint32_t IndexSet::size() const {
  std::uint32_t total = 0;
  for (const Range& range : ranges_) total += range.size();
  return total;
}

bool IndexSet::contains(std::uint32_t index) const {
  const auto range = range_reaching(ranges_, index);
  return range != ranges_.end() && range->first <= index && (index - range->first) % range->step == 0;
}

std::vector<std::uint32_t> IndexSet::indexes() const {
  std::vector<std::uint32_t> all;
  for (const Range& range : ranges_) {
    for (std::uint32_t index = range.first; index <= range.last; index += range.step) all.push_back(index);
  }
  return all;
}

void IndexSet::erase(std::uint32_t index) {
  if (!contains(index)) return;
  auto place = range_reaching(ranges_, index);
  const Range whole = *place;
  place = ranges_.erase(place);
  if (index < whole.last) place = ranges_.insert(place, {index + whole.step, whole.last, whole.step});
  if (index > whole.first) ranges_.insert(place, {whole.first, index - whole.step, whole.step});
}

IndexSet IndexSet::intersection(const IndexSet& other) const {
  return size() < other.size() ? select(other, true) : other.select(*this, true);
}

IndexSet IndexSet::without(const IndexSet& other) const { return select(other, false); }

IndexRanges IndexSet::to_ranges() const {
  IndexRanges list;
  for (const Range& range : ranges_) {
    pb::IndexRange& added = *list.Add();
    added.set_first(range.first);
    added.set_last(range.last);
    added.set_step(range.step);
  }
  return list;
}

void IndexSet::append(std::uint32_t index) {
  if (!ranges_.empty() && ranges_.back().last + 1 == index) {
    ranges_.back().last = index;
  } else {
    ranges_.push_back({index, index, 1});
  }
}

IndexSet IndexSet::select(const IndexSet& other, bool members) const {
  IndexSet selected;
  for (const std::uint32_t index : indexes()) {
    if (other.contains(index) == members) selected.append(index);
  }
  return selected;
}

}  // namespace spur
