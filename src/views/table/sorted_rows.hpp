// Finished rows of text, kept with their sort keys so that the records behind them need not be.
#pragma once

#include <memory>
#include <memory_resource>
#include <string>
#include <string_view>
#include <vector>

namespace spur {

class SortedRows {
 public:
  void add(std::string_view key, std::string_view text);

  // In the order of the keys' bytes. Rows with equal keys stay in the order that they came in.
  void append_to(std::string& output);

 private:
  struct Entry {
    std::string_view key;
    std::string_view text;
  };

  std::string_view keep(std::string_view bytes);

  // It only grows, so copies may share it.
  std::shared_ptr<std::pmr::monotonic_buffer_resource> memory_;
  std::vector<Entry> entries_;
  std::size_t text_bytes_ = 0;
};

}  // namespace spur
