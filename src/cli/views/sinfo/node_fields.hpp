// The fields of sinfo's --format and --Format.
#pragma once

#include "cli/views/facts/node_group.hpp"
#include "cli/views/table/table.hpp"

namespace spur::cli {

Fields<NodeGroup> node_fields();

}  // namespace spur::cli
