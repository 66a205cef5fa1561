// The generic resources that a node has and that jobs hold: "gpu:a100:2(IDX:0-1),codec:5". Empty where there are none.
#pragma once

#include <string>

#include "proto/client.pb.h"
#include "views/rows/tres.hpp"

namespace spur {

std::string configured_gres(const pb::Hardware& hardware);

// A term for each kind that the node has, in use or not. Shards are counted GPU by GPU: "shard:a40:4(3/3,1/3)".
std::string used_gres(const pb::NodeInfo& node);

// The GPUs that no job may get, with their indexes.
std::string faulty_gres(const pb::NodeInfo& node);

// With the devices' indexes.
std::string held_gres(const pb::NodeShare& share);

// Summed over the nodes.
std::string total_gres(const Shares& shares);

}  // namespace spur
