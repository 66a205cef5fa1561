// The columns of sacctmgr's listings: every attribute, and those that follow from the whole tree or from the cluster.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "accounts/attributes.hpp"
#include "cli/sacctmgr/account_words.hpp"
#include "views/table/report.hpp"

namespace spur::cli {

// The controller's answer, as a directory.
struct FetchedAccounts {
  explicit FetchedAccounts(pb::AccountList answer);

  Subject subject() const { return {assoc_table, list.cluster()}; }
  // Each before its children, also where PrivateData has kept out those above.
  AssocTable::Associations associations() const;

  pb::AccountList list;
  AssocTable assoc_table;
};

class AccountColumns {
 public:
  // `kind` is one of Owners. The other arguments must outlive this.
  static Result<AccountColumns> create(std::string_view format, unsigned kind, const FetchedAccounts& accounts,
                                       const ListingWords& words);

  std::vector<ReportColumn> layout() const;
  // `indent` goes before the name of an account.
  Cell cell(std::size_t column, const Subject& subject, std::string_view indent);

  struct Derived;
  // Worked out when first asked for.
  const std::set<std::string>& coordination_of(const Subject& subject);
  std::pair<std::size_t, std::size_t> bounds_of(std::uint32_t association);

  const FetchedAccounts& accounts;
  const ListingWords& words;

 private:
  struct Chosen {
    const Attribute* attribute = nullptr;
    const Derived* derived = nullptr;
    ReportColumn column;
  };
  struct Coordination {
    std::map<std::string, std::set<std::string>> users_by_account;
    std::map<std::string, std::set<std::string>> accounts_by_user;
  };

  AccountColumns(const FetchedAccounts& fetched, const ListingWords& given) : accounts(fetched), words(given) {}

  std::vector<Chosen> chosen_;
  std::optional<Coordination> coordination_;
  std::unordered_map<std::uint32_t, std::pair<std::size_t, std::size_t>> bounds_;
};

// For --help and the manual.
std::string describe_account_columns();

}  // namespace spur::cli
