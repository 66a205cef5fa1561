// Runs PrologSlurmctld and EpilogSlurmctld, a bounded number at a time. Destroying it kills those that are running.
#pragma once

#include <deque>
#include <functional>
#include <list>

#include "cluster/effects.hpp"
#include "node/hook.hpp"

namespace spur {

class HookRunner {
 public:
  using OnProlog = std::function<void(RunId, const Status&)>;

  // Those that wait go on waiting once `may_start` is false.
  HookRunner(Loop& loop, pb::Hooks hooks, OnProlog on_prolog, std::function<bool()> may_start)
      : loop_(loop), hooks_(std::move(hooks)), on_prolog_(std::move(on_prolog)), may_start_(std::move(may_start)) {}

  void run(Effects::Hook hook);
  // The hooks that are running go on as they are.
  void follow(pb::Hooks hooks) { hooks_ = std::move(hooks); }

 private:
  void start_next();

  Loop& loop_;
  pb::Hooks hooks_;
  OnProlog on_prolog_;
  std::function<bool()> may_start_;
  std::deque<Effects::Hook> waiting_;
  std::list<std::optional<Hook>> running_;
};

}  // namespace spur
