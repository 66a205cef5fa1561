// The receiving end of sbcast, which runs as the user in place of a task's program.
#pragma once

#include <string>

#include "proto/stream.pb.h"

namespace spur::supervisor {

// Copies standard input to `path`, which appears whole or not at all. Complains on standard error, and returns the exit
// status.
int receive_file(const pb::Delivery& delivery, const std::string& path, std::string_view node);

}  // namespace spur::supervisor
