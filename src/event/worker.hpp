// Threads for work that may block, so that a loop never does.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "event/loop.hpp"

namespace spur {

// Destroying it drops the work that has not begun and every callback, but does not wait for work in hand. Such work
// must therefore own all that it touches, unless its owner calls finish() first.
class Worker {
 public:
  // Runs on another thread, and returns what is then to be called on the loop's.
  using Work = std::function<Callback()>;

  // Threads start when they are first needed. With one, work is done and reported in order.
  explicit Worker(Loop& loop, std::size_t threads = 1);
  ~Worker();

  void submit(Work work);
  // Blocks until all work has been done. The callbacks still come from the loop.
  void finish();
  // The same, but not for longer than `patience`.
  void finish(Duration patience);

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
};

// A detached thread that takes no signals. False if the system has none to give.
bool start_thread(Callback body);

}  // namespace spur
