// sacctmgr's listings, and sshare.
#include "base/erase.hpp"
#include "base/text.hpp"
#include "cluster/accounting/account_requests.hpp"
#include "cluster/accounting/charging.hpp"
#include "cluster/accounting/limits_in_use.hpp"
#include "model/capacity.hpp"

namespace spur {
namespace {

void copy_amounts(const TresCounts& counts, google::protobuf::RepeatedPtrField<pb::TresAmount>& amounts) {
  for (const auto& [tres, count] : counts) {
    pb::TresAmount& amount = *amounts.Add();
    amount.set_tres(tres);
    amount.set_amount(count);
  }
}

void list_named_users(const AssocTable& assoc_table, const pb::ListAccounts& query, pb::AccountList& list) {
  std::set<std::uint32_t> listed;
  for (const std::string& name : std::set<std::string>(query.users().begin(), query.users().end())) {
    if (name.empty() || assoc_table.user(name) == nullptr) continue;
    *list.add_users() = *assoc_table.user(name);
    for (const pb::Association* level : assoc_table.associations_of(name)) {
      for (; level != nullptr && listed.insert(level->id()).second; level = assoc_table.association(level->parent())) {
        *list.add_associations() = *level;
        if (level->user().empty()) *list.add_accounts() = *assoc_table.account(level->account());
      }
    }
  }
}

void list_whole_tree(const AssocTable& assoc_table, bool with_users, pb::AccountList& list) {
  for (const auto& [name, account] : assoc_table.accounts()) *list.add_accounts() = account;
  for (const auto& [id, association] : assoc_table.associations()) {
    if (with_users || association.user().empty()) *list.add_associations() = association;
  }
  if (!with_users) return;
  for (const auto& [name, user] : assoc_table.users()) *list.add_users() = user;
}

// An association that loses those above it takes along what it inherits from them.
void hide_private_records(const State& state, const Visibility& visibility, pb::AccountList& list) {
  if (!visibility.hidden().users && !visibility.hidden().accounts) return;
  list.set_has_gaps(true);
  erase_where(*list.mutable_users(), [&](const pb::User& user) { return !visibility.sees_user(user.name()); });
  erase_where(*list.mutable_accounts(),
              [&](const pb::Account& account) { return !visibility.sees_account(account.name()); });
  erase_where(*list.mutable_associations(),
              [&](const pb::Association& it) { return !visibility.sees_association(it); });
  for (pb::Association& association : *list.mutable_associations()) {
    const pb::Association* parent = state.assoc_table.association(association.parent());
    if (parent != nullptr && !visibility.sees_association(*parent))
      association = *state.assoc_table.in_force(association.id());
  }
  for (pb::Account& account : *list.mutable_accounts()) {
    erase_where(*account.mutable_coordinators(), [&](const std::string& name) { return !visibility.sees_user(name); });
  }
}

// What is left of the time limits of the jobs that run in each association and below it.
std::unordered_map<std::uint32_t, TresCounts> run_minutes_by_association(const State& state) {
  std::unordered_map<std::uint32_t, TresCounts> minutes;
  for (const Job* job : state.jobs_on_nodes()) {
    if (job->state() != pb::JOB_RUNNING) continue;
    const pb::JobRecord& record = job->record();
    const std::uint64_t seconds = std::max<std::int64_t>(record.end_time() - to_epoch(state.now), 0);
    const auto held = exact_amounts(allocated_counts(record));
    for (const auto* level = state.assoc_table.association(record.association()); level != nullptr;
         level = state.assoc_table.association(level->parent())) {
      for (const auto& [tres, amount] : held)
        minutes[level->id()][tres] += static_cast<std::uint64_t>(amount * static_cast<double>(seconds) / 60);
    }
  }
  return minutes;
}

}  // namespace

TresCounts tres_of_cluster(const State& state) {
  TresCounts counts;
  for (const std::string& tres : state.policy().tracked_tres) counts[to_lower(tres)] += 0;
  for (const auto& [name, count] : state.policy().licenses)
    counts[std::string(kLicensePrefix) + to_lower(name)] = count;
  for (const NodeId id : state.nodes_by_name) add_capacity(counts, state.sched_node(id).hardware);
  counts[std::string(kBillingTres)] = amount_of(counts, kCpuTres);
  return counts;
}

Answer list_accounts(const State& state, const Call& call) {
  const pb::ListAccounts& query = call.request.list_accounts();
  const Visibility visibility(state, call.caller);
  if (query.of_accounts() && visibility.hidden().accounts && !visibility.coordinates_any())
    return denied("PrivateData shows an account only to its coordinators");
  pb::Reply reply;
  pb::AccountList& list = *reply.mutable_accounts();
  list.set_cluster(state.site.contact.cluster);
  list.set_control_host(state.site.contact.address.value_or(state.identity.host));
  list.set_control_port(state.site.contact.controller_port);
  for (const auto& [name, qos] : state.assoc_table.all_qos()) *list.add_qos() = qos;
  if (query.users().empty()) {
    list_whole_tree(state.assoc_table, !query.without_users(), list);
  } else {
    list_named_users(state.assoc_table, query, list);
  }
  hide_private_records(state, visibility, list);
  if (!query.with_cluster()) return reply;
  copy_amounts(tres_of_cluster(state), *list.mutable_cluster_tres());
  if (visibility.hidden().nodes) return reply;
  for (const NodeId id : state.nodes_by_name) list.add_node_names(state.sched_node(id).name);
  return reply;
}

Status update_shares(State& state, const Call& call) {
  if (call.request.list_shares().cursor() != 0) return {};
  charge_running_jobs(state);
  state.usage_table.recalculate(state.assoc_table, state.now);
  return {};
}

Answer list_shares(const State& state, const Call& call) {
  const pb::ListShares& query = call.request.list_shares();
  const std::set<std::string> users(query.users().begin(), query.users().end());
  std::set<std::string> accounts;
  for (const std::string& account : query.accounts()) accounts.insert(to_lower(account));
  const Visibility visibility(state, call.caller);

  pb::Reply reply;
  pb::ShareList& list = *reply.mutable_shares();
  if (query.cursor() != 0) {
    list = count_limits_in_use(state, visibility, query.cursor());
    return reply;
  }
  list.set_cluster(state.site.contact.cluster);
  for (const auto& [tres, count] : tres_of_cluster(state)) list.add_tres(tres);
  std::unordered_map<std::uint32_t, TresCounts> run_minutes = run_minutes_by_association(state);
  const double all_usage = state.usage_table.of_association(kRootAssociation).usage();
  for (const pb::Association* association : state.assoc_table.subtree(kRootAssociation)) {
    if (!visibility.sees_shares(*association)) continue;
    if (!accounts.empty() && !accounts.contains(association->account())) continue;
    if (!association->user().empty() && !query.all_users() && !users.contains(association->user())) continue;
    const FairShare share = state.usage_table.fair_share_of(association->id());
    pb::ShareList::Row& row = *list.add_rows();
    *row.mutable_association() =
        query.with_limits_in_use() ? *state.assoc_table.in_force(association->id()) : *association;
    if (const pb::Association* parent = state.assoc_table.association(association->parent());
        parent != nullptr && (!association->user().empty() || visibility.sees_account(parent->account())))
      row.set_parent_account(parent->account());
    *row.mutable_consumption() = state.usage_table.of_association(association->id());
    row.set_normalized_shares(share.shares);
    row.set_normalized_usage(all_usage > 0 ? row.consumption().usage() / all_usage : 0);
    row.set_effective_usage(share.usage);
    row.set_level_fair_share(share.level);
    row.set_fair_share(share.fair_share);
    copy_amounts(run_minutes[association->id()], *row.mutable_run_minutes());
  }
  if (query.with_limits_in_use()) add_qos_rows(state, visibility, list);
  return reply;
}

}  // namespace spur
