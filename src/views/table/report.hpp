// The tables of the accounting commands: columns of fixed widths under a row of dashes, or values between delimiters.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/result.hpp"
#include "syntax/keywords.hpp"
#include "views/table/field.hpp"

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

// This is how sacct, sstat and sshare refuse a field.
Error invalid_field(std::string_view name);

// This finds the field that the word names in full, or else the first that it abbreviates.
template <class FieldTable>
auto find_field(const FieldTable& fields, std::string_view word) -> decltype(&fields[0]) {
  decltype(&fields[0]) found = nullptr;
  for (const auto& field : fields) {
    if (equal_ignoring_case(word, field.name)) return &field;
    if (found == nullptr && abbreviates(word, field.name, field.column.least)) found = &field;
  }
  return found;
}

// This gives the chosen fields in their order, each with its chosen width.
template <class FieldTable, class FieldType = std::ranges::range_value_t<FieldTable>>
Result<std::vector<FieldType>> choose_fields(const FieldTable& fields, const std::vector<FieldChoice>& choices,
                                             Error (*unknown)(std::string_view name)) {
  std::vector<FieldType> chosen;
  for (const FieldChoice& choice : choices) {
    const FieldType* field = find_field(fields, choice.name);
    if (field == nullptr) return fail(unknown(choice.name));
    chosen.emplace_back(*field).column.width = choice.width.value_or(field->column.width);
  }
  return chosen;
}

template <class FieldTable>
auto choose_fields(const FieldTable& fields, std::string_view format, Error (*unknown)(std::string_view name)) {
  return parse_report_format(format).and_then(
      [&](const std::vector<FieldChoice>& choices) { return choose_fields(fields, choices, unknown); });
}

class ReportLayout {
 public:
  ReportLayout(std::vector<ReportColumn> columns, ReportStyle style)
      : columns_(std::move(columns)), style_(std::move(style)) {}

  // The header comes with its dashes. It is empty if the style has none.
  std::string header() const;
  void append_cell(TextBuffer& output, std::size_t column, const Cell& cell, const View& view) const;

 private:
  std::size_t width_of(std::size_t column) const;  // Between delimiters, every width is 0.
  void append_text(TextBuffer& output, std::size_t column, std::string_view text) const;

  std::vector<ReportColumn> columns_;
  ReportStyle style_;
};

template <class FieldType>
class Report {
 public:
  Report(std::vector<FieldType> fields, ReportStyle style)
      : fields_(std::move(fields)), layout_(columns_of(fields_), std::move(style)) {}

  std::string header() const { return layout_.header(); }

  template <class Row>
  void append_row(std::string& output, const Row& row, const View& view) const {
    line_.clear();
    for (std::size_t i = 0; i < fields_.size(); ++i) layout_.append_cell(line_, i, fields_[i].value(row), view);
    line_.add('\n');
    output += line_.text();
  }

 private:
  static std::vector<ReportColumn> columns_of(const std::vector<FieldType>& fields) {
    std::vector<ReportColumn> columns;
    columns.reserve(fields.size());
    for (const FieldType& field : fields) columns.push_back({std::string(field.header()), field.column.width});
    return columns;
  }

  std::vector<FieldType> fields_;
  ReportLayout layout_;
  mutable TextBuffer line_;  // It is kept between rows for its memory.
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
