// A cgroup of version 2. This is only its name: dropping it leaves the cgroup and its processes alone.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace spur {

class Cgroup {
 public:
  explicit Cgroup(std::string path) : path_(std::move(path)) {}

  // The one that this process is in, also on a host that mounts version 1 beside version 2.
  static Result<Cgroup> own();

  const std::string& path() const { return path_; }
  Cgroup child(std::string_view name) const;

  Status create() const;

  // As fork(), with the child born in this cgroup. Moving it in afterwards would stall on a lock that the whole machine
  // shares, for milliseconds. Only for a process with one thread, as the C library is not told.
  Result<pid_t> fork_into() const;

  // These three take in the cgroups beneath it.
  std::vector<pid_t> members() const;
  void kill() const;
  // False while it has a process. True if it does not exist.
  bool remove() const;

  Status set(const std::string& file, std::string_view value) const;
  // From a file of "key value" lines, such as memory.events.
  std::optional<std::uint64_t> counter(const std::string& file, std::string_view key) const;

 private:
  std::vector<Cgroup> children() const;

  std::string path_;
};

}  // namespace spur
