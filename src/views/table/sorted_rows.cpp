#include "views/table/sorted_rows.hpp"

#include <algorithm>

namespace spur {

std::string_view SortedRows::keep(std::string_view bytes) {
  if (bytes.empty()) return {};
  if (!memory_) memory_ = std::make_shared<std::pmr::monotonic_buffer_resource>();
  char* place = static_cast<char*>(memory_->allocate(bytes.size(), 1));
  return {place, bytes.copy(place, bytes.size())};
}

void SortedRows::add(std::string_view key, std::string_view text) {
  entries_.push_back({keep(key), keep(text)});
  text_bytes_ += text.size();
}

void SortedRows::append_to(std::string& output) {
  std::stable_sort(entries_.begin(), entries_.end(), [](const Entry& a, const Entry& b) { return a.key < b.key; });
  output.reserve(output.size() + text_bytes_);
  for (const Entry& entry : entries_) output += entry.text;
}

}  // namespace spur
