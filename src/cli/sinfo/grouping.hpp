// Which nodes sinfo shows, and which of them share a row: those that no field in the layout tells apart.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "views/rows/node_group.hpp"
#include "views/rows/node_state.hpp"
#include "views/table/layout.hpp"

namespace spur::cli {

struct Grouping {
  std::optional<std::set<std::string>> partitions;
  std::optional<std::set<std::string>> nodes;
  NodeStateChoice states;
  bool only_silent = false;
  bool only_responding = false;
  bool only_out_of_service = false;
  bool exact = false;
  bool row_for_each_node = false;  // And each partition that it is in.
};

// `layout` is of node_fields(). If it shows the partition, one with no chosen node gets an empty group.
std::vector<NodeGroup> group_nodes(const pb::NodeList& cluster, const Grouping& grouping, const Layout& layout,
                                   const View& view);

}  // namespace spur::cli
