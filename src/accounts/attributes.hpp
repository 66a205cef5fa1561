// What sacctmgr can show, choose by and set, each declared once. Commands, conditions, listings and dumps all read the
// same row.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "accounts/assoc_table.hpp"
#include "accounts/limit_values.hpp"
#include "base/result.hpp"

namespace spur {

// Bits for the kinds of record that have an attribute.
enum Owners : unsigned { kOfAccount = 1, kOfUser = 2, kOfAssociation = 4, kOfQos = 8, kOfCluster = 16 };

// What one line of a listing is about: an account or a user, perhaps with an association, or an association or a QOS.
struct Subject {
  const AssocTable& assoc_table;
  std::string_view cluster;
  const pb::Account* account = nullptr;
  const pb::User* user = nullptr;
  const pb::Association* association = nullptr;
  const pb::Qos* qos = nullptr;

  unsigned owners() const;
};

// Copies of records, for terms to change. `owners` says which are meant.
struct Settable {
  unsigned owners = 0;
  pb::Account account;
  pb::User user;
  pb::Association association;
  pb::Qos qos;
};

struct Attribute {
  enum class Kind {
    kIdentity,  // It says which record is meant, and is not set as the others are.
    kNumber,
    kText,
    kList,   // Takes += and -=.
    kLimit,  // So does this.
    kUnsupported,
  };

  std::string_view name;  // As a dump spells it.
  std::size_t least = 0;  // The letters that an abbreviation needs.
  std::string_view alias;
  unsigned owners = 0;
  std::string_view header;
  int width = 0;
  Kind kind = Kind::kText;
  std::string (*get)(const Subject&) = nullptr;
  Status (*set)(Settable&, const Term&) = nullptr;
  LimitKind limit;

  // Empty if the subject has none of the records that have it.
  std::string text(const Subject& subject) const;
  // Checks all that can be checked without the association table.
  Status apply(Settable& records, const Term& term) const;
};

std::span<const Attribute> all_attributes();
const Attribute* find_attribute(std::string_view key, unsigned owners);

// "KEY+=VALUE", fit for a message.
std::string spelling_of(const Term& term);

}  // namespace spur
