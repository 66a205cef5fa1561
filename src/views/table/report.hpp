// The tables of the accounting commands: columns of fixed widths under a row of dashes, or values between delimiters.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/result.hpp"
#include "views/table/cell.hpp"

namespace spur {

struct ReportStyle {
  std::optional<std::string> delimiter;  // Without one, columns have widths.
  bool ends_with_delimiter = false;
  bool with_header = true;
};

struct ReportColumn {
  std::string header;
  int width = 0;  // Negative for one that is set to the left.
};

struct FieldChoice {
  std::string name;
  std::optional<int> width;
};

// "JobID,JobName%30,State%-12"
Result<std::vector<FieldChoice>> parse_report_format(std::string_view format);

class Report {
 public:
  Report(std::vector<ReportColumn> columns, ReportStyle style)
      : columns_(std::move(columns)), style_(std::move(style)) {}

  // With its dashes. Empty if the style has none.
  std::string header() const;

  // `cell_of` takes a column's index.
  template <class CellOf>
  void append_row(std::string& output, const View& view, CellOf cell_of) const {
    for (std::size_t i = 0; i < columns_.size(); ++i) append_cell(output, i, cell_of(i), view);
    output += '\n';
  }

 private:
  std::size_t width_of(std::size_t column) const;  // 0 between delimiters.
  void append_cell(std::string& output, std::size_t column, const Cell& cell, const View& view) const;
  void append_text(std::string& output, std::size_t column, std::string_view text) const;

  std::vector<ReportColumn> columns_;
  ReportStyle style_;
};

// The setters of -p, -P and -n, for Settings with a member `style`.
template <bool EndsWithDelimiter, class Settings>
Status set_parsable(Settings& settings, std::string_view /*value*/) {
  if (!settings.style.delimiter) settings.style.delimiter = "|";
  settings.style.ends_with_delimiter = EndsWithDelimiter;
  return {};
}

template <class Settings>
Status set_no_header(Settings& settings, std::string_view /*value*/) {
  settings.style.with_header = false;
  return {};
}

}  // namespace spur
