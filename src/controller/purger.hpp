// Takes old records out of the history, as PurgeJobAfter and PurgeStepAfter say: at once, and then every hour.
#pragma once

#include <vector>

#include "event/worker.hpp"
#include "model/site.hpp"
#include "store/store.hpp"

namespace spur {

// What is due at that time. A job that the controller still has in memory can be requeued, so it is never among them.
std::vector<Purge> purges_due(const Policy& policy, Time now);

class Purger {
 public:
  Purger(Loop& loop, Store& store, Policy policy);
  // Waits for the step that is under way.
  ~Purger();

 private:
  void begin();
  void take_step();
  void finish_step(const Result<std::uint64_t>& cursor);

  Store& store_;
  Policy policy_;
  std::vector<Purge> due_;  // The last is the one in hand.
  Timer timer_;
  Worker worker_;
};

}  // namespace spur
