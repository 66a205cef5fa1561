// The end of a job's error output, for an account of how it ended.
#pragma once

#include <string>

#include "client/controller_client.hpp"

namespace spur::cli {

// Of the last attempt that started, as it was written, and 16 KiB at most. It takes 5 seconds at most if no node
// answers. kDenied for all but the job's user and root, and kNotFound or kBusy if there is no such file.
Result<std::string> error_output_tail(ControllerClient& client, const pb::JobRecord& job, std::size_t lines);

}  // namespace spur::cli
