#include "accounts/validate.hpp"

#include <algorithm>

#include "accounts/tree_edits.hpp"
#include "base/text.hpp"

namespace spur {
namespace {

Status check_root_remains(const AssocTable& assoc_table) {
  const pb::Association* of_root = assoc_table.association(kRootUserAssociation);
  if (of_root != nullptr && of_root->user() == kRootUser &&
      assoc_table.level_of(kRootUser) == pb::User::ADMINISTRATOR) {
    return {};
  }
  return fail("You are not allowed to remove, rename or demote the root user.");
}

Status check_qos_exists(const AssocTable& assoc_table, std::string_view item) {
  const std::string_view name = item.substr(is_qos_change(item) ? 1 : 0);
  if (name.empty() || assoc_table.qos(name) != nullptr) return {};
  return fail(Error{.message = fmt::format("You gave a bad qos '{}'.", name),
                    .cure = fmt::format("add it first, with `sacctmgr add qos {}`", name)});
}

Status check_no_preemption_loop(const AssocTable& assoc_table, const pb::Qos& start) {
  std::set<std::string_view> reached;
  std::vector<const pb::Qos*> waiting{&start};
  while (!waiting.empty()) {
    const pb::Qos& qos = *waiting.back();
    waiting.pop_back();
    for (const std::string& name : qos.preempts()) {
      if (name == start.name()) {
        return fail(Error{.message = "QOS Preemption loop detected",
                          .cause = fmt::format("'{}' would preempt '{}', and be preempted by it, directly or through "
                                               "others",
                                               qos.name(), name)});
      }
      const pb::Qos* victim = assoc_table.qos(name);
      if (victim != nullptr && reached.insert(name).second) waiting.push_back(victim);
    }
  }
  return {};
}

Status check_default_account(const AssocTable& assoc_table, const std::string& name) {
  const pb::User* user = assoc_table.user(name);
  if (user == nullptr) return {};
  const AssocTable::Associations own = assoc_table.associations_of(name);
  if (std::any_of(own.begin(), own.end(), [&](const auto* one) { return one->account() == user->default_account(); })) {
    return {};
  }
  return fail(Error{.message = fmt::format("User '{}' would not be associated with their default account '{}'", name,
                                           user->default_account()),
                    .cure = "first add the user to that account, or give them another DefaultAccount"});
}

// `checked` spares a large load from going down each subtree once for every account above it.
Status check_default_qos_below(const Transaction& transaction, std::uint32_t id, std::set<std::uint32_t>& checked) {
  if (!checked.insert(id).second) return {};
  const pb::Association& whole = *transaction.assoc_table().in_force(id);
  const std::string& wanted = whole.default_qos();
  if (!wanted.empty() && std::find(whole.qos().begin(), whole.qos().end(), wanted) == whole.qos().end()) {
    return fail(
        Error{.message = "These associations don't have access to their default qos.",
              .cause = fmt::format("DefQOS = {:<10} {}", wanted, trim(describe_association(transaction, whole))),
              .cure = "set QOS and DefaultQOS in one command, so that the list has the default"});
  }
  for (const pb::Association* child : transaction.assoc_table().children(id)) {
    SPUR_CHECK(check_default_qos_below(transaction, child->id(), checked));
  }
  return {};
}

Status check_change(const Transaction& transaction, const Transaction::Change& change,
                    std::set<std::uint32_t>& checked) {
  const AssocTable& assoc_table = transaction.assoc_table();
  if (change.after.has_user()) return check_default_account(assoc_table, change.after.key());
  if (change.after.removed()) return check_default_account(assoc_table, change.before.association().user());
  if (change.after.has_qos()) {
    for (const std::string& name : change.after.qos().preempts()) SPUR_CHECK(check_qos_exists(assoc_table, name));
    return check_no_preemption_loop(assoc_table, change.after.qos());
  }
  if (!change.after.has_association()) return {};
  return check_default_qos_below(transaction, change.after.association().id(), checked);
}

}  // namespace

Status validate(const Transaction& transaction) {
  SPUR_CHECK(check_root_remains(transaction.assoc_table()));
  for (const auto& [key, change] : transaction.changes()) {
    const pb::Association& association = change.after.association();
    Status named = check_qos_exists(transaction.assoc_table(), association.default_qos());
    for (const std::string& item : association.qos()) {
      if (named) named = check_qos_exists(transaction.assoc_table(), item);
    }
    if (!named) return fail_at_line(change.line, named.error());
  }
  std::set<std::uint32_t> checked;
  for (const auto& [key, change] : transaction.changes()) {
    if (const Status sound = check_change(transaction, change, checked); !sound)
      return fail_at_line(change.line, sound.error());
  }
  return {};
}

}  // namespace spur
