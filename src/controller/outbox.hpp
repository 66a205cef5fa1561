// Commit first: the one place that holds back replies, orders and mail until the state behind them is on disk.
//
// Records that come while one commit is being synced share the next. Effects without records wait only for those before
// them, and leave at once, on the loop's own thread, if there are none.
#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "cluster/effects.hpp"
#include "event/worker.hpp"
#include "store/store.hpp"

namespace spur {

struct Batch {
  Effects effects;
  std::vector<SessionId> askers;  // One for each request that went into it.
  Callback on_saved;              // Optional: it is called before any of the effects leave.
};

class Outbox {
 public:
  struct Handlers {
    std::function<void(Batch)> on_release;  // In the order of add().
    // A commit has failed, and nothing is released any more.
    std::function<void(const Error&, const std::deque<Batch>& held)> on_failure;
    std::function<void(std::chrono::duration<double>)> on_commit;  // It is told how long each has taken.
  };

  Outbox(Loop& loop, Store& store, Handlers handlers);
  // Waits for a commit that is under way.
  ~Outbox();

  void add(Batch batch);

 private:
  void commit_next();
  void finish_commit(const Status& outcome);

  Store& store_;
  Handlers handlers_;
  std::deque<Batch> held_;
  std::vector<pb::Records> unwritten_;
  std::size_t covered_ = 0;  // How many of held_ need nothing but the commit that is under way.
  bool committing_ = false;
  Worker writer_;
};

}  // namespace spur
