#include "node/process_table.hpp"

#include <fmt/core.h>

#include <chrono>
#include <set>
#include <thread>

#include "base/process_stat.hpp"
#include "base/text.hpp"
#include "node/kernel_files.hpp"

namespace spur {
namespace {

using Clock = std::chrono::steady_clock;

// An exec takes well under a millisecond, unless the machine is overloaded or the program's file system hangs.
constexpr std::chrono::seconds kPatienceWithExec{1};

// An exec empties /proc/PID/environ for a moment, and cuts short a reading that has begun. So a process is without a
// tag only if all of its environment has been seen.
std::string await_tag(pid_t pid, Clock::time_point deadline) {
  const std::string label = fmt::format("{}=", kTagVariable);
  for (;; std::this_thread::sleep_for(std::chrono::microseconds{100})) {
    const std::string environment = read_kernel_file(fmt::format("/proc/{}/environ", pid));
    std::vector<std::string_view> entries = split(environment, '\0');
    entries.pop_back();  // What follows the last terminator: nothing, or a piece of an entry.
    for (const std::string_view entry : entries) {
      if (entry.starts_with(label)) return std::string(entry.substr(label.size()));
    }
    const std::optional<ProcessStat> stat = stat_of(pid);
    const bool more_to_see = stat && (stat->loading || environment.size() < stat->environment_bytes);
    if (!more_to_see || Clock::now() >= deadline) return {};
  }
}

}  // namespace

ProcessTable ProcessTable::read() {
  ProcessTable table;
  for (const FolderEntry& entry : list_folder("/proc")) {
    const std::optional<pid_t> pid = to_integer<pid_t>(entry.name);
    const std::optional<ProcessStat> stat = pid ? stat_of(*pid) : std::nullopt;
    if (stat && !stat->ended) table.children_.emplace(stat->parent, *pid);
  }
  return table;
}

std::vector<pid_t> ProcessTable::children_of(pid_t parent) const {
  std::vector<pid_t> pids;
  for (auto [child, end] = children_.equal_range(parent); child != end; ++child) pids.push_back(child->second);
  return pids;
}

std::vector<pid_t> ProcessTable::with_descendants(std::vector<pid_t> roots) const {
  std::set<pid_t> seen(roots.begin(), roots.end());
  for (std::size_t next = 0; next < roots.size(); ++next) {
    for (const pid_t child : children_of(roots[next])) {
      if (seen.insert(child).second) roots.push_back(child);
    }
  }
  return roots;
}

std::vector<pid_t> ProcessTable::tagged(uid_t uid, std::string_view run_tag) const {
  const std::string prefix = fmt::format("{}/", run_tag);
  const Clock::time_point deadline = Clock::now() + kPatienceWithExec;
  std::vector<pid_t> roots;
  for (const auto& [parent, pid] : children_) {
    const std::string status = read_kernel_file(fmt::format("/proc/{}/status", pid));
    const bool users = find_field(status, "Uid:").value_or("").starts_with(fmt::format("{}\t", uid));
    if (users && await_tag(pid, deadline).starts_with(prefix)) roots.push_back(pid);
  }
  return with_descendants(std::move(roots));
}

std::string tag_of(pid_t pid) { return await_tag(pid, Clock::now() + kPatienceWithExec); }

}  // namespace spur
