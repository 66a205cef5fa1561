#include "simulate/trace_accounts.hpp"

#include "accounts/edits.hpp"
#include "accounts/tree_edits.hpp"
#include "accounts/validate.hpp"
#include "base/text.hpp"
#include "cli/sacctmgr/dump_file.hpp"

namespace spur::simulate {
namespace {

void provide_qos(Transaction& transaction, const std::string& name) {
  if (name.empty() || transaction.assoc_table().qos(name) != nullptr) return;
  pb::Qos qos;
  qos.set_id(transaction.new_qos_id());
  qos.set_name(name);
  transaction.put(std::move(qos));
  pb::Association root = *transaction.assoc_table().association(kRootAssociation);
  root.add_qos(name);
  transaction.put(std::move(root));
}

Status provide_association(Transaction& transaction, const Submitter& submitter) {
  const AssocTable& assoc_table = transaction.assoc_table();
  if (assoc_table.find(submitter.user, submitter.account, split(submitter.partitions, ',').front()) != nullptr)
    return {};
  const pb::User* known = assoc_table.user(submitter.user);
  std::string name = submitter.account;
  if (name.empty()) name = known != nullptr ? known->default_account() : std::string(kRootAccount);
  if (known == nullptr) {
    pb::User user;
    user.set_name(submitter.user);
    user.set_default_account(name);
    transaction.put(std::move(user));
  }
  if (assoc_table.account(name) == nullptr) {
    pb::Account account;
    account.set_name(name);
    transaction.put(std::move(account));
    transaction.put(SPUR_TRY(new_association(transaction, *assoc_table.association(kRootAssociation), name)));
  }
  transaction.put(SPUR_TRY(new_association(transaction, *assoc_table.find_exactly("", name), name, submitter.user)));
  return {};
}

}  // namespace

Result<pb::Records> accounts_for(const Trace& trace, std::string_view dump, const std::string& cluster) {
  AssocTable assoc_table;
  Transaction transaction(assoc_table, {}, cluster);
  if (!dump.empty()) {
    const pb::ChangeAccounts edits = SPUR_TRY(cli::read_dump(dump, cluster));
    SPUR_CHECK(make_edits(transaction, edits));
    SPUR_CHECK(validate(transaction));
  }
  for (const Submitter& submitter : trace.submitters) {
    provide_qos(transaction, submitter.qos);
    SPUR_CHECK(provide_association(transaction, submitter));
  }
  pb::Records records;
  *records.mutable_counters() = transaction.counters();
  for (const auto& [key, change] : transaction.changes()) *records.add_entries() = change.after;
  return records;
}

}  // namespace spur::simulate
