// The Key=value records of `scontrol show`, line by line.
#pragma once

#include <string>
#include <vector>

#include "views/rows/job_row.hpp"

namespace spur {

using Record = std::vector<std::string>;

Record job_record(const JobRow& row, bool details);
Record step_record(const StepRow& row);
Record node_record(const pb::NodeInfo& node, const std::vector<std::string>& partitions, const pb::NodeList& cluster,
                   const View& view, bool details);
Record partition_record(const pb::PartitionInfo& info, const pb::NodeList& cluster);

// Indented, with an empty line after it, or else on one line. Free of control characters.
std::string format_record(const Record& record, bool one_line);

}  // namespace spur
