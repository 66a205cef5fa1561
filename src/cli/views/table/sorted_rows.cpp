#include "cli/views/table/sorted_rows.hpp"

#include <algorithm>

namespace spur::cli {

void SortedRows::add(std::string_view key, std::string_view text) {
  const std::size_t start = bytes_.size();
  bytes_.append(key).append(text);
  entries_.push_back({start, start + key.size(), bytes_.size()});
}

void SortedRows::append_to(std::string& output) {
  const auto key_of = [&](const Entry& entry) { return std::string_view(&bytes_[entry.key], entry.text - entry.key); };
  std::stable_sort(entries_.begin(), entries_.end(),
                   [&](const Entry& a, const Entry& b) { return key_of(a) < key_of(b); });
  output.reserve(output.size() + bytes_.size());
  for (const Entry& entry : entries_) output.append(bytes_, entry.text, entry.end - entry.text);
}

}  // namespace spur::cli
