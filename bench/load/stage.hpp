// The one event loop of all pretend nodes and users, which a trial runs until something has happened.
#pragma once

#include <cstdlib>
#include <functional>

#include "base/result.hpp"
#include "event/loop.hpp"

namespace spur::load {

[[noreturn]] inline void give_up(std::string_view why) {
  fmt::print(stderr, "spur-load: {}\n", why);
  std::exit(2);
}

template <class T>
T must(Result<T> result) {
  if (!result) give_up(describe(result.error()));
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

inline double seconds_for(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

class Stage {
 public:
  Loop& loop() { return loop_; }

  // `done` is asked after each thing that happens, and may make the next ones happen.
  void run_until(std::function<bool()> done) {
    done_ = std::move(done);
    patience_.after(Minutes{20}, [] { give_up("a trial got stuck"); });
    for (happened(); done_;) loop_.run();
  }

  void happened() {
    if (!done_ || !done_()) return;
    done_ = nullptr;
    loop_.stop();
  }

 private:
  Loop loop_;
  Timer patience_{loop_};
  std::function<bool()> done_;
};

}  // namespace spur::load
