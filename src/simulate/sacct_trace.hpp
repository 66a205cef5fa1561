// Reads what `sacct -X -P` prints, also as a spreadsheet saves it. Columns are found by the header, and those that are
// not needed are passed over.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "simulate/trace.hpp"

namespace spur::simulate {

class SacctReader {
 public:
  Status read_line(std::string_view line, TraceBuilder& trace);

 private:
  Status read_header(std::string_view line);

  std::string header_;
  char separator_ = '|';
  bool ends_with_tres_ = false;
  std::size_t width_ = 0;
  std::vector<std::optional<std::size_t>> places_;  // Of each column that is read.
};

}  // namespace spur::simulate
