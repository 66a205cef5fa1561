// A set of array indexes, kept as ranges so that a million tasks cost no more than one.
#pragma once

#include <cstdint>
#include <vector>

#include "proto/job.pb.h"

namespace spur {

using IndexRanges = google::protobuf::RepeatedPtrField<pb::IndexRange>;

// For ranges that IndexSet::to_ranges() has made. It spares building the set.
bool ranges_contain(const IndexRanges& ranges, std::uint32_t index);

class IndexSet {
 public:
  struct Range {
    std::uint32_t first = 0;
    std::uint32_t last = 0;  // A member too.
    std::uint32_t step = 1;

    std::uint32_t size() const { return (last - first) / step + 1; }
    bool operator==(const Range&) const = default;
  };

  IndexSet() = default;
  // The ranges may come in any order and overlap. Indexes from limits::kArraySize on are left out.
  explicit IndexSet(std::vector<Range> ranges);
  explicit IndexSet(const IndexRanges& ranges);

  bool empty() const { return ranges_.empty(); }
  std::uint32_t size() const;
  std::uint32_t min() const { return ranges_.front().first; }
  std::uint32_t max() const { return ranges_.back().last; }
  bool contains(std::uint32_t index) const;
  // Ascending, each beginning after the one before has ended.
  const std::vector<Range>& ranges() const { return ranges_; }
  std::vector<std::uint32_t> indexes() const;

  void erase(std::uint32_t index);
  IndexSet intersection(const IndexSet& other) const;
  IndexSet without(const IndexSet& other) const;

  IndexRanges to_ranges() const;

 private:
  // Adds an index that is above all the others.
  void append(std::uint32_t index);
  IndexSet select(const IndexSet& other, bool members) const;

  std::vector<Range> ranges_;
};

}  // namespace spur
