#include "controller/standby/lease_thread.hpp"

#include <condition_variable>
#include <ctime>
#include <thread>

namespace spur {

Duration time_since_boot() {
  timespec now{};
  ::clock_gettime(CLOCK_BOOTTIME, &now);
  return std::chrono::floor<Duration>(Seconds{now.tv_sec} + std::chrono::nanoseconds{now.tv_nsec});
}

struct LeaseThread::Impl {
  void run(Leadership& leadership, const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      const Duration pause = leadership.step();
      std::unique_lock lock(mutex);
      woken.wait_for(lock, stop, pause, [this] { return std::exchange(hurried, false); });
    }
  }

  std::mutex mutex;
  std::condition_variable_any woken;
  bool hurried = false;
  std::jthread thread;
};

LeaseThread::LeaseThread(Leadership& leadership) : impl_(std::make_unique<Impl>()) {
  impl_->thread =
      std::jthread([&impl = *impl_, &leadership](const std::stop_token& stop) { impl.run(leadership, stop); });
}

LeaseThread::~LeaseThread() = default;

void LeaseThread::hurry() {
  const std::lock_guard lock(impl_->mutex);
  impl_->hurried = true;
  impl_->woken.notify_one();
}

}  // namespace spur
