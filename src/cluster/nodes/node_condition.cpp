#include "cluster/nodes/node_condition.hpp"

#include "cluster/nodes/node_links.hpp"
#include "cluster/nodes/nodes.hpp"

namespace spur {

void take_condition(State& state, NodeId id, const pb::NodeCondition& condition) {
  Node& node = state.node(id);
  pb::NodeRecord& record = node.record;
  node.awaits_health_check = condition.awaits_health_check() && !state.policy().health_check.program().empty();
  refresh_service(state, id);
  // A drain that has another cause, such as an administrator's word, is left as it is.
  if (record.drained() && !record.drained_for_ailment()) return;
  if (condition.ailment().empty()) {
    if (!record.drained()) return;
    state.note(log::Level::kInfo, "node {} is well again", record.name());
    undrain_node(state, id);
  } else {
    if (record.drained() && record.outage().reason() == condition.ailment()) return;
    state.note(log::Level::kWarning, "node {} is drained: {}", record.name(), condition.ailment());
    record.set_drained(true);
    record.set_drained_for_ailment(true);
    if (!record.down()) set_outage(state, node, condition.ailment(), state.identity.uid);
  }
  node_changed(state, id);
}

}  // namespace spur
