// --dependency: "afterok:1:2_3,singleton", "after:4+10?afterany:5".
#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"
#include "proto/job.pb.h"

namespace spur {

// The empty text, and "0", are the empty list.
Result<pb::Dependencies> parse_dependencies(std::string_view text);

// "afterok:1(unfulfilled),afterok:2(failed)"; empty for the empty list.
std::string format_dependencies(const pb::Dependencies& dependencies);

}  // namespace spur
