// All that a report is worked out from: what jobs held in the period, what the cluster has, and its tree of accounts.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "client/controller_client.hpp"
#include "model/tres.hpp"
#include "views/table/view.hpp"

namespace spur::cli {

constexpr std::string_view kTopAccount = "root";

class ClusterUse {
 public:
  // The pages of `usage` have been joined.
  ClusterUse(pb::UsageSums usage, const pb::NodeList& nodes, const pb::AccountList& accounts);

  static Result<ClusterUse> fetch(ControllerClient& controller, pb::SumUsage query, View& view);

  // Jobs without an account have the one at the top.
  const pb::UsageSums& usage() const { return usage_; }
  // How much of a stretch of time lies in the period.
  std::uint64_t seconds_within(std::int64_t start, std::int64_t end) const;

  // As the cluster is now.
  const TresCounts& capacity() const { return capacity_; }
  std::uint64_t capacity_of(const std::string& node, std::string_view tres) const;
  // What the whole cluster could have given in the period.
  std::uint64_t possible_seconds(std::string_view tres) const;

  // From the top down to the account itself. One that the cluster does not know hangs from the top.
  std::vector<std::string> lineage(const std::string& account) const;

 private:
  pb::UsageSums usage_;
  TresCounts capacity_;
  std::map<std::string, TresCounts> node_capacity_;
  std::map<std::string, std::string> parents_;
};

void add_seconds(TresCounts& total, const pb::UsageSum& sum);
std::uint64_t seconds_of(const pb::UsageSum& sum, std::string_view tres);

}  // namespace spur::cli
