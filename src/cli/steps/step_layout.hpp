// A step as srun sees it: one grant, or one for each component of a heterogeneous step, with their nodes and ranks
// numbered through.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "proto/client.pb.h"

namespace spur::cli {

class StepLayout {
 public:
  struct Part {
    pb::StepGrant grant;
    std::uint32_t first_rank = 0;
    std::uint32_t first_node = 0;
  };
  struct Node {
    std::size_t part = 0;
    int index = 0;  // Among its part's nodes.
    std::string name;
    std::string unique_name;  // For MPI, to which two parts of the step on one node are on two.
    std::vector<std::uint32_t> ranks;
  };

  explicit StepLayout(std::vector<pb::StepGrant> grants);

  const std::vector<Part>& parts() const { return parts_; }
  const std::vector<Node>& nodes() const { return nodes_; }
  std::uint32_t ranks() const { return static_cast<std::uint32_t>(node_of_rank_.size()); }
  std::size_t node_of(std::uint32_t rank) const { return node_of_rank_.at(rank); }

  const pb::StepGrant& first() const { return parts_.front().grant; }
  std::string name() const;  // 12.0
  std::string node_list() const;

 private:
  std::vector<Part> parts_;
  std::vector<Node> nodes_;
  std::vector<std::uint32_t> node_of_rank_;
};

}  // namespace spur::cli
