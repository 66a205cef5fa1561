#include "cli/sacct/history_table.hpp"

#include "base/text.hpp"
#include "cli/listing.hpp"

namespace spur::cli {

Result<HistoryTable> HistoryTable::create(const HistoryFields& fields, std::string_view format, ReportStyle style) {
  std::vector<FieldChoice> choices;
  for (const FieldChoice& choice : SPUR_TRY(parse_report_format(format))) {
    if (equal_ignoring_case(choice.name, "ALL")) {
      for (const HistoryField& field : fields) choices.push_back({std::string(field.name), choice.width});
    } else {
      choices.push_back(choice);
    }
  }
  return HistoryTable({SPUR_TRY(choose_fields(fields, choices, invalid_field)), std::move(style)});
}

void HistoryTable::add(const JobRow& row, const StepChoice& choice) {
  std::string lines;
  if (choice.admits(row.job, std::nullopt)) report_.append_row(lines, row, row.view);
  for (const pb::StepRecord& step : row.info.steps()) {
    if (choice.admits(row.job, step.id())) report_.append_row(lines, StepRow(row, step), row.view);
  }
  keep(row, lines);
}

void HistoryTable::add(const StepRow& row) {
  std::string line;
  report_.append_row(line, row, row.view);
  keep(row, line);
}

void HistoryTable::keep(const JobRow& row, std::string_view lines) {
  TextBuffer key;
  Cell(row.id_rank()).append_key(key, false);
  rows_.add(key.text(), lines);
}

Result<std::string> HistoryTable::text() {
  std::string output = report_.header();
  SPUR_CHECK(rows_.append_to(output, print_part));
  return output;
}

}  // namespace spur::cli
