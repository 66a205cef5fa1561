#include "accounts/edits.hpp"

#include <algorithm>

#include "accounts/tree_edits.hpp"

namespace spur {
namespace {

using Edit = pb::AccountEdit;

constexpr int kMostTerms = 256;

struct EntityEdits {
  Edit::Entity entity;
  Status (*add)(Transaction&, const Edit&);
  Status (*modify)(Transaction&, const Edit&);
  Status (*remove)(Transaction&, const Edit&);
  Status (*declare)(Transaction&, const Edit&, bool afresh);
};

constexpr EntityEdits kEntityEdits[] = {
    {Edit::ACCOUNT, add_accounts, modify_accounts, remove_accounts, declare_account},
    {Edit::USER, add_users, modify_users, remove_users, declare_user},
    {Edit::QOS, add_qos, modify_qos, remove_qos, declare_qos},
    {Edit::CLUSTER, add_cluster, modify_cluster,
     [](Transaction&, const Edit&) -> Status { return fail("A controller cannot remove its own cluster"); },
     declare_cluster},
    {Edit::COORDINATOR, add_coordinators,
     [](Transaction&, const Edit&) -> Status { return fail("Coordinators are added and deleted, not modified"); },
     remove_coordinators,
     [](Transaction& transaction, const Edit& edit, bool) { return add_coordinators(transaction, edit); }},
};

Status make_edit(Transaction& transaction, const Edit& edit, bool afresh) {
  if (edit.where_size() + edit.set_size() > kMostTerms) return fail("A command has at most {} terms", kMostTerms);
  for (const EntityEdits& edits : kEntityEdits) {
    if (edits.entity != edit.entity()) continue;
    if (edit.verb() == Edit::ADD) return edits.add(transaction, edit);
    if (edit.verb() == Edit::DECLARE) return edits.declare(transaction, edit, afresh);
    if (edit.verb() == Edit::MODIFY) {
      return edit.set().empty() ? fail("You didn't give me anything to set") : edits.modify(transaction, edit);
    }
    if (edit.verb() == Edit::REMOVE) {
      return edit.where().empty() ? fail("No conditions given to remove, not executing.")
                                  : edits.remove(transaction, edit);
    }
  }
  return fail(Error{.message = "Invalid RPC received", .cause = "the command may be newer than the controller"});
}

// Each declared association has its parent declared too, or else keeps it, so that the tree stays whole.
void remove_undeclared(Transaction& transaction) {
  const AssocTable& assoc_table = transaction.assoc_table();
  std::set<std::uint32_t> kept{kRootAssociation, kRootUserAssociation};
  for (const auto& [key, change] : transaction.changes()) {
    const pb::Association* level = assoc_table.association(change.after.association().id());
    while (level != nullptr && kept.insert(level->id()).second) level = assoc_table.association(level->parent());
  }
  AssocTable::Associations others;
  for (const auto& [id, association] : assoc_table.associations()) {
    if (!kept.contains(id)) others.push_back(&association);
  }
  transaction.line = 0;
  remove_associations(transaction, others);
}

// A file's lines are too many to repeat. What it removes is named, as that is what its reader has not seen.
void summarise_load(Transaction& transaction) {
  transaction.summary.clear();
  constexpr std::pair<pb::Entry::KindCase, std::string_view> kKinds[] = {{pb::Entry::kQos, "QOS"},
                                                                         {pb::Entry::kAccount, "Accounts"},
                                                                         {pb::Entry::kUser, "Users"},
                                                                         {pb::Entry::kAssociation, "Associations"}};
  for (const auto& [kind, title] : kKinds) {
    std::size_t added = 0;
    std::size_t modified = 0;
    std::vector<std::string> removed;
    for (const auto& [key, change] : transaction.changes()) {
      if (key.first != kind || !change.differs()) continue;
      if (!change.removes()) {
        ++(change.adds() ? added : modified);
      } else {
        const bool has_name = kind != pb::Entry::kAssociation;
        removed.push_back(has_name ? key.second : describe_association(transaction, change.before.association()));
      }
    }
    if (added + modified + removed.size() == 0) continue;
    transaction.say(" {}: {} added, {} modified, {} deleted", title, added, modified, removed.size());
    for (const std::string& name : removed) transaction.say("  Deleting {}", name);
  }
}

}  // namespace

Result<bool> make_edits(Transaction& transaction, const pb::ChangeAccounts& request) {
  const auto& edits = request.edits();
  // QOS go last, when the associations that a clean load drops no longer name them.
  const auto removals =
      std::find_if(edits.begin(), edits.end(), [](const Edit& e) { return e.verb() == Edit::REMOVE; });
  const auto make_all = [&](auto first, auto last) -> Status {
    for (; first != last; ++first) {
      transaction.line = first->line();
      if (const Status made = make_edit(transaction, *first, request.clean()); !made) {
        return fail_at_line(transaction.line, made.error());
      }
    }
    return {};
  };
  SPUR_CHECK(make_all(edits.begin(), removals));
  if (request.clean()) remove_undeclared(transaction);
  SPUR_CHECK(make_all(removals, edits.end()));
  if (is_load(request)) summarise_load(transaction);
  return !transaction.summary.empty();
}

bool is_load(const pb::ChangeAccounts& request) {
  return request.clean() || request.edits_size() != 1 || request.edits(0).verb() == Edit::DECLARE;
}

}  // namespace spur
