#include "base/daemon.hpp"

#include <sys/resource.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>

#include "base/file.hpp"
#include "base/log.hpp"

namespace spur {
namespace {

constexpr std::string_view kReadyWord = "\n";
constexpr std::size_t kMaxReportBytes = 1U << 16U;

void raise_descriptor_limit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

void survive_broken_pipes() {
  // A handler, unlike SIG_IGN, is not inherited by the programs that the daemon starts.
  struct sigaction action {};
  action.sa_handler = [](int) {};
  action.sa_flags = SA_RESTART;
  ::sigaction(SIGPIPE, &action, nullptr);
}

[[noreturn]] void exit_with_report(const UniqueFd& from_child) {
  const std::string report = read_all(from_child.get(), kMaxReportBytes).value_or("");
  if (report == kReadyWord) ::_exit(0);
  const std::string line = fmt::format("{}: error: {}\n", program_invocation_short_name,
                                       report.empty() ? "the daemon died while it was starting" : report);
  std::fputs(line.c_str(), stderr);
  ::_exit(1);
}

}  // namespace

Result<Daemon> Daemon::start(bool background) {
  raise_descriptor_limit();
  survive_broken_pipes();
  Daemon daemon;
  if (!background) return daemon;

  const UniqueFd nothing = SPUR_TRY(open_file("/dev/null", O_RDWR));
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return fail_errno("pipe");
  const UniqueFd from_child(ends[0]);
  daemon.starter_.reset(ends[1]);
  const pid_t child = ::fork();
  if (child < 0) return fail_errno("fork");
  if (child > 0) {
    daemon.starter_.reset();
    exit_with_report(from_child);
  }
  ::setsid();
  ::dup2(nothing.get(), STDIN_FILENO);
  ::dup2(nothing.get(), STDOUT_FILENO);
  return daemon;
}

void Daemon::ready() {
  if (!starter_) return;
  if (::chdir("/") != 0) log::warning("cannot leave the working directory");
  write_all(starter_.get(), kReadyWord);
  starter_.reset();
}

int Daemon::fail(const Error& error) {
  log::error("{}", describe(error));
  if (starter_) write_all(starter_.get(), describe(error));
  starter_.reset();
  return 1;
}

Status log_to_file(const std::string& path) {
  const UniqueFd file = SPUR_TRY(open_file(path, O_WRONLY | O_CREAT | O_APPEND | O_NOCTTY, 0600));
  if (::dup2(file.get(), STDERR_FILENO) < 0) return fail_errno(path);
  return {};
}

}  // namespace spur
