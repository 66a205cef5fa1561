// A daemon that `spur up` started. A file in the state root names it by its pid, its start time and the boot's id,
// which together fit no other process, so `spur down` can stop nothing else.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/process.hpp"

namespace spur::cli {

class LocalDaemon {
 public:
  LocalDaemon(const std::filesystem::path& state_root, std::string program);

  // The program of this tree, with its output appended to log().
  Result<Process> start(std::vector<std::string> options) const;
  // False if it was not running.
  Result<bool> stop() const;

  const std::string& program() const { return program_; }
  std::string log() const { return stem_ + ".log"; }
  std::string last_log_line() const;

 private:
  std::optional<Process> find() const;
  std::string record() const { return stem_ + ".pid"; }

  std::string program_;
  std::string stem_;
};

// Makes the folder if it is missing, and keeps any other `spur up` or `spur down` waiting until the result is dropped.
Result<UniqueFd> lock_state_root(const std::filesystem::path& state_root);

}  // namespace spur::cli
