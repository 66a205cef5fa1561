// Knows which processes are a run's, and which step each belongs to.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "model/ids.hpp"
#include "node/cgroup.hpp"

namespace spur::supervisor {

// One step, or else the whole run.
using Scope = std::optional<StepId>;
constexpr Scope kWholeRun = std::nullopt;

class Tracker {
 public:
  virtual ~Tracker() = default;

  // As fork().
  virtual Result<pid_t> fork_for(StepId step) = 0;
  virtual void reaped(pid_t pid) = 0;
  // What the step's processes are to have as kTagVariable, if anything.
  virtual std::string tag(StepId step) const = 0;

  virtual std::vector<pid_t> members(Scope scope) const = 0;
  // A process that is being born may escape, so repeat it until release() succeeds.
  virtual void kill(Scope scope) = 0;
  // Removes all traces of it. False while it has a process.
  virtual bool release(Scope scope) = 0;

  virtual void freeze(bool frozen) = 0;
  // Whether the kernel has killed a process for the run's limit. Cheap.
  virtual bool killed_for_memory() const = 0;
  // That, or else whether a sample of its processes shows it.
  virtual bool over_memory_limit() const = 0;
};

// Both take a limit of 0 for none.

// A cgroup for the run and one beneath it for each step, made when first needed. The kernel enforces the limit if the
// run's cgroup has the memory controller.
std::unique_ptr<Tracker> track_by_cgroup(Cgroup cgroup, std::uint64_t memory_limit_kb);

// The descendants of this process, which must be a subreaper. An orphan that has dropped its tag belongs to no step,
// and ends with the run.
std::unique_ptr<Tracker> track_by_descent(std::string tag, std::uint64_t memory_limit_kb);

}  // namespace spur::supervisor
