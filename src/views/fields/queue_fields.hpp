// The fields of squeue's --format and --Format.
#pragma once

#include "views/rows/job_row.hpp"
#include "views/table/table.hpp"

namespace spur {

Fields<JobRow> queue_fields();
Fields<StepRow> step_fields();

// Jobs and steps show these alike.
Cell limit_cell(std::optional<Seconds> limit);
Cell array_job_cell(const JobRow& row);
Cell array_task_cell(const JobRow& row);

}  // namespace spur
