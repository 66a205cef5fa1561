// Changes to an association table that are tried out in it, so that each sees those before it, and undone unless they
// are kept. That costs as much as the changes do, where a copy would cost as much as the association table.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "accounts/assoc_table.hpp"
#include "base/result.hpp"

namespace spur {

class Transaction {
 public:
  struct Change {
    pb::Entry before;  // `removed`, if there was none.
    pb::Entry after;
    std::uint32_t line = 0;  // Of the last edit that made it.

    bool adds() const { return before.removed() && !after.removed(); }
    bool removes() const { return after.removed() && !before.removed(); }
    bool differs() const { return before.SerializeAsString() != after.SerializeAsString(); }
  };
  using Changes = std::map<std::pair<pb::Entry::KindCase, std::string>, Change>;

  Transaction(AssocTable& assoc_table, pb::Counters counters, std::string cluster);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  const AssocTable& assoc_table() const { return assoc_table_; }
  const std::string& cluster() const { return cluster_; }
  const pb::Counters& counters() const { return counters_; }
  // One for each record that was written, even with what it had.
  const Changes& changes() const { return changes_; }

  template <class Record>
  void put(Record record) {
    write(entry_of(std::move(record)));
  }
  template <class Record>
  void remove(const Record& record) {
    write(removal_of(entry_of(record)));
  }
  // No id is used twice, since jobs and usage refer to them.
  std::uint32_t new_association_id();
  std::uint32_t new_qos_id();

  // Adds a line to the summary.
  template <class... Args>
  void say(fmt::format_string<Args...> format, Args&&... args) {
    summary += fmt::format(format, std::forward<Args>(args)...) + '\n';
  }
  // A heading with lines under it, if there are any.
  void say_each(std::string_view heading, const std::vector<std::string>& lines);

  void keep() { undo_.clear(); }

  std::uint32_t line = 0;  // In the file that is being loaded, if one is.
  std::string summary;
  // Those whose usage is to be forgotten.
  std::set<std::uint32_t> wiped_associations;
  std::set<std::string> wiped_qos;

 private:
  void write(pb::Entry entry);

  AssocTable& assoc_table_;
  pb::Counters counters_;
  std::string cluster_;
  std::vector<pb::Entry> undo_;
  Changes changes_;
};

// The error, with "line N: " before it unless the line is 0.
Failed fail_at_line(std::uint32_t line, Error error);

}  // namespace spur
