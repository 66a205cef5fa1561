// The machine's live processes at one moment, for finding a run's where there is no cgroup to hold them.
#pragma once

#include <sys/types.h>

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace spur {

// Without a cgroup, a run's processes have this variable: the run's tag, a slash, and their step.
constexpr std::string_view kTagVariable = "SPUR_PROCESS_TAG";

class ProcessTable {
 public:
  static ProcessTable read();

  std::vector<pid_t> children_of(pid_t parent) const;
  // The roots too.
  std::vector<pid_t> with_descendants(std::vector<pid_t> roots) const;
  // The user's processes that were started with one of a run's tags, and their descendants.
  std::vector<pid_t> tagged(uid_t uid, std::string_view run_tag) const;

 private:
  std::multimap<pid_t, pid_t> children_;
};

// The value of kTagVariable that the process was started with, or else nothing. It waits out an exec.
std::string tag_of(pid_t pid);

}  // namespace spur
