// Users, and their associations with accounts.
#include "accounts/edits.hpp"
#include "accounts/settings.hpp"
#include "accounts/tree_edits.hpp"

namespace spur {
namespace {

struct ChosenUser {
  pb::User user;
  std::vector<std::uint32_t> associations;  // At least one.
};

std::vector<ChosenUser> chosen_users(const Transaction& transaction, const Conditions& where) {
  const AssocTable& assoc_table = transaction.assoc_table();
  std::vector<ChosenUser> chosen;
  for (const pb::User* user : where.users(assoc_table, transaction.cluster())) {
    ChosenUser one{*user};
    const Subject subject{assoc_table, transaction.cluster(), nullptr, user};
    for (const pb::Association* association : where.among(assoc_table.associations_of(user->name()), subject)) {
      one.associations.push_back(association->id());
    }
    if (!one.associations.empty()) chosen.push_back(std::move(one));
  }
  return chosen;
}

pb::User default_user(const std::string& name, const std::string& first_account) {
  pb::User user;
  user.set_name(name);
  user.set_default_account(first_account);
  if (name == kRootUser) user.set_level(pb::User::ADMINISTRATOR);
  return user;
}

// Gives a line for each association that is new.
Result<std::vector<std::string>> associate(Transaction& transaction, const std::string& user,
                                           const std::vector<std::string>& accounts, const RecordSettings& settings) {
  std::vector<std::string> partitions = settings.names("Partitions");
  if (partitions.empty()) partitions.emplace_back();
  std::vector<std::string> lines;
  for (const std::string& account : accounts) {
    const pb::Association& parent = *SPUR_TRY(existing_account(transaction.assoc_table(), account));
    for (const std::string& partition : partitions) {
      if (transaction.assoc_table().find_exactly(user, account, partition) != nullptr) continue;
      const pb::Association bare = SPUR_TRY(new_association(transaction, parent, account, user, partition));
      transaction.put(SPUR_TRY(settings.applied_to(bare)));
      lines.push_back(fmt::format("U = {:<9} A = {:<10} C = {:<10}{}", user, account, transaction.cluster(),
                                  partition.empty() ? "" : fmt::format(" P = {:<10}", partition)));
    }
  }
  return lines;
}

Status rename_user(Transaction& transaction, const std::string& old_name, const std::string& name) {
  const AssocTable& assoc_table = transaction.assoc_table();
  if (assoc_table.user(name) != nullptr) return fail("There is a user '{}' already", name);
  pb::User user = *assoc_table.user(old_name);
  transaction.remove(user);
  user.set_name(name);
  transaction.put(std::move(user));
  for (const pb::Association* old : assoc_table.associations_of(old_name)) {
    pb::Association association = *old;
    association.set_user(name);
    transaction.put(std::move(association));
  }
  replace_coordinators(transaction, {{old_name, name}});
  return {};
}

}  // namespace

Status add_users(Transaction& transaction, const pb::AccountEdit& edit) {
  const RecordSettings settings = SPUR_TRY(RecordSettings::create(
      edit.set(), kOfUser, {"Names", "Accounts", "Partitions", "Clusters"}, transaction.cluster()));
  if (settings.names("Names").empty()) return fail("Need name of user to add.");
  std::vector<std::string> accounts = settings.names("Accounts");
  const std::string given_default = SPUR_TRY(settings.applied_to(pb::User())).default_account();
  if (accounts.empty() && !given_default.empty()) accounts.push_back(given_default);
  if (accounts.empty()) return fail("Need name of account to add user to.");

  std::vector<std::string> users;
  std::vector<std::string> associations;
  for (const std::string& name : settings.names("Names")) {
    const std::vector<std::string> added = SPUR_TRY(associate(transaction, name, accounts, settings));
    associations.insert(associations.end(), added.begin(), added.end());
    const pb::User* known = transaction.assoc_table().user(name);
    if (known == nullptr) users.push_back(name);
    if (known == nullptr || (settings.touches(kOfUser) && !added.empty())) {
      transaction.put(SPUR_TRY(settings.applied_to(known != nullptr ? *known : default_user(name, accounts.front()))));
    }
  }
  if (associations.empty()) return {};
  transaction.say_each("Adding User(s)", users);
  if (settings.touches(kOfUser)) transaction.say(" Settings =");
  settings.describe(transaction, kOfUser);
  transaction.say_each("Associations =", associations);
  transaction.say(" Non Default Settings");
  settings.describe(transaction, kOfAssociation);
  return {};
}

Status modify_users(Transaction& transaction, const pb::AccountEdit& edit) {
  const RecordSettings settings =
      SPUR_TRY(RecordSettings::create(edit.set(), kOfUser, {"NewName", "RawUsage"}, transaction.cluster()));
  const std::optional<std::string> new_name = SPUR_TRY(settings.one_name("NewName"));
  const std::vector<ChosenUser> chosen = chosen_users(transaction, SPUR_TRY(Conditions::create(edit.where(), kOfUser)));
  if (new_name && chosen.size() > 1) return fail("You can only change the name of one user at a time.");

  std::vector<std::string> users;
  std::vector<std::string> associations;
  for (const ChosenUser& one : chosen) {
    for (const std::uint32_t id : one.associations) {
      if (!settings.touches(kOfAssociation) && !settings.wipes_usage()) break;
      const pb::Association association = *transaction.assoc_table().association(id);
      if (settings.touches(kOfAssociation)) transaction.put(SPUR_TRY(settings.applied_to(association)));
      if (settings.wipes_usage()) transaction.wiped_associations.insert(id);
      associations.push_back(describe_association(transaction, association));
    }
    if (settings.touches(kOfUser)) transaction.put(SPUR_TRY(settings.applied_to(one.user)));
    if (new_name) SPUR_CHECK(rename_user(transaction, one.user.name(), *new_name));
    if (settings.touches(kOfUser) || new_name) users.push_back(one.user.name());
  }
  transaction.say_each("Modified users...", users);
  transaction.say_each("Modified user associations...", associations);
  return {};
}

Status remove_users(Transaction& transaction, const pb::AccountEdit& edit) {
  const Conditions where = SPUR_TRY(Conditions::create(edit.where(), kOfUser));
  const std::vector<ChosenUser> chosen = chosen_users(transaction, where);
  AssocTable::Associations associations;
  std::vector<std::string> lines;
  for (const ChosenUser& one : chosen) {
    for (const std::uint32_t id : one.associations) {
      associations.push_back(transaction.assoc_table().association(id));
      if (where.narrows_associations()) lines.push_back(describe_association(transaction, *associations.back()));
    }
  }
  remove_associations(transaction, associations);
  std::vector<std::string> users;
  for (const ChosenUser& one : chosen) {
    if (transaction.assoc_table().user(one.user.name()) == nullptr) users.push_back(one.user.name());
  }
  transaction.say_each("Deleting user associations...", lines);
  transaction.say_each("Deleting users...", users);
  return {};
}

Status declare_user(Transaction& transaction, const pb::AccountEdit& edit, bool afresh) {
  const AssocTable& assoc_table = transaction.assoc_table();
  const RecordSettings settings =
      SPUR_TRY(RecordSettings::create(edit.set(), kOfUser, {"Names", "Accounts", "Partitions"}, transaction.cluster()));
  const std::optional<std::string> name = SPUR_TRY(settings.one_name("Names"));
  const std::optional<std::string> account = SPUR_TRY(settings.one_name("Accounts"));
  if (!name || !account) return fail("Need name of user to add.");
  const std::vector<std::string>& partitions = settings.names("Partitions");
  if (partitions.size() > 1) return fail("Partition takes one name");

  if (const pb::Association* known =
          assoc_table.find_exactly(*name, *account, partitions.empty() ? "" : partitions[0])) {
    transaction.put(SPUR_TRY(settings.applied_to(afresh ? as_if_new(*known) : *known)));
  } else {
    SPUR_CHECK(associate(transaction, *name, {*account}, settings));
  }
  // A user's later lines add to the first.
  const bool seen = transaction.changes().contains({pb::Entry::kUser, *name});
  const pb::User* user = assoc_table.user(*name);
  const bool is_new = user == nullptr || (afresh && !seen);
  transaction.put(SPUR_TRY(settings.applied_to(is_new ? default_user(*name, *account) : *user)));
  return {};
}

}  // namespace spur
