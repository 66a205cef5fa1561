// What follows "where": the records that a command of sacctmgr is about.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "accounts/attributes.hpp"

namespace spur {

using Terms = google::protobuf::RepeatedPtrField<Term>;

// Each key must match, by any one of its values. A key with no value matches the records that have none.
class Conditions {
 public:
  // `kind` is one of Owners. Accounts, users and the cluster can be chosen by their associations too.
  static Result<Conditions> create(const Terms& terms, unsigned kind);

  // Whether one of them is about associations.
  bool narrows_associations() const;
  // The values of that key, if it was given.
  const std::set<std::string>* values_of(std::string_view key) const;
  void replace_values(std::string_view key, std::set<std::string> values);

  // Conditions on associations count only for a subject that has one.
  bool admits(const Subject& subject) const;

  // In the order of their names, or for QOS of their ids.
  std::vector<const pb::Account*> accounts(const AssocTable& assoc_table, std::string_view cluster) const;
  std::vector<const pb::User*> users(const AssocTable& assoc_table, std::string_view cluster) const;
  std::vector<const pb::Qos*> all_qos(const AssocTable& assoc_table, std::string_view cluster) const;
  // Those of the candidates that are admitted with what they inherit.
  AssocTable::Associations among(const AssocTable::Associations& candidates, Subject subject) const;

 private:
  template <class Record, class Describe>
  std::vector<const Record*> choose(const AssocTable::ByName<Record>& records, Describe subject_of) const;

  unsigned kind_ = 0;
  std::map<const Attribute*, std::set<std::string>> wanted_;
};

// Like find_attribute(), among those of that kind of record and its associations. Name, and the kind's own word, such
// as Account for accounts, give the same row.
const Attribute* find_attribute_for(std::string_view key, unsigned kind);

}  // namespace spur
