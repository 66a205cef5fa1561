// The nodes that share a row of sinfo.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "proto/client.pb.h"
#include "views/table/view.hpp"

namespace spur {

// The numbers in which the nodes of a row may differ.
namespace measure {
inline std::uint64_t cpus(const pb::NodeInfo& node) { return node.hardware().cpus(); }
inline std::uint64_t sockets(const pb::NodeInfo& node) { return node.hardware().sockets(); }
inline std::uint64_t cores(const pb::NodeInfo& node) { return node.hardware().cores_per_socket(); }
inline std::uint64_t threads(const pb::NodeInfo& node) { return node.hardware().threads_per_core(); }
inline std::uint64_t memory(const pb::NodeInfo& node) { return node.hardware().memory_mb(); }
inline std::uint64_t disk(const pb::NodeInfo& node) { return node.hardware().tmp_disk_mb(); }
inline std::uint64_t weight(const pb::NodeInfo& node) { return node.record().weight(); }
inline std::uint64_t load(const pb::NodeInfo& node) { return node.load_hundredths(); }
inline std::uint64_t free_memory(const pb::NodeInfo& node) { return node.free_memory_mb(); }
}  // namespace measure

struct NodeGroup {
  using Measure = std::uint64_t (*)(const pb::NodeInfo&);

  struct Range {
    std::uint64_t least = 0;
    std::uint64_t most = 0;
  };

  struct Counts {
    std::uint64_t allocated = 0;
    std::uint64_t idle = 0;
    std::uint64_t other = 0;

    std::uint64_t total() const { return allocated + idle + other; }
  };

  const pb::Partition& partition() const { return partition_info.partition(); }
  const pb::NodeInfo& node(std::uint32_t index) const { return cluster.nodes(static_cast<int>(index)); }
  // A blank node if the group is empty, as that of a partition with no chosen node is.
  const pb::NodeInfo& first() const;

  std::vector<std::string> each(const std::string& (*text)(const pb::NodeInfo&)) const;
  Range range(Measure measure) const;
  Counts node_counts() const;
  Counts cpu_counts() const;

  const View& view;
  const pb::NodeList& cluster;
  const pb::PartitionInfo& partition_info;
  int partition_place = 0;           // In slurm.conf.
  std::vector<std::uint32_t> nodes;  // Indexes into the cluster's, ascending.
};

}  // namespace spur
