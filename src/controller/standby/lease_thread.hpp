// The thread and the clock that a Leadership runs on.
#pragma once

#include <memory>

#include "controller/standby/leadership.hpp"

namespace spur {

// It counts the time for which the machine was suspended.
Duration time_since_boot();

// Takes steps until it is destroyed, which waits for the one in hand.
class LeaseThread {
 public:
  explicit LeaseThread(Leadership& leadership);
  ~LeaseThread();

  // The next step is taken without a pause.
  void hurry();

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace spur
