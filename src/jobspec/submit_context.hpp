// All that the reading of a job's options needs to know about the world. Nothing else in this folder looks at the
// environment, the clock, a file or the user database, so a daemon can read options on a user's behalf.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "base/result.hpp"
#include "base/time.hpp"
#include "syntax/job_variables.hpp"

namespace spur {

class SubmitContext {
 public:
  virtual ~SubmitContext() = default;

  virtual std::optional<std::string> variable(const std::string& name) const = 0;
  virtual Environment environment() const = 0;
  virtual Time now() const = 0;
  virtual std::string host() const = 0;
  // Relative paths start in this folder.
  virtual Result<std::filesystem::path> folder() const = 0;
  virtual Result<std::string> read_file(const std::string& path, std::size_t most_bytes) const = 0;
  virtual std::optional<uid_t> find_user(const std::string& name) const = 0;
  virtual std::optional<gid_t> find_group(const std::string& name) const = 0;
  virtual mode_t umask() const = 0;
  // `resource` is one of the RLIMIT_* values.
  virtual std::optional<std::uint64_t> soft_limit(int resource) const = 0;
};

}  // namespace spur
