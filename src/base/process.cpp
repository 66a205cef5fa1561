#include "base/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>

#include "base/oom_score.hpp"
#include "base/text.hpp"

namespace spur {
namespace {

std::vector<char*> null_terminated(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

struct SpawnSettings {
  SpawnSettings() {
    ::posix_spawn_file_actions_init(&files);
    ::posix_spawnattr_init(&attributes);
  }
  SpawnSettings(const SpawnSettings&) = delete;
  ~SpawnSettings() {
    ::posix_spawn_file_actions_destroy(&files);
    ::posix_spawnattr_destroy(&attributes);
  }

  posix_spawn_file_actions_t files{};
  posix_spawnattr_t attributes{};
};

Result<Process> spawn_with(const SpawnSettings& settings, const Process::Start& start, decltype(::posix_spawn) spawn) {
  const std::vector<char*> arguments = null_terminated(start.command);
  const std::vector<char*> variables = start.environment ? null_terminated(*start.environment) : std::vector<char*>{};
  pid_t pid = 0;
  errno = spawn(&pid, arguments.front(), &settings.files, &settings.attributes, arguments.data(),
                start.environment ? variables.data() : environ);
  if (errno != 0) return fail_errno(fmt::format("cannot start {}", start.command.front()));
  return Process::find(pid);
}

}  // namespace

std::string find_program(const std::string& name, std::string_view path) {
  if (name.find('/') != std::string::npos) return name;
  for (const std::string_view folder : split(path, ':')) {
    std::string candidate = fmt::format("{}/{}", folder.empty() ? "." : folder, name);
    struct stat file {};
    if (::stat(candidate.c_str(), &file) == 0 && S_ISREG(file.st_mode) && ::access(candidate.c_str(), X_OK) == 0) {
      return candidate;
    }
  }
  return name;
}

Result<Process> Process::start(const Start& start) {
  SpawnSettings settings;
  ::posix_spawn_file_actions_adddup2(&settings.files, start.output, STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&settings.files, start.output, STDERR_FILENO);
  ::posix_spawn_file_actions_addopen(&settings.files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_addclosefrom_np(&settings.files, STDERR_FILENO + 1);
  ::posix_spawn_file_actions_addchdir_np(&settings.files, "/");

  sigset_t signals;
  ::sigemptyset(&signals);
  ::posix_spawnattr_setsigmask(&settings.attributes, &signals);
  ::sigfillset(&signals);
  ::posix_spawnattr_setsigdefault(&settings.attributes, &signals);
  ::posix_spawnattr_setflags(&settings.attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  // A daemon's hooks and helpers must not inherit its protection.
  return spawn_with(settings, start, ::posix_spawn).map([](Process process) {
    set_oom_score(OomScore::kOrdinary, process.pid());
    return process;
  });
}

Result<Process> Process::start_in_foreground(const Start& start, const std::string& folder) {
  SpawnSettings settings;
  ::posix_spawn_file_actions_adddup2(&settings.files, start.output, STDOUT_FILENO);
  if (!folder.empty()) ::posix_spawn_file_actions_addchdir_np(&settings.files, folder.c_str());
  return spawn_with(settings, start, ::posix_spawnp);
}

// By number, since the C library's wrappers are recent and at first were not declared for C++.
Result<Process> Process::find(pid_t pid) {
  Process process;
  process.pid_ = pid;
  process.handle_.reset(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0)));
  if (!process.handle_) return fail_errno(fmt::format("process {}", pid));
  return process;
}

void Process::signal(int number) const { ::syscall(SYS_pidfd_send_signal, handle_.get(), number, nullptr, 0); }

bool Process::ends_within(Duration patience) const {
  pollfd ended{.fd = handle_.get(), .events = POLLIN};
  return TEMP_FAILURE_RETRY(::poll(&ended, 1, static_cast<int>(patience.count()))) == 1;
}

int Process::reap() const {
  int status = 0;
  TEMP_FAILURE_RETRY(::waitpid(pid_, &status, 0));
  return status;
}

}  // namespace spur
