// The file of `sacctmgr dump` and `sacctmgr load`, in Slurm's format.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "accounts/assoc_table.hpp"
#include "base/result.hpp"

namespace spur::cli {

// The QOS come first, as Slurm has written them since 24.11.
std::string write_dump(const AssocTable& assoc_table, std::string_view cluster);

// An edit for each line. `cluster` stands in for the name that the file has. An error names its line.
Result<pb::ChangeAccounts> read_dump(std::string_view text, const std::optional<std::string>& cluster);

}  // namespace spur::cli
