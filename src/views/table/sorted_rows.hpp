// Finished rows of text, kept with their sort keys so that the records behind them need not be.
//
// Only a few megabytes of them are in memory. Earlier ones go to a temporary file in sorted runs, which are merged when
// the rows are printed.
#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace spur {

using PrintPart = std::function<void(std::string_view)>;

class SortedRows {
 public:
  static constexpr std::size_t kUsualRunBytes = 4U << 20U;

  explicit SortedRows(std::size_t run_bytes = kUsualRunBytes) : run_bytes_(run_bytes) {}

  void add(std::string_view key, std::string_view text);
  // This adds the rows to `output` in the order of their keys' bytes. Rows with equal keys stay in the order that they
  // came in. Whenever `output` has grown long, it is printed and emptied.
  Status append_to(std::string& output, const PrintPart& print);

 private:
  struct Run {
    off_t begin = 0;
    off_t end = 0;
  };

  void sort_rows();
  void save_run();

  std::size_t run_bytes_;
  std::string rows_;  // Each row has the sizes of its key and its text, and then those two.
  std::vector<std::size_t> starts_;
  std::shared_ptr<std::FILE> file_;
  std::vector<Run> runs_;
};

}  // namespace spur
