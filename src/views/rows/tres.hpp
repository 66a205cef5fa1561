// Trackable resources: what a job, a step, a node or a partition comes to, as in "cpu=4,mem=4G,node=1,gres/gpu=2".
#pragma once

#include <cstdint>
#include <string>

#include "syntax/tres.hpp"
#include "views/rows/job_row.hpp"

namespace spur {

using Shares = google::protobuf::RepeatedPtrField<pb::NodeShare>;

// With a node's billing, which is taken to be its CPUs.
void add_hardware(TresCounts& counts, const pb::Hardware& hardware);

// These have a type of GPU, or a licence, only if the cluster's AccountingStorageTRES names it.
TresCounts requested_tres(const JobRow& row);
TresCounts allocated_tres(const JobRow& row);
TresCounts step_tres(const StepRow& row);
TresCounts configured_tres(const pb::NodeInfo& node, const pb::NodeList& cluster);
TresCounts used_tres(const pb::NodeInfo& node, const pb::NodeList& cluster);
TresCounts partition_tres(const pb::PartitionInfo& partition, const pb::NodeList& cluster);

std::uint64_t cpus_in(const Shares& shares);
std::uint64_t tasks_in(const Shares& shares);

// What was asked for, in the forms of TresPerNode= and its kin. Empty where nothing was.
std::string tres_per_job(const pb::Resources& asked);
std::string tres_per_node(const pb::Resources& asked);
std::string tres_per_task(const pb::Resources& asked);
std::string cpus_per_tres(const pb::Resources& asked);
std::string memory_per_tres(const pb::Resources& asked);

}  // namespace spur
