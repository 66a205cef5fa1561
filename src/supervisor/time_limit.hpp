// A run's time limit, and the warning that --signal asks for before it.
#pragma once

#include <optional>

#include "event/loop.hpp"
#include "proto/node.pb.h"

namespace spur::supervisor {

// From now. Nothing for what is not to happen.
struct Alarms {
  std::optional<Duration> warning;
  std::optional<Duration> limit;
};

// A warning comes once, unless the limit moves so far that it lies ahead again.
Alarms plan_alarms(const pb::Launch& launch, const pb::Clock& clock, bool already_warned);

class TimeLimit {
 public:
  TimeLimit(Loop& loop, const pb::Launch& launch, Callback on_warning, Callback on_limit);

  void set(const pb::Clock& clock);
  void cancel();

 private:
  const pb::Launch& launch_;
  Callback on_warning_;
  Callback on_limit_;
  bool warned_ = false;
  Timer warning_;
  Timer limit_;
};

}  // namespace spur::supervisor
