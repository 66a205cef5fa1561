// The steps that edits of accounts and of users have in common.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "accounts/transaction.hpp"

namespace spur {

// A listing of them all must fit in one message.
constexpr std::size_t kMostAssociations = 100'000;

// The account's own association.
Result<const pb::Association*> existing_account(const AssocTable& assoc_table, std::string_view name);

// With a new id and one share. It is not yet in the association table.
Result<pb::Association> new_association(Transaction& transaction, const pb::Association& parent,
                                        const std::string& account, const std::string& user = {},
                                        const std::string& partition = {});
// With its place in the tree, and nothing that was set on it.
pb::Association as_if_new(const pb::Association& association);

// An account goes with its association, and a user with their last. Those below an account must be among them.
void remove_associations(Transaction& transaction, const AssocTable::Associations& associations);

// Puts another name, or none, wherever an account has that one for a coordinator.
void replace_coordinators(Transaction& transaction, const std::map<std::string, std::string>& successors);

// "C = cluster    A = account    U = user"
std::string describe_association(const Transaction& transaction, const pb::Association& association);

}  // namespace spur
