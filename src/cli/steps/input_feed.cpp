#include "cli/steps/input_feed.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace spur::cli {
namespace {

constexpr std::size_t kInputChunkBytes = 64U << 10U;
// Nothing tells a running process that it has been brought to the foreground.
constexpr Duration kLookAtTerminalAgain{250};

}  // namespace

InputFeed::InputFeed(Loop& loop, int fd, std::vector<NodeStream*> nodes)
    : fd_(fd), nodes_(std::move(nodes)), watch_(loop, fd), timer_(loop) {}

std::size_t InputFeed::room() const {
  std::optional<std::size_t> least;
  for (const NodeStream* node : nodes_) {
    if (!node->closed()) least = std::min(least.value_or(kInputChunkBytes), node->room());
  }
  return least.value_or(0);
}

void InputFeed::resume() {
  if (!stalled_ || room() == 0) return;
  stalled_ = false;
  watch_.when_readable([this] { read(); });
}

void InputFeed::read() {
  // What is typed while this command is in the background is meant for the shell.
  if (const pid_t foreground = ::tcgetpgrp(fd_); foreground > 0 && foreground != ::getpgrp()) {
    return timer_.after(kLookAtTerminalAgain, [this] { watch_.when_readable([this] { read(); }); });
  }
  stalled_ = true;
  pb::ToSupervisor message;
  std::string& data = *message.mutable_input();
  data.resize(room());
  if (data.empty()) return;
  const ssize_t count = ::read(fd_, data.data(), data.size());
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return resume();
  data.resize(std::max<ssize_t>(count, 0));
  for (NodeStream* node : nodes_) node->send(message);
  stalled_ = !data.empty();
  resume();
}

}  // namespace spur::cli
