// Where `--remote` sends a job, and how a script reaches a shell there with nothing in it interpreted on the way.
#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"

namespace spur::cli {

struct RemotePlace {
  std::string for_ssh() const;
  std::string for_rsync() const;  // Its far folder is the one that the far rsync is started in.

  std::string user;  // Empty for ssh's own choice.
  std::string host;
  std::string folder;  // Relative to the far home, unless it is absolute.
};

// [USER@]HOST[:DIR], where an IPv6 address has brackets. `name` is that of the folder here.
Result<RemotePlace> read_remote_place(std::string_view text, std::string_view name);

// A command line that has sh run the script, and means the same to sh, bash, zsh, csh and fish, since the far user's
// shell may be any. Words that are put after it are the script's arguments.
std::string far_command(std::string_view script);

// What far_command() has sh do, with the encoded script as its $0.
constexpr std::string_view kFarBootstrap = R"sh(eval "$(printf %b "$0")")sh";

}  // namespace spur::cli
