#include "views/table/report.hpp"

#include <cstdlib>

#include "base/text.hpp"
#include "views/table/layout.hpp"

namespace spur {

Result<std::vector<FieldChoice>> parse_report_format(std::string_view format) {
  std::vector<FieldChoice> fields;
  for (const std::string& item : split_list(format)) {
    const std::size_t percent = item.find('%');
    FieldChoice& field = fields.emplace_back();
    field.name = item.substr(0, percent);
    if (percent == std::string::npos || percent + 1 == item.size()) continue;
    field.width = to_integer<int>(std::string_view(item).substr(percent + (item[percent + 1] == '+' ? 2 : 1)));
    const int width = field.width.value_or(0);
    if (width == 0 || width > int{kWidestColumn} || width < -int{kWidestColumn}) {
      return fail(Error{.message = fmt::format("Invalid field requested: \"{}\"", item),
                        .cause = fmt::format("a width is a number from 1 to {}", kWidestColumn)});
    }
  }
  return fields;
}

Error invalid_field(std::string_view name) {
  return {.message = fmt::format("Invalid field requested: \"{}\"", name), .cure = "--helpformat lists them"};
}

std::string ReportLayout::header() const {
  if (!style_.with_header) return {};
  TextBuffer output;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    append_text(output, i, style_.delimiter ? columns_[i].header : columns_[i].header.substr(0, width_of(i)));
  }
  output.add('\n');
  if (!style_.delimiter) {
    for (std::size_t i = 0; i < columns_.size(); ++i) append_text(output, i, std::string(width_of(i), '-'));
    output.add('\n');
  }
  return std::string(output.text());
}

std::size_t ReportLayout::width_of(std::size_t column) const {
  return style_.delimiter ? 0 : std::abs(columns_[column].width);
}

// Text that is too wide ends in a plus sign. A date loses its end, so that Start%10 is the day.
void ReportLayout::append_cell(TextBuffer& output, std::size_t column, const Cell& cell, const View& view) const {
  Cell::Room room;
  const std::string_view text = cell.text(view, room);
  const std::size_t width = width_of(column);
  if (width == 0 || text.size() <= width || cell.is_quantity()) return append_text(output, column, text);
  if (cell.is_date()) return append_text(output, column, cut_to(text, width));
  append_text(output, column, std::string(cut_to(text, width - 1)) + '+');
}

void ReportLayout::append_text(TextBuffer& output, std::size_t column, std::string_view text) const {
  output.add_padded(text, width_of(column), columns_[column].width > 0);
  if (!style_.delimiter) {
    output.add(' ');
  } else if (style_.ends_with_delimiter || column + 1 != columns_.size()) {
    output.add(*style_.delimiter);
  }
}

}  // namespace spur
