#include "cli/steps/output_writer.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <set>
#include <thread>

#include "base/file.hpp"

namespace spur::cli {

struct OutputWriter::Queue : std::enable_shared_from_this<Queue> {
  struct Piece {
    int fd = -1;
    std::string bytes;
  };

  // On the writer's thread.
  void work() {
    std::set<int> broken;
    std::unique_lock lock(mutex);
    while (true) {
      changed.wait(lock, [this] { return loop == nullptr || !pieces.empty(); });
      if (loop == nullptr) return;
      const Piece piece = std::move(pieces.front());
      pieces.pop_front();
      lock.unlock();
      const Status written = broken.contains(piece.fd) ? Status() : write_all(piece.fd, piece.bytes);
      if (!written) broken.insert(piece.fd);
      lock.lock();
      if (loop != nullptr) loop->post([self = shared_from_this(), written] { self->complete(written); });
    }
  }

  void complete(const Status& written) {
    if (loop == nullptr) return;
    const Callback on_written = std::move(callbacks.front());
    callbacks.pop_front();
    if (!written) on_failure(written.error());
    if (on_written) on_written();
  }

  std::mutex mutex;
  std::condition_variable changed;
  Loop* loop = nullptr;  // Null once the writer is gone.
  std::deque<Piece> pieces;

  // Only for the loop's thread.
  std::function<void(const Error&)> on_failure;
  std::deque<Callback> callbacks;
  bool has_thread = false;
};

OutputWriter::OutputWriter(Loop& loop, std::function<void(const Error&)> on_failure)
    : queue_(std::make_shared<Queue>()) {
  queue_->loop = &loop;
  queue_->on_failure = std::move(on_failure);
}

OutputWriter::~OutputWriter() {
  const std::lock_guard lock(queue_->mutex);
  queue_->loop = nullptr;
  queue_->changed.notify_one();
}

void OutputWriter::write(int fd, std::string bytes, Callback on_written) {
  queue_->callbacks.push_back(std::move(on_written));
  {
    const std::lock_guard lock(queue_->mutex);
    queue_->pieces.push_back({fd, std::move(bytes)});
  }
  queue_->changed.notify_one();
  if (!std::exchange(queue_->has_thread, true)) std::thread([queue = queue_] { queue->work(); }).detach();
}

bool OutputWriter::idle() const { return queue_->callbacks.empty(); }

}  // namespace spur::cli
