// What a step can have of its job's share of one node.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "proto/client.pb.h"
#include "scheduler/placement/node_fit.hpp"

namespace spur {

// A step's request for each of its nodes, with what it inherits from the job filled in.
struct StepNeeds {
  enum class Gpus { kAllOfTheJob, kNone, kPerNode, kPerTask, kTotal };

  static StepNeeds of(const pb::JobRecord& job, const pb::CreateStep& request);

  pb::Resources resources;  // Names no memory if the step just shares the job's.
  std::uint32_t cpus_per_task = 1;
  bool exact = false;
  bool any_number_of_tasks = false;
  bool overlaps = false;
  Gpus gpus = Gpus::kAllOfTheJob;
  std::uint64_t gpu_count = 0;
  std::string gpu_type;
};

class StepShare {
 public:
  StepShare(const StepNeeds& needs, const pb::NodeShare& job_share, const pb::Hardware& hardware);

  const pb::NodeShare& job_share() const { return *job_; }
  // Takes away what another step holds.
  void subtract(const pb::StepRecord& step, const pb::NodeShare& held);

  // Fails, in Slurm's words, if not even one task fits.
  Result<Part> most() const;
  pb::NodeShare take(Part part) const;

 private:
  Status check(Part part) const;
  std::uint64_t gpus_for(Part part) const;
  std::uint64_t cpus_for(Part part) const;
  std::optional<std::uint64_t> memory_for(Part part) const;
  std::uint64_t gpus_left() const;

  const StepNeeds* needs_;
  const pb::NodeShare* job_;
  const pb::Hardware* hardware_;
  pb::NodeShare left_;
};

constexpr std::string_view kTooManyProcessors = "More processors requested than permitted";

}  // namespace spur
