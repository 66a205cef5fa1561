// The lines of slurm.conf that describe nodes: NodeName, NodeSet and DownNodes.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "config/keys.hpp"
#include "model/site.hpp"

namespace spur::config {

struct NodeLine {
  NodeDefinition node;
  std::optional<std::uint32_t>
      procs;  // The old name of CPUs, which has the last word.  // What all of the line's nodes have alike.
  std::vector<std::string> hosts;
  std::vector<std::string> addresses;
  std::vector<std::uint16_t> ports;
  std::uint32_t boards = 1;
  std::optional<std::uint32_t> sockets_per_board;
};

struct NodeSetLine {
  std::string features;
  std::string nodes;
};

struct DownNodesLine {
  NodeDefinition::State state = NodeDefinition::State::kDown;
  std::string reason = "Set in slurm.conf";
};

std::span<const Key<NodeLine>> node_keys();
std::span<const Key<NodeSetLine>> node_set_keys();
std::span<const Key<DownNodesLine>> down_nodes_keys();

// One definition for each name, with its own host, address and port.
Result<std::vector<NodeDefinition>> define_nodes(std::string_view names, const NodeLine& line);

// Nodes that slurm.conf need not define, from the keys that scontrol or an agent gives. Each record keeps its own.
// What a file is only warned of is refused.
using Settings = google::protobuf::RepeatedPtrField<pb::Setting>;
Result<std::vector<pb::NodeRecord>> dynamic_nodes(std::string_view names, const Settings& settings);
Result<NodeDefinition> definition_in(const pb::NodeRecord& record);

}  // namespace spur::config
