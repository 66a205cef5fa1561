#include "supervisor/login_environment.hpp"

#include <fmt/core.h>
#include <unistd.h>

namespace spur::supervisor {
namespace {

// Profiles may print anything before it.
constexpr std::string_view kLoginMarker = "SPUR-LOGIN-ENVIRONMENT-FOLLOWS";

std::string shell_of(const Account& user) { return user.shell.empty() ? "/bin/sh" : user.shell; }

Environment before_login(const Account& user) {
  Environment environment;
  environment.set("HOME", user.home.empty() ? "/" : user.home);
  environment.set("USER", user.name);
  environment.set("LOGNAME", user.name);
  environment.set("SHELL", shell_of(user));
  environment.set("PATH", "/usr/local/bin:/usr/bin:/bin");
  return environment;
}

}  // namespace

ProcessSpec login_shell(const Account& user, int output) {
  const std::string shell = shell_of(user);
  // A dash before its name is the one way to ask for a login that every shell knows.
  return {.program = shell,
          .arguments = {"-" + shell.substr(shell.rfind('/') + 1), "-c",
                        fmt::format("/bin/echo {}; exec /usr/bin/env -0", kLoginMarker)},
          .environment = before_login(user).entries(),
          .work_dir = user.home,
          .descriptors = {{STDOUT_FILENO, output}}};
}

Environment read_login_environment(const Account& user, std::string_view printed) {
  const std::size_t marker = printed.find(fmt::format("{}\n", kLoginMarker));
  if (marker == std::string_view::npos) return before_login(user);
  Environment environment(printed.substr(marker + kLoginMarker.size() + 1));
  // These describe that one shell.
  for (const char* name : {"_", "SHLVL", "PWD", "OLDPWD"}) environment.unset(name);
  return environment;
}

}  // namespace spur::supervisor
