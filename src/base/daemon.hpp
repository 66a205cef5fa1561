// What spurctld and spurd share as Unix daemons: going to the background, a log file, and a place for their state.
#pragma once

#include <string>

#include "base/fd.hpp"
#include "base/result.hpp"
#include "base/state_folder.hpp"

namespace spur {

// Whoever started the daemon learns whether it came up: in the background, the command returns only after ready(), or
// else prints what was given to fail() and exits with status 1.
class Daemon {
 public:
  // To be called before any thread or event loop exists. Raises the soft limit on descriptors, and makes SIGPIPE
  // harmless. With `background` it returns only in a child, which has a session of its own and keeps the caller's
  // standard error until log_to_file().
  static Result<Daemon> start(bool background);

  // A daemon in the background lets go of its working directory here, so paths that it keeps must be absolute.
  void ready();
  // Gives the error to the starter and to the log, and returns the exit status.
  int fail(const Error& error);

 private:
  UniqueFd starter_;
  UniqueFd starters_errors_;  // Standard error as it was before any log_to_file().
};

// Appends standard error, and so the log, to a file that only its owner may read.
Status log_to_file(const std::string& path);

}  // namespace spur
