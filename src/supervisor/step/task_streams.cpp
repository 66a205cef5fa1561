#include "supervisor/step/task_streams.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>

#include <array>

#include "base/file.hpp"

namespace spur::supervisor {
namespace {

constexpr gid_t kSameGroup = -1;

Result<UniqueFd> duplicate(const UniqueFd& fd) {
  UniqueFd copy(::fcntl(fd.get(), F_DUPFD_CLOEXEC, 0));
  if (!copy) return fail_errno("dup");
  return copy;
}

Result<TaskStreams> open_terminal(const pb::WindowSize& size, uid_t user, ProcessSpec& spec) {
  TaskStreams streams;
  streams.terminal = SPUR_TRY(open_file("/dev/ptmx", O_RDWR | O_NOCTTY | O_NONBLOCK));
  if (::unlockpt(streams.terminal.get()) != 0) return fail_errno("unlockpt");
  UniqueFd peer(::ioctl(streams.terminal.get(), TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC));
  if (!peer || ::fchown(peer.get(), user, kSameGroup) != 0) return fail_errno("opening a terminal");
  resize_terminal(streams.terminal, size);
  streams.input = SPUR_TRY(duplicate(streams.terminal));
  streams.output = SPUR_TRY(duplicate(streams.terminal));
  for (const int number : {0, 1, 2}) spec.descriptors.push_back({number, peer.get()});
  spec.controlling_terminal = true;
  streams.task_ends.push_back(std::move(peer));
  return streams;
}

// Returns the supervisor's end.
Result<UniqueFd> open_pipe(int number, uid_t user, ProcessSpec& spec, TaskStreams& streams) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return fail_errno("pipe");
  UniqueFd ours(ends[number == STDIN_FILENO ? 1 : 0]);
  UniqueFd theirs(ends[number == STDIN_FILENO ? 0 : 1]);
  if (::fcntl(ours.get(), F_SETFL, O_NONBLOCK) != 0 || ::fchown(ours.get(), user, kSameGroup) != 0) {
    return fail_errno("pipe");
  }
  spec.descriptors.push_back({number, theirs.get()});
  streams.task_ends.push_back(std::move(theirs));
  return ours;
}

Descriptor file_descriptor(const TaskPlan& plan, std::uint32_t task, int number, const std::string& pattern) {
  const pb::StepLaunch& launch = plan.launch();
  const std::string name = plan.file_name(pattern, task);
  if (number == STDIN_FILENO) return {number, UserFile{name, O_RDONLY}};
  if (number == STDERR_FILENO && launch.output().kind() == pb::Redirection::FILES &&
      name == plan.file_name(launch.output().pattern(), task)) {
    return {number, SameAs{STDOUT_FILENO}};
  }
  const bool keep = launch.append() || plan.files_to_empty().contains(name);
  return {number, UserFile{name, O_WRONLY | O_CREAT | O_APPEND | (keep ? 0 : O_TRUNC)}};
}

}  // namespace

Result<TaskStreams> open_task_streams(const TaskPlan& plan, std::uint32_t task, uid_t user, ProcessSpec& spec) {
  const pb::StepLaunch& launch = plan.launch();
  if (launch.has_terminal() && plan.rank(task) == 0) return open_terminal(launch.terminal(), user, spec);

  TaskStreams streams;
  const std::array redirections{&launch.input(), &launch.output(), &launch.error()};
  const std::array ours{&streams.input, &streams.output, &streams.error};
  for (const int number : {0, 1, 2}) {
    const pb::Redirection& redirection = *redirections[number];
    if (redirection.has_only_rank() && redirection.only_rank() != plan.rank(task)) continue;
    if (redirection.kind() == pb::Redirection::CLIENT) *ours[number] = SPUR_TRY(open_pipe(number, user, spec, streams));
    if (redirection.kind() == pb::Redirection::FILES) {
      spec.descriptors.push_back(file_descriptor(plan, task, number, redirection.pattern()));
    }
  }
  return streams;
}

void resize_terminal(const UniqueFd& terminal, const pb::WindowSize& size) {
  const winsize window{.ws_row = static_cast<unsigned short>(size.rows()),
                       .ws_col = static_cast<unsigned short>(size.columns())};
  if (terminal) ::ioctl(terminal.get(), TIOCSWINSZ, &window);
}

}  // namespace spur::supervisor
