// Steps as the controller would grant them.
#pragma once

#include "cli/steps/step_layout.hpp"

namespace spur::test {

// On the nodes n0, n1...
inline pb::StepGrant grant_of(const std::vector<std::vector<std::uint32_t>>& ranks_by_node) {
  pb::StepGrant grant;
  for (const std::vector<std::uint32_t>& ranks : ranks_by_node) {
    const std::string name = "n" + std::to_string(grant.step().nodes_size());
    pb::NodeShare& share = *grant.mutable_step()->add_nodes();
    share.set_node(name);
    share.mutable_ranks()->Add(ranks.begin(), ranks.end());
  }
  return grant;
}

inline pb::TaskEnd task_end(std::uint32_t rank, std::uint32_t code, std::uint32_t signal = 0) {
  pb::TaskEnd end;
  end.set_rank(rank);
  end.mutable_exit()->set_code(code);
  end.mutable_exit()->set_signal(signal);
  return end;
}

}  // namespace spur::test
