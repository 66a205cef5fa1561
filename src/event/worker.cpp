#include "event/worker.hpp"

#include <condition_variable>
#include <csignal>
#include <deque>
#include <mutex>
#include <system_error>
#include <thread>

namespace spur {

struct Worker::Shared : std::enable_shared_from_this<Shared> {
  void serve() {
    std::unique_lock lock(mutex);
    while (true) {
      work_came.wait(lock, [this] { return loop == nullptr || !queue.empty(); });
      if (loop == nullptr) return;
      do_next(lock);
    }
  }

  void do_next(std::unique_lock<std::mutex>& lock) {
    Work work = std::move(queue.front());
    queue.pop_front();
    lock.unlock();
    Callback then = std::exchange(work, nullptr)();
    lock.lock();
    if (loop != nullptr) {
      loop->post([self = shared_from_this(), then = std::move(then)] {
        if (self->loop != nullptr && then) then();
      });
    }
    if (--unfinished == 0) all_done.notify_all();
  }

  std::mutex mutex;
  std::condition_variable work_came;
  std::condition_variable all_done;
  Loop* loop = nullptr;  // Null once the Worker is gone. Only the loop's thread changes it.
  std::deque<Work> queue;
  std::size_t unfinished = 0;
  std::size_t threads = 0;
  std::size_t max_threads = 1;
};

Worker::Worker(Loop& loop, std::size_t threads) : shared_(std::make_shared<Shared>()) {
  shared_->loop = &loop;
  shared_->max_threads = threads;
}

Worker::~Worker() {
  const std::lock_guard lock(shared_->mutex);
  shared_->loop = nullptr;
  shared_->queue.clear();
  shared_->work_came.notify_all();
}

void Worker::submit(Work work) {
  Shared& shared = *shared_;
  std::unique_lock lock(shared.mutex);
  shared.queue.push_back(std::move(work));
  const bool short_of_threads = shared.threads < std::min(++shared.unfinished, shared.max_threads);
  if (short_of_threads && start_thread([keep = shared_] { keep->serve(); })) ++shared.threads;
  // A user who has reached their limit on processes is better served slowly than not at all.
  if (shared.threads == 0) shared.do_next(lock);
  lock.unlock();
  shared.work_came.notify_one();
}

void Worker::finish() {
  std::unique_lock lock(shared_->mutex);
  shared_->all_done.wait(lock, [this] { return shared_->unfinished == 0; });
}

void Worker::finish(Duration patience) {
  std::unique_lock lock(shared_->mutex);
  shared_->all_done.wait_for(lock, patience, [this] { return shared_->unfinished == 0; });
}

bool start_thread(Callback body) {
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  bool started = true;
  try {
    std::thread(std::move(body)).detach();
  } catch (const std::system_error&) {
    started = false;
  }
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return started;
}

}  // namespace spur
