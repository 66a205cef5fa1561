#include "accounts/rights.hpp"

#include <algorithm>

#include "accounts/edits.hpp"

namespace spur {
namespace {

template <class Names>
bool lists_name(const Names& names, std::string_view name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

// The tightest that binds the account: its own or inherited one, or for a group's limit that of any account above.
std::optional<std::uint64_t> ceiling_for(const AssocTable& assoc_table, std::uint32_t account, const pb::Limit& like) {
  std::optional<std::uint64_t> ceiling;
  for (const auto* level = assoc_table.association(account); level != nullptr;
       level = assoc_table.association(level->parent())) {
    const pb::Limit* limit = find_like(level->limits(), like);
    if (limit == nullptr) continue;
    if (like.scope() != pb::Limit::GROUP) return limit->value();
    ceiling = std::min(ceiling.value_or(UINT64_MAX), limit->value());
  }
  return ceiling;
}

// What an operator has set may stay as it is.
Status check_within_parent(const AssocTable& assoc_table, const pb::Association& before, const pb::Association& after) {
  const pb::Association& parent = *assoc_table.in_force(after.parent());
  for (const pb::Limit& limit : after.limits()) {
    const pb::Limit* old = find_like(before.limits(), limit);
    if (old != nullptr && limit.value() <= old->value()) continue;
    if (limit.value() > ceiling_for(assoc_table, parent.id(), limit).value_or(UINT64_MAX)) {
      return fail("a coordinator cannot raise a limit above that of account '{}'", parent.account());
    }
  }
  if (after.priority() > std::max(before.priority(), parent.priority())) {
    return fail("a coordinator cannot raise a priority above that of account '{}'", parent.account());
  }
  for (const std::string& item : after.qos()) {
    const std::string name = item.substr(is_qos_change(item) ? 1 : 0);
    const bool had_it = lists_name(before.qos(), name) || lists_name(before.qos(), '+' + name);
    if (item.starts_with('-') || had_it || lists_name(parent.qos(), name)) continue;
    return fail("a coordinator cannot grant the QOS '{}', which account '{}' does not have", name, parent.account());
  }
  return {};
}

}  // namespace

Rights::Rights(const AssocTable& assoc_table, std::string user, pb::User::Level level)
    : user_(std::move(user)), level_(level) {
  if (level_ != pb::User::NONE) return;
  for (const auto& [name, account] : assoc_table.accounts()) {
    if (!assoc_table.coordinates(user_, name)) continue;
    accounts_.insert(name);
    associations_.insert(assoc_table.find_exactly("", name)->id());
  }
}

Status Rights::check_request(const pb::ChangeAccounts& request) const {
  if (is_load(request))
    return level_ == pb::User::ADMINISTRATOR ? Status() : fail("only an administrator may load a file");
  if (level_ != pb::User::NONE) return {};
  const pb::AccountEdit& edit = request.edits(0);
  if (edit.entity() == pb::AccountEdit::QOS || edit.entity() == pb::AccountEdit::CLUSTER) {
    return fail("only an operator or an administrator may change a QOS or the cluster");
  }
  if (!accounts_.empty() || (edit.entity() == pb::AccountEdit::USER && edit.verb() == pb::AccountEdit::MODIFY))
    return {};
  return fail("only an operator, an administrator or the account's coordinator may do this");
}

Status Rights::check_transaction(const Transaction& transaction) const {
  if (level_ == pb::User::ADMINISTRATOR) return {};
  if (level_ == pb::User::NONE && !transaction.wiped_associations.empty()) {
    return fail("only an operator or an administrator may reset usage");
  }
  for (const auto& [key, change] : transaction.changes()) {
    if (change.after.has_user()) {
      SPUR_CHECK(check_user(change));
    } else if (level_ == pb::User::NONE) {
      SPUR_CHECK(change.after.has_account() ? check_account(change)
                                            : check_association(transaction.assoc_table(), change));
    }
  }
  return {};
}

// Users come and go with their associations, which are judged for themselves.
Status Rights::check_user(const Transaction::Change& change) const {
  const pb::User& before = change.before.user();
  const pb::User& after = change.after.user();
  if (before.level() != after.level() && std::max(before.level(), after.level()) > level_) {
    return fail("nobody may give or take an AdminLevel above their own");
  }
  if (level_ != pb::User::NONE || change.adds() || change.removes() || after.name() == user_) return {};
  // So that a coordinator can add a user who is there already, and name the default that the user has.
  if (!accounts_.empty() && !change.differs()) return {};
  return fail("a user's default account is for that user or an operator to choose");
}

Status Rights::check_account(const Transaction::Change& change) const {
  if (change.adds() || accounts_.contains(change.after.key())) return {};
  return fail("you do not coordinate account '{}'", change.after.key());
}

Status Rights::check_association(const AssocTable& assoc_table, const Transaction::Change& change) const {
  const pb::Association& before = change.before.association();
  const pb::Association& after = change.after.association();
  for (const pb::Entry* entry : {&change.before, &change.after}) {
    const pb::Association& association = entry->association();
    if (entry->removed() || associations_.contains(association.parent())) continue;
    return fail("you do not coordinate {}account '{}'", association.user().empty() ? "the parent of " : "",
                association.account());
  }
  if (change.after.removed()) return {};
  if (!change.adds() && before.user() != after.user()) return fail("only an operator may rename a user");
  return check_within_parent(assoc_table, before, after);
}

}  // namespace spur
