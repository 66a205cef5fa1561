// event/loop.hpp and event/worker.hpp, on the World's queue.
#include "event/worker.hpp"
#include "simulator/network.hpp"

namespace spur {
namespace {

constexpr Duration kLongestWork{30};

void schedule(Loop& loop, Duration delay, Callback event) {
  sim::World::current().after(delay, loop.impl().process, std::move(event));
}

}  // namespace

// One wait at a time. Setting another, or destroying this, cancels it.
class Wait {
 public:
  // Returns what is to be called when the wait is over.
  Callback set(Callback callback) {
    waiting_ = std::make_shared<Callback>(std::move(callback));
    return [waiting = std::weak_ptr(waiting_)] {
      if (const std::shared_ptr<Callback> still = waiting.lock()) std::exchange(*still, nullptr)();
    };
  }
  void cancel() { waiting_.reset(); }

 private:
  std::shared_ptr<Callback> waiting_;
};

Loop::Loop() : impl_(std::make_unique<Impl>()) {}
Loop::~Loop() = default;
void Loop::stop() { sim::World::current().kill(*impl_->process); }
void Loop::post(Callback callback) { schedule(*this, {}, std::move(callback)); }

struct Timer::Impl {
  Loop& loop;
  Wait wait;
};

Timer::Timer(Loop& loop) : impl_(std::make_shared<Impl>(Impl{loop})) {}
Timer::~Timer() = default;
void Timer::after(Duration delay, Callback callback) {
  schedule(impl_->loop, delay, impl_->wait.set(std::move(callback)));
}
void Timer::cancel() { impl_->wait.cancel(); }

struct Watch::Impl {
  Loop& loop;
  int fd;
  Wait reading;
  Wait writing;
};

Watch::Watch(Loop& loop, int fd) : impl_(std::make_shared<Impl>(Impl{loop, fd})) {}
Watch::~Watch() = default;

void Watch::when_readable(Callback callback) {
  sim::Network::current().when_readable(
      impl_->fd, [&loop = impl_->loop, over = impl_->reading.set(std::move(callback))] { schedule(loop, {}, over); });
}

void Watch::when_writable(Callback callback) {
  schedule(impl_->loop, Duration{1}, impl_->writing.set(std::move(callback)));
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the declaration is the real one.
SignalWatch::SignalWatch(Loop& /*loop*/, const std::vector<int>& /*signals*/, std::function<void(int)> /*callback*/) {}
SignalWatch::~SignalWatch() = default;

// Work takes time, and its callback comes later still, so that a process can die between the two.
struct Worker::Shared : std::enable_shared_from_this<Shared> {
  explicit Shared(Loop& owner) : loop(owner) {}

  void do_next() {
    if (work.empty()) return;
    const Work next = std::move(work.front());
    work.pop_front();
    schedule(loop, Duration{1}, [alive = weak_from_this(), callback = next()] {
      if (!alive.expired() && callback) callback();
    });
  }

  Loop& loop;
  std::deque<Work> work;
};

Worker::Worker(Loop& loop, std::size_t /*threads*/) : shared_(std::make_shared<Shared>(loop)) {}
Worker::~Worker() = default;

void Worker::submit(Work work) {
  shared_->work.push_back(std::move(work));
  schedule(shared_->loop, sim::World::current().dice.up_to(kLongestWork), [alive = std::weak_ptr(shared_)] {
    if (const std::shared_ptr<Shared> shared = alive.lock()) shared->do_next();
  });
}

void Worker::finish() {
  while (!shared_->work.empty() && shared_->loop.impl().process->alive) shared_->do_next();
}

void Worker::finish(Duration /*patience*/) { finish(); }

}  // namespace spur
