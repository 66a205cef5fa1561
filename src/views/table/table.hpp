// The sorted table of squeue, sinfo and sprio. A Row has a member `view`.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "views/table/field.hpp"
#include "views/table/sorted_rows.hpp"

namespace spur {

struct Format {
  enum class Kind { kLetters, kNames };

  Kind kind = Kind::kLetters;
  std::string text;
};

template <class Row>
class Table {
 public:
  static Result<Table> create(Fields<Row> fields, const Format& format, std::string_view sort) {
    const std::vector<FieldName> names = names_of(fields);
    const auto parse = format.kind == Format::Kind::kNames ? parse_name_format : parse_letter_format;
    Table table;
    table.fields_ = fields;
    table.layout_ = SPUR_TRY(parse(format.text, names));
    table.order_ = SPUR_TRY(parse_sort(sort, names));
    return table;
  }

  const Layout& layout() const { return layout_; }

  // Whether a field with the trait is shown or sorted by.
  bool uses(Trait trait) const {
    const auto has_trait = [&](const auto& use) { return fields_[use.field].trait == trait; };
    return std::any_of(layout_.columns.begin(), layout_.columns.end(), has_trait) ||
           std::any_of(order_.begin(), order_.end(), has_trait);
  }

  // Call it for every row before the first is added.
  void make_room_for(const Row& row) {
    for (Column& column : layout_.columns) {
      if (column.grows) column.width = std::max(column.width, fields_[column.field].value(row).text(row.view).size());
    }
  }

  void add(const Row& row) {
    key_.clear();
    for (const SortKey& key : order_) fields_[key.field].value(row).append_key(key_, key.descending);
    begin_line();
    for (const Column& column : layout_.columns) {
      const Field<Row>& field = fields_[column.field];
      const Cell cell = field.value(row);
      append_column(column, cell.text(row.view, room_), field.trait != Trait::kWholeQuantity || !cell.is_quantity());
    }
    rows_.add(key_.text(), end_line());
  }

  // This returns the table's last part, and prints the earlier ones.
  Result<std::string> text(bool with_header, const PrintPart& print) {
    std::string output;
    if (with_header) {
      begin_line();
      for (const Column& column : layout_.columns) {
        const Field<Row>& field = fields_[column.field];
        append_column(column, field.column.header, field.trait != Trait::kWholeHeader);
      }
      output = end_line();
    }
    SPUR_CHECK(rows_.append_to(output, print));
    return output;
  }

 private:
  void begin_line() {
    line_.clear();
    line_.add(layout_.prefix);
  }

  std::string_view end_line() {
    line_.add('\n');
    return line_.text();
  }

  void append_column(const Column& column, std::string_view value, bool cut) {
    const bool is_too_wide = cut && column.width != 0 && value.size() > column.width;
    line_.add_padded(is_too_wide ? cut_to(value, column.width) : value, column.width, column.right);
    for (const char letter : column.suffix) line_.add(letter);  // There is nearly always just one.
  }

  Fields<Row> fields_;
  Layout layout_;
  std::vector<SortKey> order_;
  SortedRows rows_;
  // These three are kept between rows for their memory.
  TextBuffer key_;
  TextBuffer line_;
  Cell::Room room_;
};

}  // namespace spur
