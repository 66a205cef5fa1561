// The keys of `scontrol update JobId=...`. Only their syntax is checked here; the controller decides what may change.
#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"
#include "proto/client.pb.h"

namespace spur::cli {

// "TimeLimit+" with "30" is the same as "TimeLimit" with "+30".
Status set_job_key(pb::JobUpdate& update, std::string_view key, std::string_view value);

// Those that work, for --help.
std::string describe_job_keys();

}  // namespace spur::cli
