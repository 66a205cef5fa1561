// Who may change what in an association table. Rights are judged on the records that a transaction has written, so that
// no way of wording a command can get round them.
//
// An administrator may do anything. An operator may too, except to load a file, and to make, unmake or rename an
// administrator. A coordinator runs what is below their account, within that account's own limits. Anyone may choose
// their default account.
#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "accounts/transaction.hpp"

namespace spur {

class Rights {
 public:
  // As the association table is before the change. An error here or below says why not, and nothing else.
  Rights(const AssocTable& assoc_table, std::string user, pb::User::Level level);

  // Turns away, before any work is done on it, what this user cannot be allowed.
  Status check_request(const pb::ChangeAccounts& request) const;
  Status check_transaction(const Transaction& transaction) const;

 private:
  Status check_user(const Transaction::Change& change) const;
  Status check_account(const Transaction::Change& change) const;
  Status check_association(const AssocTable& assoc_table, const Transaction::Change& change) const;

  std::string user_;
  pb::User::Level level_;
  // The accounts that they coordinate, by name and by the id of each one's association.
  std::set<std::string> accounts_;
  std::set<std::uint32_t> associations_;
};

}  // namespace spur
