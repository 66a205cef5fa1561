#include "views/rows/node_group.hpp"

#include <algorithm>

#include "model/capacity.hpp"
#include "views/rows/node_state.hpp"

namespace spur {

const pb::NodeInfo& NodeGroup::first() const {
  return nodes.empty() ? pb::NodeInfo::default_instance() : node(nodes.front());
}

std::vector<std::string> NodeGroup::each(const std::string& (*text)(const pb::NodeInfo&)) const {
  std::vector<std::string> texts;
  texts.reserve(nodes.size());
  for (const std::uint32_t index : nodes) texts.push_back(text(node(index)));
  return texts;
}

NodeGroup::Range NodeGroup::range(Measure measure) const {
  Range found{measure(first()), measure(first())};
  for (const std::uint32_t index : nodes) {
    found.least = std::min(found.least, measure(node(index)));
    found.most = std::max(found.most, measure(node(index)));
  }
  return found;
}

NodeGroup::Counts NodeGroup::node_counts() const {
  Counts counts;
  for (const std::uint32_t index : nodes) {
    const NodeState state(node(index));
    if (state.counts_as_allocated()) {
      ++counts.allocated;
    } else {
      ++(state.in_service() ? counts.idle : counts.other);
    }
  }
  return counts;
}

NodeGroup::Counts NodeGroup::cpu_counts() const {
  Counts counts;
  for (const std::uint32_t index : nodes) {
    const pb::NodeInfo& member = node(index);
    const std::uint32_t usable = effective_cpus(member.hardware());
    const std::uint32_t used = std::min(member.used_cpus(), usable);
    counts.allocated += used;
    (NodeState(member).in_service() ? counts.idle : counts.other) += usable - used;
    counts.other += member.hardware().cpus() - usable;
  }
  return counts;
}

}  // namespace spur
