// Finished rows of text, kept with their sort keys so that the records behind them need not be.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace spur::cli {

class SortedRows {
 public:
  void add(std::string_view key, std::string_view text);

  // In the order of the keys' bytes. Rows with equal keys stay in the order that they came in.
  void append_to(std::string& output);

 private:
  struct Entry {
    std::size_t key = 0;  // Offsets into `bytes_`.
    std::size_t text = 0;
    std::size_t end = 0;
  };

  std::string bytes_;
  std::vector<Entry> entries_;
};

}  // namespace spur::cli
