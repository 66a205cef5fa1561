#include "supervisor/process_usage.hpp"

#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>
#include <filesystem>

#include "base/process_stat.hpp"
#include "node/kernel_files.hpp"

namespace spur::supervisor {
namespace {

constexpr std::uint64_t kMicrosecondsPerSecond = 1'000'000;

std::string process_file(pid_t pid, std::string_view name) {
  return read_kernel_file(fmt::format("/proc/{}/{}", pid, name));
}

std::uint64_t sum_of(std::string_view lines, std::initializer_list<const char*> labels) {
  std::uint64_t sum = 0;
  for (const char* label : labels) sum += find_number(lines, label).value_or(0);
  return sum;
}

std::uint64_t sum_over(const std::vector<pid_t>& pids, std::string_view file,
                       std::initializer_list<const char*> labels) {
  std::uint64_t sum = 0;
  for (const pid_t pid : pids) sum += sum_of(process_file(pid, file), labels);
  return sum;
}

// Like Slurm, we count all that passes through read() and write(). False if the process is not ours to look at.
bool count_traffic(pid_t pid, Counters& counters) {
  const std::string io = process_file(pid, "io");
  counters.read_bytes = sum_of(io, {"rchar:"});
  counters.written_bytes = sum_of(io, {"wchar:"});
  return !io.empty();
}

std::uint64_t microseconds(const timeval& time) { return time.tv_sec * kMicrosecondsPerSecond + time.tv_usec; }

}  // namespace

std::vector<ProcessUsage> look_at(const std::vector<pid_t>& pids) {
  const std::uint64_t tick = kMicrosecondsPerSecond / ::sysconf(_SC_CLK_TCK);
  std::vector<ProcessUsage> found;
  for (const pid_t pid : pids) {
    const std::optional<ProcessStat> stat = stat_of(pid);
    if (!stat) continue;
    const std::string status = process_file(pid, "status");
    found.push_back({.pid = pid,
                     .parent = stat->parent,
                     .session = stat->session,
                     .counters = {.user_microseconds = stat->user_ticks * tick,
                                  .system_microseconds = stat->system_ticks * tick,
                                  .major_faults = stat->major_faults},
                     .peak_rss_kb = sum_of(status, {"VmHWM:"}),
                     .peak_virtual_kb = sum_of(status, {"VmPeak:"}),
                     .private_kb = sum_of(status, {"RssAnon:"}),
                     .mapped_kb = sum_of(status, {"RssFile:", "RssShmem:"}),
                     .virtual_kb = sum_of(status, {"VmSize:"})});
    count_traffic(pid, found.back().counters);
  }
  return found;
}

std::optional<ReapedChild> reap_a_child() {
  siginfo_t ended{};
  if (::waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid == 0) return std::nullopt;
  // Its session and its traffic can be read only before it is reaped, and the traffic only by root.
  ReapedChild child{.usage = {.pid = ended.si_pid, .session = ::getsid(ended.si_pid)}};
  Counters& counters = child.usage.counters;
  const bool counted = count_traffic(ended.si_pid, counters);
  rusage used{};
  ::wait4(ended.si_pid, &child.status, 0, &used);
  counters.user_microseconds = microseconds(used.ru_utime);
  counters.system_microseconds = microseconds(used.ru_stime);
  counters.major_faults = used.ru_majflt;
  child.usage.peak_rss_kb = used.ru_maxrss;
  if (counted) return child;
  constexpr std::uint64_t kBlockBytes = 512;
  counters.read_bytes = used.ru_inblock * kBlockBytes;
  counters.written_bytes = used.ru_oublock * kBlockBytes;
  return child;
}

bool has_children() {
  siginfo_t child{};
  return ::waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0;
}

// The first sum is cheap, but counts a shared page once for each process that has it; the second walks their page
// tables.
std::uint64_t memory_in_use_kb(const std::vector<pid_t>& pids, std::uint64_t exact_above_kb) {
  const std::uint64_t at_most = sum_over(pids, "status", {"RssAnon:", "RssShmem:"});
  return at_most <= exact_above_kb || pids.size() == 1 ? at_most
                                                       : sum_over(pids, "smaps_rollup", {"Pss_Anon:", "Pss_Shmem:"});
}

bool any_is_draining_a_pipe(const std::vector<pid_t>& pids) {
  const auto is_draining = [](pid_t pid) {
    if (!stat_of(pid).value_or(ProcessStat{}).busy) return false;
    const std::string folder = fmt::format("/proc/{}/fd", pid);
    const std::vector<FolderEntry> open = list_folder(folder);
    return std::any_of(open.begin(), open.end(), [&](const FolderEntry& entry) {
      // Following the link would wait for a file system that hangs.
      std::error_code gone;
      return std::filesystem::read_symlink(folder + "/" + entry.name, gone).native().starts_with("pipe:");
    });
  };
  // In a pipeline the work may move on to a process that has already been looked at.
  return std::any_of(pids.begin(), pids.end(), is_draining) || std::any_of(pids.begin(), pids.end(), is_draining);
}

}  // namespace spur::supervisor
