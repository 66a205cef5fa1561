#include "cli/steps/step_layout.hpp"

#include <set>

#include "syntax/hostlist.hpp"

namespace spur::cli {

StepLayout::StepLayout(std::vector<pb::StepGrant> grants) {
  std::set<std::string> names;
  for (pb::StepGrant& grant : grants) {
    const std::uint32_t first_rank = ranks();
    const auto first_node = static_cast<std::uint32_t>(nodes_.size());
    for (int index = 0; index < grant.step().nodes_size(); ++index) {
      const pb::NodeShare& share = grant.step().nodes(index);
      Node node{parts_.size(), index, share.node(), share.node()};
      if (!names.insert(node.name).second) node.unique_name += fmt::format("-part{}", node.part);
      for (const std::uint32_t rank : share.ranks()) {
        node.ranks.push_back(first_rank + rank);
        node_of_rank_.resize(std::max(ranks(), first_rank + rank + 1));
        node_of_rank_[first_rank + rank] = first_node + index;
      }
      nodes_.push_back(std::move(node));
    }
    parts_.push_back({std::move(grant), first_rank, first_node});
  }
}

std::string StepLayout::name() const { return fmt::format("{}.{}", first().step().job(), first().step().id()); }

std::string StepLayout::node_list() const {
  std::vector<std::string> names;
  names.reserve(nodes_.size());
  for (const Node& node : nodes_) names.push_back(node.name);
  return fold_hosts(names);
}

}  // namespace spur::cli
