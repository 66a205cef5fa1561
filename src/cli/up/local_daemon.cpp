#include "cli/up/local_daemon.hpp"

#include <sys/file.h>

#include <csignal>

#include "base/file.hpp"
#include "base/host.hpp"
#include "base/process_stat.hpp"
#include "base/state_folder.hpp"
#include "base/text.hpp"

namespace spur::cli {
namespace {

constexpr std::size_t kSmallFile = 4096;
constexpr Seconds kStopTime{20};

// "PID START-TIME BOOT-ID"
Result<std::string> identify(pid_t pid) {
  const std::optional<ProcessStat> stat = stat_of(pid);
  if (!stat) return fail("cannot read /proc/{}/stat", pid);
  const std::string boot = SPUR_TRY(read_file("/proc/sys/kernel/random/boot_id", kSmallFile));
  return fmt::format("{} {} {}", pid, stat->start_ticks, boot);
}

}  // namespace

// The host's name is in the files' names because several machines may share a home folder.
LocalDaemon::LocalDaemon(const std::filesystem::path& state_root, std::string program)
    : program_(std::move(program)), stem_(state_root / fmt::format("{}-{}", program_, short_host_name())) {}

Result<Process> LocalDaemon::start(std::vector<std::string> options) const {
  const UniqueFd output = SPUR_TRY(open_file(log(), O_WRONLY | O_CREAT | O_APPEND, 0600));
  options.insert(options.begin(), {install_prefix() / "bin" / program_, "-D"});
  Process process = SPUR_TRY(Process::start({.command = std::move(options), .output = output.get()}));
  const Status recorded =
      identify(process.pid()).and_then([&](const std::string& line) { return write_file(record(), line, 0600); });
  if (recorded) return process;
  process.signal(SIGTERM);
  return fail(recorded.error());
}

std::optional<Process> LocalDaemon::find() const {
  const std::string recorded = read_file(record(), kSmallFile).value_or("");
  const std::optional<pid_t> pid = to_integer<pid_t>(split(recorded, ' ').front());
  if (!pid) return std::nullopt;
  // The handle first: if the process still fits the record afterwards, the handle is on the right one.
  Result<Process> process = Process::find(*pid);
  if (!process || identify(*pid) != recorded || process->ends_within({})) return std::nullopt;
  return std::move(*process);
}

Result<bool> LocalDaemon::stop() const {
  const std::optional<Process> process = find();
  if (process) {
    process->signal(SIGTERM);
    if (!process->ends_within(kStopTime)) {
      return fail(Error{.message = fmt::format("{} (pid {}) has not stopped", program_, process->pid()),
                        .cure = fmt::format("see {}", log())});
    }
  }
  ::unlink(record().c_str());
  return process.has_value();
}

std::string LocalDaemon::last_log_line() const {
  const Result<UniqueFd> file = open_file(log(), O_RDONLY);
  if (!file) return {};
  ::lseek(file->get(), -static_cast<off_t>(kSmallFile), SEEK_END);  // In a shorter file it stays at the start.
  const std::string tail = read_all(file->get(), 2 * kSmallFile).value_or("");
  return std::string(split(trim(tail), '\n').back());
}

Result<UniqueFd> lock_state_root(const std::filesystem::path& state_root) {
  // Open to others, because root's daemons keep folders here for SlurmUser and for jobs.
  SPUR_CHECK(make_folder(state_root, 0755));
  UniqueFd lock = SPUR_TRY(open_file(state_root / "up.lock", O_RDWR | O_CREAT, 0600));
  if (::flock(lock.get(), LOCK_EX) != 0) return fail_errno(fmt::format("cannot lock {}", state_root.string()));
  return lock;
}

}  // namespace spur::cli
