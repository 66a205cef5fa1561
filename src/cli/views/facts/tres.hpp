// Trackable resources: what a job, a step, a node or a partition comes to, as in "cpu=4,mem=4G,node=1,gres/gpu=2".
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "cli/views/table/view.hpp"
#include "proto/client.pb.h"

namespace spur::cli {

using Shares = google::protobuf::RepeatedPtrField<pb::NodeShare>;

struct Tres {
  struct Item {
    std::string name;  // "cpu", "gres/gpu"
    std::uint64_t count = 0;
  };

  std::uint64_t cpus = 0;
  std::uint64_t memory_mb = 0;
  std::uint64_t nodes = 0;
  bool billed = false;  // Billing is by the CPU.
  std::map<std::string, std::uint64_t> gres;

  // Those that are not zero, in the order of squeue and scontrol.
  std::vector<Item> items() const;
  std::string text() const;
  // In the alphabet's order, and in the view's unit, as sacct has them.
  std::string sorted_text(const View& view) const;
};

Tres requested_tres(const pb::JobRecord& job);
Tres allocated_tres(const pb::JobRecord& job);
Tres step_tres(const pb::StepRecord& step);

// A GPU type has an item of its own if the cluster's AccountingStorageTRES names it.
void add_configured_tres(Tres& tres, const pb::NodeInfo& node, const pb::NodeList& cluster);
Tres used_tres(const pb::NodeInfo& node, const pb::NodeList& cluster);
Tres partition_tres(const pb::PartitionInfo& partition, const pb::NodeList& cluster);

std::uint64_t cpus_in(const Shares& shares);
std::uint64_t tasks_in(const Shares& shares);

// What was asked for, in the forms of TresPerNode= and its kin. Empty where nothing was.
std::string tres_per_job(const pb::Resources& asked);
std::string tres_per_node(const pb::Resources& asked);
std::string tres_per_task(const pb::Resources& asked);
std::string cpus_per_tres(const pb::Resources& asked);
std::string memory_per_tres(const pb::Resources& asked);

}  // namespace spur::cli
