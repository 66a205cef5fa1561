// What sacctmgr's add, modify, delete and load do to an association table, and the summary that it prints of that.
// Nothing here asks who wants it, or whether the whole is sound afterwards: rights.hpp and soundness.hpp do.
#pragma once

#include "accounts/transaction.hpp"

namespace spur {

// Whether there was anything to do. An error from a loaded file names its line.
Result<bool> make_edits(Transaction& transaction, const pb::ChangeAccounts& request);

// Whether it is more than one command can ask for.
bool is_load(const pb::ChangeAccounts& request);

// One edit each. For those that are declared, `afresh` puts back the defaults of all that the edit does not set.
Status add_accounts(Transaction& transaction, const pb::AccountEdit& edit);
Status modify_accounts(Transaction& transaction, const pb::AccountEdit& edit);
Status remove_accounts(Transaction& transaction, const pb::AccountEdit& edit);
Status declare_account(Transaction& transaction, const pb::AccountEdit& edit, bool afresh);
Status add_cluster(Transaction& transaction, const pb::AccountEdit& edit);
Status modify_cluster(Transaction& transaction, const pb::AccountEdit& edit);
Status declare_cluster(Transaction& transaction, const pb::AccountEdit& edit, bool afresh);
Status add_coordinators(Transaction& transaction, const pb::AccountEdit& edit);
Status remove_coordinators(Transaction& transaction, const pb::AccountEdit& edit);
Status add_users(Transaction& transaction, const pb::AccountEdit& edit);
Status modify_users(Transaction& transaction, const pb::AccountEdit& edit);
Status remove_users(Transaction& transaction, const pb::AccountEdit& edit);
Status declare_user(Transaction& transaction, const pb::AccountEdit& edit, bool afresh);
Status add_qos(Transaction& transaction, const pb::AccountEdit& edit);
Status modify_qos(Transaction& transaction, const pb::AccountEdit& edit);
Status remove_qos(Transaction& transaction, const pb::AccountEdit& edit);
Status declare_qos(Transaction& transaction, const pb::AccountEdit& edit, bool afresh);

}  // namespace spur
