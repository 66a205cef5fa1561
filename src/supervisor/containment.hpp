// The real Processes: starts them within the run's limits, reaps them, and sees that none is left.
// It reaps every child of this process, so there can be only one at a time.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "base/fd.hpp"
#include "base/host.hpp"
#include "proto/supervisor.pb.h"
#include "supervisor/child.hpp"
#include "supervisor/processes.hpp"
#include "supervisor/tracker.hpp"

namespace spur::supervisor {

class Containment final : public Processes {
 public:
  // `on_out_of_memory` is called at most once, and before the OnExit of a process that the kernel killed for it.
  Containment(net::Loop& loop, const pb::Assignment& assignment, const Account& user, net::Callback on_out_of_memory);

  Result<pid_t> start(StepId step, const ProcessSpec& spec, OnExit on_exit) override;
  void signal(StepId step, int signal) override;
  void terminate(StepId step) override;
  void finish(StepId step, net::Callback on_gone) override;
  std::optional<std::uint32_t> kernel_cpu(std::uint32_t logical) const override;

  // As finish(), for all that no step has accounted for. Call it after the last step has gone.
  void finish_run(net::Callback on_gone);
  void suspend(bool suspended);

 private:
  struct Started {
    StepId step{};
    OnExit on_exit;
    std::string failure;
  };
  struct StepState {
    std::size_t unreaped = 0;
    std::unique_ptr<net::Timer> kill_timer;
  };

  Status prepare();
  void reap();
  void read_failures();
  void await_end(Scope scope, net::Callback on_gone);
  void sweep();
  bool sweep(Scope scope);
  void check_memory_after(Duration delay);

  net::Loop& loop_;
  const pb::Assignment& assignment_;
  const Account& user_;
  std::uint64_t memory_limit_kb_ = 0;
  std::unique_ptr<Tracker> tracker_;
  net::Callback on_out_of_memory_;

  Credentials credentials_;
  std::vector<std::uint32_t> job_cpus_;
  UniqueFd failures_in_;
  UniqueFd failures_out_;

  std::map<pid_t, Started> started_;
  std::map<StepId, StepState> steps_;
  std::map<Scope, net::Callback> finishing_;
  bool suspended_ = false;
  Duration sweep_delay_{};

  net::SignalWatch children_;
  net::Timer sweep_timer_;
  net::Timer memory_timer_;
};

}  // namespace spur::supervisor
