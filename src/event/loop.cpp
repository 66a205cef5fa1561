#include "event/loop.hpp"

#include <fcntl.h>

#include <array>
#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/post.hpp>
#include <asio/signal_set.hpp>
#include <asio/steady_timer.hpp>
#include <cerrno>

#include "base/fd.hpp"

namespace spur {

struct Loop::Impl {
  asio::io_context context{1};
  asio::executor_work_guard<asio::io_context::executor_type> busy{context.get_executor()};
  bool stopping = false;
};

Loop::Loop() : impl_(std::make_unique<Impl>()) {}
Loop::~Loop() = default;

void Loop::run() {
  while (!impl_->stopping) impl_->context.run_one();
  impl_->stopping = false;
}

void Loop::stop() { impl_->stopping = true; }

void Loop::post(Callback callback) { asio::post(impl_->context, std::move(callback)); }

// Asio cannot take back a completion that it has already queued. So its handlers hold only a weak pointer, and the
// callbacks stay with their owners.

struct Timer::Impl {
  explicit Impl(Loop& loop) : context(loop.impl().context) {}

  asio::io_context& context;
  asio::steady_timer timer{context};
  Callback callback;
  std::uint64_t round = 0;
};

Timer::Timer(Loop& loop) : impl_(std::make_shared<Impl>(loop)) {}
Timer::~Timer() = default;

void Timer::after(Duration delay, Callback callback) {
  // Longer delays would overflow the clock's nanoseconds.
  constexpr Duration kCentury = std::chrono::years{100};
  impl_->callback = std::move(callback);
  auto ring = [weak = std::weak_ptr(impl_), round = ++impl_->round](const asio::error_code& /*error*/ = {}) {
    const std::shared_ptr<Impl> impl = weak.lock();
    if (impl && impl->round == round) std::exchange(impl->callback, nullptr)();
  };
  // The kernel's timer would take two system calls and an interrupt to say that no time has passed.
  if (delay <= Duration{}) {
    impl_->timer.cancel();
    return asio::post(impl_->context, std::move(ring));
  }
  impl_->timer.expires_after(std::min(delay, kCentury));
  impl_->timer.async_wait(std::move(ring));
}

void Timer::cancel() {
  ++impl_->round;
  impl_->timer.cancel();
  impl_->callback = nullptr;
}

struct Watch::Impl : std::enable_shared_from_this<Impl> {
  using Descriptor = asio::posix::stream_descriptor;

  Impl(Loop& loop, int fd) : descriptor(loop.impl().context) {
    asio::error_code error;
    descriptor.assign(fd, error);
    if (error.value() == EEXIST) {  // epoll takes each number once, and another Watch has this one.
      duplicate.reset(::fcntl(fd, F_DUPFD_CLOEXEC, 0));
      descriptor.assign(duplicate.get(), error);
    }
  }

  void wait(Descriptor::wait_type event, Callback callback) {
    if (std::exchange(callbacks.at(event), std::move(callback))) return;  // Already waiting.
    // Asio's first wait makes the descriptor non-blocking, which would break other processes that share it.
    const int flags = std::exchange(has_waited, true) ? O_NONBLOCK : ::fcntl(descriptor.native_handle(), F_GETFL);
    descriptor.async_wait(event, [weak = weak_from_this(), event](const asio::error_code& /*error*/) {
      if (const std::shared_ptr<Impl> impl = weak.lock()) std::exchange(impl->callbacks.at(event), nullptr)();
    });
    if ((flags & O_NONBLOCK) == 0) ::fcntl(descriptor.native_handle(), F_SETFL, flags);
  }

  UniqueFd duplicate;
  Descriptor descriptor;
  std::array<Callback, 3> callbacks;
  bool has_waited = false;
};

Watch::Watch(Loop& loop, int fd) : impl_(std::make_shared<Impl>(loop, fd)) {}
Watch::~Watch() { impl_->descriptor.release(); }

void Watch::when_readable(Callback callback) { impl_->wait(Impl::Descriptor::wait_read, std::move(callback)); }
void Watch::when_writable(Callback callback) { impl_->wait(Impl::Descriptor::wait_write, std::move(callback)); }
void Watch::when_urgent(Callback callback) { impl_->wait(Impl::Descriptor::wait_error, std::move(callback)); }

struct SignalWatch::Impl : std::enable_shared_from_this<Impl> {
  Impl(Loop& loop, std::function<void(int)> on_signal) : set(loop.impl().context), callback(std::move(on_signal)) {}

  void wait() {
    set.async_wait([weak = weak_from_this()](const asio::error_code& error, int signal) {
      const std::shared_ptr<Impl> impl = weak.lock();
      if (!impl || error) return;
      impl->wait();
      impl->callback(signal);
    });
  }

  asio::signal_set set;
  std::function<void(int)> callback;
};

SignalWatch::SignalWatch(Loop& loop, const std::vector<int>& signals, std::function<void(int)> callback)
    : impl_(std::make_shared<Impl>(loop, std::move(callback))) {
  for (const int signal : signals) {
    impl_->set.add(signal);
    // Asio leaves out SA_RESTART, and blocking calls in other libraries would fail with EINTR.
    struct sigaction action {};
    ::sigaction(signal, nullptr, &action);
    action.sa_flags |= SA_RESTART;
    ::sigaction(signal, &action, nullptr);
  }
  impl_->wait();
}

SignalWatch::~SignalWatch() { impl_->set.clear(); }

}  // namespace spur
