// The fields of sinfo's --format and --Format.
#pragma once

#include "views/rows/node_group.hpp"
#include "views/table/table.hpp"

namespace spur {

Fields<NodeGroup> node_fields();

}  // namespace spur
