// The text of a crontab, read into the jobs that it asks for.
#pragma once

#include <string_view>

#include "base/host.hpp"
#include "cli/command.hpp"
#include "proto/admin.pb.h"

namespace spur::cli {

// The request that makes it that user's table. An error names its line.
Result<pb::SetCrontab> read_cron_table(std::string_view text, const Account& user, const Invocation& invocation);

}  // namespace spur::cli
