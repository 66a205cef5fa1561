// What follows "set", or "add": the names of records, and the values to give them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "accounts/conditions.hpp"
#include "accounts/transaction.hpp"

namespace spur {

class RecordSettings {
 public:
  // `kind` is one of Owners. `keys` are those that the caller reads itself, with names(): the identities that it
  // allows, and NewName or RawUsage. Every value is checked here, whether or not any record is to get it.
  static Result<RecordSettings> create(const Terms& terms, unsigned kind, std::initializer_list<std::string_view> keys,
                                       std::string_view cluster);

  // In the order given, each once, and in lower case unless they are users'.
  const std::vector<std::string>& names(std::string_view key) const;
  Result<std::optional<std::string>> one_name(std::string_view key) const;
  bool wipes_usage() const { return wipes_usage_; }
  // Whether it sets anything in those kinds of record.
  bool touches(unsigned owners) const;

  // Each gives the record with its own part of the settings.
  Result<pb::Account> applied_to(pb::Account account) const;
  Result<pb::User> applied_to(pb::User user) const;
  Result<pb::Association> applied_to(pb::Association association) const;
  Result<pb::Qos> applied_to(pb::Qos qos) const;

  // Adds a line to the summary for each that is of those kinds.
  void describe(Transaction& transaction, unsigned owners) const;

 private:
  Status add_names(std::string_view key, const Term& term, bool of_users);
  template <class Record>
  Result<Record> apply(Record Settable::*member, unsigned owner, Record record) const;

  std::vector<std::pair<const Attribute*, Term>> values_;
  std::map<std::string_view, std::vector<std::string>> names_;
  bool wipes_usage_ = false;
};

}  // namespace spur
