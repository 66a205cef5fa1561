#include "cli/sacct/history_table.hpp"

#include "base/text.hpp"

namespace spur::cli {
namespace {

Result<HistoryFields> fields_called(const HistoryFields& fields, std::string_view name) {
  if (equal_ignoring_case(name, "ALL")) return fields;
  // In the alphabet's order, a whole name comes before those that it abbreviates.
  for (const HistoryField& field : fields) {
    if (!name.empty() && equal_ignoring_case(field.name.substr(0, name.size()), name)) return HistoryFields{field};
  }
  return fail(
      Error{.message = fmt::format("Invalid field requested: \"{}\"", name), .cure = "--helpformat lists them"});
}

}  // namespace

Result<HistoryTable> HistoryTable::create(const HistoryFields& fields, std::string_view format, ReportStyle style) {
  HistoryFields chosen;
  std::vector<ReportColumn> columns;
  for (const FieldChoice& choice : SPUR_TRY(parse_report_format(format))) {
    for (const HistoryField& field : SPUR_TRY(fields_called(fields, choice.name))) {
      chosen.push_back(field);
      columns.push_back({std::string(field.name), choice.width.value_or(field.width)});
    }
  }
  return HistoryTable(std::move(chosen), Report(std::move(columns), std::move(style)));
}

void HistoryTable::add(const JobRow& row, const StepChoice& choice) {
  std::string lines;
  if (choice.admits(row.job, std::nullopt)) {
    report_.append_row(lines, row.view, [&](std::size_t column) {
      return fields_[column].of_job != nullptr ? fields_[column].of_job(row) : Cell("");
    });
  }
  for (const pb::StepRecord& step : row.info.steps()) {
    if (choice.admits(row.job, step.id())) append_step(lines, {row, step});
  }
  keep(row, lines);
}

void HistoryTable::add(const StepRow& row) {
  std::string line;
  append_step(line, row);
  keep(row, line);
}

void HistoryTable::append_step(std::string& lines, const StepRow& row) const {
  report_.append_row(lines, row.view, [&](std::size_t column) {
    return fields_[column].of_step != nullptr ? fields_[column].of_step(row) : Cell("");
  });
}

void HistoryTable::keep(const JobRow& row, std::string_view lines) {
  std::string key;
  Cell(row.id_rank()).append_key(key, false);
  rows_.add(key, lines);
}

std::string HistoryTable::text() {
  std::string output = report_.header();
  rows_.append_to(output);
  return output;
}

}  // namespace spur::cli
