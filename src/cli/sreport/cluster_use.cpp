#include "cli/sreport/cluster_use.hpp"

#include <algorithm>
#include <tuple>

#include "base/text.hpp"
#include "client/queries.hpp"
#include "views/rows/tres.hpp"

namespace spur::cli {
namespace {

// Sums of jobs that are alike are added up as the pages come, so a long history takes no more memory than a short one.
using SumKey = std::tuple<std::uint32_t, std::string, std::string, std::string, std::string, std::uint64_t>;
using SumIndex = std::map<SumKey, pb::UsageSum*>;

void join_sum(pb::UsageSums& all, SumIndex& index, const pb::UsageSum& more) {
  pb::UsageSum*& sum = index[{more.uid(), more.user(), more.account(), more.wckey(), more.reservation(), more.size()}];
  if (sum == nullptr) {
    sum = &(*all.add_sums() = more);
    return;
  }
  sum->set_jobs(sum->jobs() + more.jobs());
  auto& seconds = *sum->mutable_seconds();
  for (const pb::Amount& amount : more.seconds()) {
    const auto same =
        std::find_if(seconds.begin(), seconds.end(), [&](const pb::Amount& it) { return it.tres() == amount.tres(); });
    same == seconds.end() ? void(*seconds.Add() = amount) : same->set_count(same->count() + amount.count());
  }
}

void join_page(pb::UsageSums& all, SumIndex& index, const pb::UsageSums& page) {
  for (const pb::UsageSum& sum : page.sums()) join_sum(all, index, sum);
  all.set_next(page.next());
  for (int i = 0; i < std::min(all.hours_size(), page.hours_size()); ++i) {
    pb::UsageSums::Hour& hour = *all.mutable_hours(i);
    hour.set_held_cpu_seconds(hour.held_cpu_seconds() + page.hours(i).held_cpu_seconds());
    hour.set_awaited_cpu_seconds(hour.awaited_cpu_seconds() + page.hours(i).awaited_cpu_seconds());
  }
}

Result<pb::UsageSums> fetch_usage(ControllerClient& controller, pb::SumUsage first_query) {
  pb::Request request;
  pb::SumUsage& query = *request.mutable_sum_usage() = std::move(first_query);
  pb::UsageSums all = SPUR_TRY(controller.call(request)).usage();
  SumIndex index;
  for (const pb::UsageSum& sum : std::exchange(*all.mutable_sums(), {})) join_sum(all, index, sum);
  // The present moves on, and every page must be of the same period.
  query.set_since(all.since());
  query.set_until(all.until());
  while (all.next() != 0) {
    query.set_cursor(all.next());
    join_page(all, index, SPUR_TRY(controller.call(request)).usage());
  }
  return all;
}

}  // namespace

ClusterUse::ClusterUse(pb::UsageSums usage, const pb::NodeList& nodes, const pb::AccountList& accounts)
    : usage_(std::move(usage)) {
  for (pb::UsageSum& sum : *usage_.mutable_sums()) {
    sum.set_account(sum.account().empty() ? std::string(kTopAccount) : to_lower(sum.account()));
  }
  for (const pb::NodeInfo& node : nodes.nodes()) {
    add_hardware(node_capacity_[node.record().name()], node.hardware());
    add_hardware(capacity_, node.hardware());
  }
  // Licences belong to no node.
  for (const auto& tres : accounts.cluster_tres()) capacity_.try_emplace(tres.tres(), tres.amount());

  std::map<std::uint32_t, std::string> by_id;
  for (const pb::Association& association : accounts.associations()) by_id[association.id()] = association.account();
  for (const pb::Association& association : accounts.associations()) {
    if (association.user().empty() && association.parent() != 0) {
      parents_[association.account()] = by_id[association.parent()];
    }
  }
}

Result<ClusterUse> ClusterUse::fetch(ControllerClient& controller, pb::SumUsage query, View& view) {
  pb::UsageSums usage = SPUR_TRY(fetch_usage(controller, std::move(query)));
  // The sizes of the nodes are enough here, and PrivateData leaves those.
  pb::ListNodes sizes;
  sizes.set_without_nodes(true);
  sizes.set_without_partitions(true);
  const pb::NodeList nodes = SPUR_TRY(fetch_nodes(controller, std::move(sizes), view));
  pb::Request request;
  request.mutable_list_accounts()->set_without_users(true);
  request.mutable_list_accounts()->set_with_cluster(true);
  return ClusterUse(std::move(usage), nodes, SPUR_TRY(controller.call(std::move(request))).accounts());
}

std::uint64_t ClusterUse::seconds_within(std::int64_t start, std::int64_t end) const {
  return std::max<std::int64_t>(0, std::min(end, usage_.until()) - std::max(start, usage_.since()));
}

std::uint64_t ClusterUse::capacity_of(const std::string& node, std::string_view tres) const {
  const auto entry = node_capacity_.find(node);
  return entry == node_capacity_.end() ? 0 : amount_of(entry->second, tres);
}

std::uint64_t ClusterUse::possible_seconds(std::string_view tres) const {
  return amount_of(capacity_, tres) * (usage_.until() - usage_.since());
}

std::vector<std::string> ClusterUse::lineage(const std::string& account) const {
  std::vector<std::string> line{account};
  while (line.back() != kTopAccount) {
    const auto parent = parents_.find(line.back());
    line.push_back(parent != parents_.end() ? parent->second : std::string(kTopAccount));
  }
  std::reverse(line.begin(), line.end());
  return line;
}

std::uint64_t seconds_of(const pb::UsageSum& sum, std::string_view tres) {
  for (const pb::Amount& amount : sum.seconds()) {
    if (amount.tres() == tres) return amount.count();
  }
  return 0;
}

void add_seconds(TresCounts& total, const pb::UsageSum& sum) {
  for (const pb::Amount& amount : sum.seconds()) total[amount.tres()] += amount.count();
}

}  // namespace spur::cli
