// Slurm's word for each limit that can keep a job waiting.
#pragma once

#include <string>

#include "proto/accounts.pb.h"

namespace spur {

std::string limit_reason(const pb::Limit& limit, bool of_qos);

}  // namespace spur
