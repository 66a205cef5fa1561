// --distribution: "block", "cyclic:block", "plane=4", "arbitrary".
#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"
#include "proto/job.pb.h"

namespace spur {

// The first level, which deals ranks out to nodes. The levels for sockets and cores, and Pack or NoPack, are checked
// and dropped: a task's CPUs are always neighbours.
Result<pb::Distribution> parse_distribution(std::string_view text);

std::string format_distribution(const pb::Distribution& distribution);

}  // namespace spur
