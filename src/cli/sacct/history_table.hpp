// The table of sacct and sstat: a row for each job and then one for each of its steps.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "views/fields/history_fields.hpp"
#include "views/rows/job_choice.hpp"
#include "views/table/report.hpp"
#include "views/table/sorted_rows.hpp"

namespace spur::cli {

class HistoryTable {
 public:
  // `format` is as in "JobID,JobName%30,State%-12". A name may be abbreviated.
  static Result<HistoryTable> create(const HistoryFields& fields, std::string_view format, ReportStyle style);

  void add(const JobRow& row, const StepChoice& choice);
  void add(const StepRow& row);
  // In order of job, under the header.
  // This returns the last part, and prints the earlier ones.
  Result<std::string> text();

 private:
  explicit HistoryTable(Report<HistoryField> report) : report_(std::move(report)) {}

  void keep(const JobRow& row, std::string_view lines);

  Report<HistoryField> report_;
  SortedRows rows_;
};

}  // namespace spur::cli
