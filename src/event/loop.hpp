// One thread's event loop. Asio is behind this header, so that nothing else has to compile it.
//
// Destroying a Timer, Watch or SignalWatch cancels it: its callback is never called afterwards. Any of them may be
// destroyed from inside its own callback.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "base/time.hpp"

namespace spur {

using Callback = std::function<void()>;

class Loop {
 public:
  Loop();
  ~Loop();

  // Until stop(), even with nothing to wait for. It may be run again afterwards, but not from a callback.
  // A stop() that comes before it makes it return at once.
  void run();
  void stop();
  // Calls it later, on the loop's thread. The only member that other threads may use.
  void post(Callback callback);

  struct Impl;
  Impl& impl() { return *impl_; }

 private:
  std::unique_ptr<Impl> impl_;
};

// On the monotonic clock.
class Timer {
 public:
  explicit Timer(Loop& loop);
  ~Timer();

  // Replaces what it was waiting for.
  void after(Duration delay, Callback callback);
  void cancel();

 private:
  struct Impl;
  std::shared_ptr<Impl> impl_;
};

// Waits for a descriptor that it does not own and that must outlive it. It leaves the descriptor's flags alone.
// Each wait calls back once; one that is set up while the descriptor is ready, as a regular file always is, ends at
// once.
class Watch {
 public:
  Watch(Loop& loop, int fd);
  ~Watch();

  void when_readable(Callback callback);
  void when_writable(Callback callback);
  void when_urgent(Callback callback);  // POLLPRI, as for a cgroup's events file.

 private:
  struct Impl;
  std::shared_ptr<Impl> impl_;
};

// Calls back for each arrival of one of the signals, for as long as it lives.
class SignalWatch {
 public:
  SignalWatch(Loop& loop, const std::vector<int>& signals, std::function<void(int)> callback);
  ~SignalWatch();

 private:
  struct Impl;
  std::shared_ptr<Impl> impl_;
};

}  // namespace spur
