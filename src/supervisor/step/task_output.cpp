#include "supervisor/step/task_output.hpp"

#include <fcntl.h>

#include <array>
#include <cerrno>

namespace spur::supervisor {
namespace {

constexpr ssize_t kUsualPipeBytes = 64 << 10;
constexpr int kBusyPipeBytes = 256 << 10;
constexpr int kTerminalBufferBytes = 128 << 10;  // More than the kernel keeps for one.

}  // namespace

void TaskOutput::add(std::uint32_t rank, bool is_error, UniqueFd fd) {
  sources_.try_emplace({rank, is_error}, loop_, std::move(fd));
  await({rank, is_error});
}

void TaskOutput::await(Key key) {
  const auto source = sources_.find(key);
  if (source == sources_.end()) return;
  source->second.watch.when_readable([this, key] {
    stalled_.push_back(key);
    resume();
  });
}

void TaskOutput::resume() {
  while (!stalled_.empty() && stream_clients_.srun_has_room()) {
    const Key key = stalled_.front();
    stalled_.pop_front();
    forward(key);
    await(key);
  }
}

std::size_t TaskOutput::forward(Key key) {
  const auto source = sources_.find(key);
  if (source == sources_.end()) return 0;
  std::array<char, kBusyPipeBytes> buffer;
  const ssize_t count = TEMP_FAILURE_RETRY(::read(source->second.fd.get(), buffer.data(), buffer.size()));
  if (count <= 0) {
    // A terminal that nobody has open any more gives EIO.
    if (count == 0 || errno != EAGAIN) sources_.erase(source);
    return 0;
  }
  // A task that fills its pipe gets a larger one, if the kernel allows that, so that each process on the way to srun
  // wakes less often.
  if (count == kUsualPipeBytes) ::fcntl(source->second.fd.get(), F_SETPIPE_SZ, kBusyPipeBytes);
  stream_clients_.tell_output(key.first, key.second, {buffer.data(), static_cast<std::size_t>(count)});
  return count;
}

void TaskOutput::drain(Key key) {
  std::size_t sent = forward(key);
  if (sent == 0) return;
  // A child of the task may go on writing for ever.
  const std::size_t capacity = std::max(::fcntl(sources_.at(key).fd.get(), F_GETPIPE_SZ), kTerminalBufferBytes);
  for (std::size_t last = sent; last > 0 && sent < capacity; sent += last) last = forward(key);
}

void TaskOutput::drain(std::uint32_t rank) {
  drain({rank, false});
  drain({rank, true});
}

void TaskOutput::drain_and_close() {
  while (!sources_.empty()) {
    const Key key = sources_.begin()->first;
    drain(key);
    sources_.erase(key);
  }
}

}  // namespace spur::supervisor
