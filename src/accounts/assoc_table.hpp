// The accounts, users, associations and QOS of a cluster. It always has the account root with its user root, and the
// QOS normal. Names of accounts, partitions and QOS are looked up in lower case, and those of users as they are.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "proto/accounts.pb.h"
#include "proto/store.pb.h"

namespace spur {

constexpr std::string_view kRootAccount = "root";
constexpr std::string_view kRootUser = "root";
constexpr std::string_view kNormalQos = "normal";
constexpr std::uint32_t kRootAssociation = 1;
constexpr std::uint32_t kRootUserAssociation = 2;

// A record as the store and AssocTable::put() take it.
pb::Entry entry_of(pb::Account account);
pb::Entry entry_of(pb::User user);
pb::Entry entry_of(pb::Association association);
pb::Entry entry_of(pb::Qos qos);
pb::Entry removal_of(const pb::Entry& entry);

// Of an item in an association's list of QOS: whether it is "+NAME" or "-NAME".
inline bool is_qos_change(std::string_view item) { return item.starts_with('+') || item.starts_with('-'); }

using LimitList = google::protobuf::RepeatedPtrField<pb::Limit>;

// The one with the same scope, measure and TRES.
const pb::Limit* find_like(const LimitList& limits, const pb::Limit& like);

class AssocTable {
 public:
  template <class Record>
  using ByName = std::map<std::string, Record, std::less<>>;
  using Associations = std::vector<const pb::Association*>;

  AssocTable();
  // Takes the entries that are its own, and passes over the rest.
  void restore(const pb::Records& stored);
  // Adds, replaces or removes one record, with no check. Returns the entry that undoes this.
  pb::Entry put(const pb::Entry& entry);

  // Pointers hold until the next change.
  const ByName<pb::Account>& accounts() const { return accounts_; }
  const ByName<pb::User>& users() const { return users_; }
  const std::map<std::uint32_t, pb::Association>& associations() const { return associations_; }
  const ByName<pb::Qos>& all_qos() const { return qos_; }
  const pb::Account* account(std::string_view name) const;
  const pb::User* user(std::string_view name) const;
  const pb::Association* association(std::uint32_t id) const;
  const pb::Qos* qos(std::string_view name) const;

  // The user's association for that partition, or else the one for any. An empty account is the user's default.
  const pb::Association* find(std::string_view user, std::string_view account, std::string_view partition) const;
  // With no user, the account's own.
  const pb::Association* find_exactly(std::string_view user, std::string_view account,
                                      std::string_view partition = {}) const;
  // With all that it takes from its ancestors: its QOS, its default QOS, its priority, and limits other than GROUP's.
  const pb::Association* in_force(std::uint32_t id) const;

  Associations associations_of(std::string_view user) const;
  // Users and then accounts, each by name.
  Associations children(std::uint32_t id) const;
  // Itself and all below it, each before its children.
  Associations subtree(std::uint32_t id) const;
  // How many are above it.
  std::size_t depth(const pb::Association& association) const;

  pb::User::Level level_of(std::string_view user) const;
  // That account, or one above it.
  bool coordinates(std::string_view user, std::string_view account) const;

 private:
  void index(const pb::Association& association);
  void unindex(const pb::Association& association);

  ByName<pb::Account> accounts_;
  ByName<pb::User> users_;
  std::map<std::uint32_t, pb::Association> associations_;
  ByName<pb::Qos> qos_;

  // By user, account and partition.
  std::map<std::tuple<std::string, std::string, std::string>, std::uint32_t> ids_;
  std::unordered_map<std::uint32_t, std::set<std::uint32_t>> children_;
  mutable std::unordered_map<std::uint32_t, pb::Association> in_force_;  // Those asked for since the last change.
};

}  // namespace spur
