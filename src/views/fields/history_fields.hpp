// The fields of sacct's and sstat's --format.
#pragma once

#include <string_view>
#include <vector>

#include "views/rows/job_row.hpp"
#include "views/table/cell.hpp"
#include "views/table/layout.hpp"

namespace spur {

struct HistoryField {
  std::string_view name;
  int width = 0;          // Negative for a column that is justified to the left.
  std::string_view help;  // Empty for a field that describes something that Spur does not record.
  // A row of a kind for which the field has no function is blank.
  Cell (*of_job)(const JobRow&) = nullptr;
  Cell (*of_step)(const StepRow&) = nullptr;
};

// In the alphabet's order, which also decides what an abbreviation means.
using HistoryFields = std::vector<HistoryField>;

HistoryFields history_fields();
HistoryFields sample_fields();

std::vector<FieldName> names_of(const HistoryFields& fields);

}  // namespace spur
