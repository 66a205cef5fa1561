// How each of a step's tasks has ended, and the lines in which srun tells of that.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/steps/step_layout.hpp"
#include "proto/stream.pb.h"

namespace spur::cli {

// "task 3", "tasks 0-2,5"
std::string name_tasks(std::span<const std::uint32_t> ranks);

// "Exited with exit code 3", "Segmentation fault"
std::string describe_exit(const pb::ExitStatus& exit);

class TaskOutcomes {
 public:
  explicit TaskOutcomes(const StepLayout& layout) : layout_(layout), exits_(layout.ranks()) {}

  // Returns false for a rank that the step does not have, or that has already ended.
  bool record(const pb::TaskEnd& end);
  // The node's tasks that are still unheard of count as ended in this way, and are not told of.
  void presume(std::size_t node, const pb::ExitStatus& exit);

  const pb::ExitStatus& worst() const { return worst_; }

  // "c1: tasks 0-1: Killed" for the failures since the last call, the earliest first.
  std::vector<std::string> take_failures();
  // "tasks 0-2: running" and the like.
  std::vector<std::string> states() const;

 private:
  struct Failure {
    std::size_t node = 0;
    std::string what;
    std::vector<std::uint32_t> ranks;
  };

  void settle(std::uint32_t rank, const pb::ExitStatus& exit);

  const StepLayout& layout_;
  std::vector<std::optional<bool>> exits_;  // Whether it went well.
  pb::ExitStatus worst_;
  std::vector<Failure> failures_;
};

}  // namespace spur::cli
