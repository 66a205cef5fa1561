// A job as the site's rules see it: whose it is, on what terms it runs, and how much it takes.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/sharing_rules.hpp"
#include "model/tres.hpp"
#include "proto/accounts.pb.h"

namespace spur {

// How long a job without a limit is taken to run.
constexpr Duration kUnlimitedRun = std::chrono::days{365};

// Records have 0 for no limit.
inline std::optional<Minutes> as_limit(std::uint32_t minutes) {
  return minutes == 0 ? std::nullopt : std::optional(Minutes{minutes});
}

inline Duration run_length(std::optional<Minutes> limit) { return limit ? Duration{*limit} : kUnlimitedRun; }

struct JobAssoc {
  uid_t user = 0;
  std::uint32_t association = 0;
  std::string account;
  std::string qos;
  std::string partition_qos;
  std::string licenses;
  std::string reservation;
  bool flexible = false;                  // It may take more than its reservation has,
  bool any_nodes = false;                 // or just other nodes.
  std::uint32_t qos_flags = 0;            // Those of its QOS and of its partition's.
  std::int32_t site_factor = 0;           // This is added to its priority,
  std::int32_t nice = 0;                  // and this is taken off.
  std::optional<std::uint32_t> priority;  // Set outright.

  bool has(pb::Qos::Flag flag) const { return (qos_flags & flag) != 0; }
};

struct TresCharge {
  JobAssoc assoc;
  TresCounts tres;
  TresCounts widest;               // The most of each that it has on any one node.
  std::vector<std::string> nodes;  // Empty until it is placed.
  Time start;
  std::optional<Minutes> time_limit;

  Time end() const { return start + run_length(time_limit); }
};

// TRESBillingWeights, and how they are added up.
class BillingWeights {
 public:
  BillingWeights() = default;
  BillingWeights(const pb::Partition& partition, const PriorityRules& rules);

  bool is_default() const { return weights_.empty(); }
  // Without weights, the CPUs.
  double billing(const TresCounts& tres) const;

 private:
  std::vector<pb::Weight> weights_;
  bool max_tres_ = false;
  bool sum_gres_ = false;
};

// Both leave the times to the caller.
TresCharge charge_for_request(JobAssoc assoc, const pb::Size& size, const BillingWeights& billing_weights);
TresCharge charge_for_shares(JobAssoc assoc, std::span<const pb::NodeShare* const> shares,
                             const BillingWeights& billing_weights);

// What a share counts as, in CPUs, where there are no weights: its CPUs, or as large a part of the node's as it has of
// the node's GPUs, whichever is more.
double dominant_cpus(const pb::NodeShare& share, const pb::Hardware& hardware);

}  // namespace spur
