// The order in which the kernel kills processes when a machine runs out of memory.
#pragma once

#include <sys/types.h>

#include <fcntl.h>
#include <string>

#include "base/file.hpp"

namespace spur {

// Values of /proc/PID/oom_score_adj. Children inherit them.
enum class OomScore { kDaemon = -1000, kOrdinary = 0, kFirstVictim = 1000 };

// Without `pid`, for this process. Only a privileged process may lower a score, and nothing is lost if it may not.
inline void set_oom_score(OomScore score, pid_t pid = 0) {
  const std::string path = "/proc/" + (pid == 0 ? "self" : std::to_string(pid)) + "/oom_score_adj";
  if (const Result<UniqueFd> file = open_file(path, O_WRONLY))
    static_cast<void>(write_all(file->get(), std::to_string(static_cast<int>(score))));
}

}  // namespace spur
