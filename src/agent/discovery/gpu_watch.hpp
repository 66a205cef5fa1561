// Which GPUs must not be used: those whose device file has gone, until it comes back, and those that are broken.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "agent/discovery/broken_gpus.hpp"
#include "base/fd.hpp"
#include "base/result.hpp"
#include "event/loop.hpp"
#include "proto/hardware.pb.h"

namespace spur::agent {

// A file that has never existed on this machine is no fault: sites declare such GPUs for trials.
class GpuWatch {
 public:
  GpuWatch(Loop& loop, std::string spool, std::function<void(const pb::GpuFaults&)> on_faults);

  // Calls on_faults at once, and then after each change.
  void watch(const pb::Hardware& hardware);
  // A GPU that is not among them shows no fault. If anything has changed, on_faults is called before this returns.
  void examine(const std::vector<GpuSighting>& sightings);
  // Takes effect at the next examine().
  void lift(const pb::GpuFaults& lifted);

  // Nothing before the first watch().
  const std::optional<pb::GpuFaults>& reported() const { return reported_; }

 private:
  void check();
  void report();
  Status arm();
  void note_existing_files();
  void find_missing();
  pb::GpuFaults faults() const;

  Loop& loop_;
  const std::string spool_;
  const std::function<void(const pb::GpuFaults&)> on_faults_;
  pb::Hardware hardware_;
  std::set<std::string> files_;
  std::set<std::string> known_files_;
  std::map<int, std::string> missing_;  // By index, with the cause.
  BrokenGpus broken_;
  std::optional<pb::GpuFaults> reported_;
  UniqueFd changes_;
  std::unique_ptr<Watch> waiting_;
  Timer timer_;
};

}  // namespace spur::agent
