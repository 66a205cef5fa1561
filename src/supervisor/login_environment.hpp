// The environment that a user has after logging in on this node, for --export=NONE and --get-user-env.
#pragma once

#include <string_view>

#include "base/host.hpp"
#include "supervisor/process_spec.hpp"
#include "syntax/job_variables.hpp"

namespace spur::supervisor {

// The user's login shell, printing its environment to `output`.
ProcessSpec login_shell(const Account& user, int output);

// From all that it printed. A shell that does not get so far, such as nologin, leaves what login(1) would have set.
Environment read_login_environment(const Account& user, std::string_view printed);

}  // namespace spur::supervisor
