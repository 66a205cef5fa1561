#include "cli/sacctmgr/account_columns.hpp"

#include "base/text.hpp"
#include "syntax/hostlist.hpp"
#include "syntax/keywords.hpp"
#include "syntax/tres.hpp"
#include "views/table/layout.hpp"

namespace spur::cli {

struct AccountColumns::Derived {
  std::string_view name;
  std::size_t least = 0;
  unsigned owners = 0;
  std::string_view header;
  int width = 0;
  std::string (*text)(AccountColumns&, const Subject&) = nullptr;
};

namespace {

// The number of the protocol of the Slurm release that we follow, which tools compare.
constexpr int kSlurmRpcVersion = 45 << 8;

std::string lineage_of(const AssocTable& assoc_table, const pb::Association& association) {
  const pb::Association* parent = assoc_table.association(association.parent());
  if (parent == nullptr) return "/";
  if (association.user().empty()) return lineage_of(assoc_table, *parent) + association.account() + '/';
  return fmt::format("{}0-{}/{}{}", lineage_of(assoc_table, *parent), association.user(), association.partition(),
                     association.partition().empty() ? "" : "/");
}

std::string qos_ids(AccountColumns& /*columns*/, const Subject& subject) {
  std::vector<std::string> ids;
  for (const std::string& item : subject.association->qos()) {
    const std::size_t sign = is_qos_change(item) ? 1 : 0;
    ids.push_back(item.substr(0, sign) + std::to_string(subject.assoc_table.qos(item.substr(sign))->id()));
  }
  return join(ids, ",");
}

std::string cluster_tres(AccountColumns& columns, const Subject& /*subject*/) {
  TresCounts counts;
  for (const pb::TresAmount& amount : columns.accounts.list.cluster_tres()) counts[amount.tres()] = amount.amount();
  return format_tres_sorted(counts);
}

std::string cluster_nodes(AccountColumns& columns, const Subject& /*subject*/) {
  const auto& names = columns.accounts.list.node_names();
  return fold_hosts(std::vector<std::string>(names.begin(), names.end()));
}

using Columns = AccountColumns;

constexpr AccountColumns::Derived kDerivedColumns[] = {
    {"Coordinators", 3, kOfAccount | kOfUser, "Coord Accounts", 20,
     [](Columns& c, const Subject& s) { return c.words.with_coordinators ? join(c.coordination_of(s), ",") : ""; }},
    {"Lineage", 3, kOfAssociation, "Lineage", -20,
     [](Columns&, const Subject& s) { return lineage_of(s.assoc_table, *s.association); }},
    {"LFT", 3, kOfAssociation, "LFT", 6,
     [](Columns& c, const Subject& s) { return std::to_string(c.bounds_of(s.association->id()).first); }},
    {"RGT", 3, kOfAssociation, "RGT", 6,
     [](Columns& c, const Subject& s) { return std::to_string(c.bounds_of(s.association->id()).second); }},
    {"QOSRawLevel", 4, kOfAssociation, "QOS_RAW", 10, qos_ids},
    {"ControlHost", 8, kOfCluster, "ControlHost", 15,
     [](Columns& c, const Subject&) { return c.accounts.list.control_host(); }},
    {"ControlPort", 8, kOfCluster, "ControlPort", 12,
     [](Columns& c, const Subject&) { return std::to_string(c.accounts.list.control_port()); }},
    {"RPC", 3, kOfCluster, "RPC", 5, [](Columns&, const Subject&) { return std::to_string(kSlurmRpcVersion); }},
    {"NodeCount", 5, kOfCluster, "NodeCount", 9,
     [](Columns& c, const Subject&) { return std::to_string(c.accounts.list.node_names_size()); }},
    {"NodeNames", 5, kOfCluster, "NodeName", 20, cluster_nodes},
    {"TRES", 2, kOfCluster, "TRES", 20, cluster_tres},
};

}  // namespace

FetchedAccounts::FetchedAccounts(pb::AccountList answer) : list(std::move(answer)) {
  if (list.has_gaps()) {
    for (const std::uint32_t id : {kRootUserAssociation, kRootAssociation})
      assoc_table.put(removal_of(entry_of(*assoc_table.association(id))));
    assoc_table.put(removal_of(entry_of(*assoc_table.user(kRootUser))));
    assoc_table.put(removal_of(entry_of(*assoc_table.account(kRootAccount))));
  }
  for (pb::Account& account : *list.mutable_accounts()) assoc_table.put(entry_of(std::move(account)));
  for (pb::User& user : *list.mutable_users()) assoc_table.put(entry_of(std::move(user)));
  for (pb::Association& association : *list.mutable_associations()) assoc_table.put(entry_of(std::move(association)));
  for (pb::Qos& qos : *list.mutable_qos()) assoc_table.put(entry_of(std::move(qos)));
}

AssocTable::Associations FetchedAccounts::associations() const {
  AssocTable::Associations all;
  for (const auto& [id, association] : assoc_table.associations()) {
    if (assoc_table.association(association.parent()) != nullptr) continue;
    const AssocTable::Associations below = assoc_table.subtree(id);
    all.insert(all.end(), below.begin(), below.end());
  }
  return all;
}

Result<AccountColumns> AccountColumns::create(std::string_view format, unsigned kind, const FetchedAccounts& accounts,
                                              const ListingWords& words) {
  AccountColumns columns(accounts, words);
  for (const FieldChoice& field : SPUR_TRY(parse_report_format(format))) {
    // As in Slurm, another entity's column is empty, and no mistake.
    const Attribute* attribute = find_attribute(field.name, kind == kOfQos ? kind : kind | kOfAssociation);
    if (attribute == nullptr) attribute = find_attribute(field.name, ~0U);
    const Derived* derived = attribute == nullptr ? find_keyword(kDerivedColumns, field.name) : nullptr;
    if (attribute == nullptr && derived == nullptr) {
      return fail(Error{.message = fmt::format("Unknown field '{}'", field.name), .cure = "--help lists the fields"});
    }
    ReportColumn column = attribute != nullptr ? ReportColumn{std::string(attribute->header), attribute->width}
                                               : ReportColumn{std::string(derived->header), derived->width};
    if (words.tree && column.header == "Account") column.width = -20;
    column.width = field.width.value_or(column.width);
    columns.chosen_.push_back({attribute, derived, std::move(column)});
  }
  return columns;
}

std::vector<ReportColumn> AccountColumns::layout() const {
  std::vector<ReportColumn> columns;
  columns.reserve(chosen_.size());
  for (const Chosen& chosen : chosen_) columns.push_back(chosen.column);
  return columns;
}

Cell AccountColumns::cell(std::size_t column, const Subject& subject, std::string_view indent) {
  const Chosen& chosen = chosen_[column];
  if (chosen.derived != nullptr) {
    return (chosen.derived->owners & subject.owners()) != 0 ? chosen.derived->text(*this, subject) : "";
  }
  const Attribute& attribute = *chosen.attribute;
  if (words.without_parents && attribute.name.starts_with("Parent")) return "";
  std::string text = attribute.text(subject);
  if (attribute.name == "Accounts") return std::string(indent) + text;
  // Part of a number would be another number.
  const bool is_amount = attribute.kind == Attribute::Kind::kNumber || attribute.kind == Attribute::Kind::kLimit;
  const std::optional<std::int64_t> amount = is_amount ? to_integer<std::int64_t>(text) : std::nullopt;
  return amount ? Cell(*amount) : Cell(std::move(text));
}

const std::set<std::string>& AccountColumns::coordination_of(const Subject& subject) {
  const AssocTable& assoc_table = accounts.assoc_table;
  if (!coordination_) {
    coordination_.emplace();
    for (const pb::Association* association : assoc_table.subtree(kRootAssociation)) {
      if (!association->user().empty()) continue;
      const pb::Account& account = *assoc_table.account(association->account());
      std::set<std::string>& users = coordination_->users_by_account[account.name()];
      if (const pb::Association* parent = assoc_table.association(association->parent())) {
        users = coordination_->users_by_account[parent->account()];
      }
      users.insert(account.coordinators().begin(), account.coordinators().end());
      for (const pb::Association* child : assoc_table.children(association->id())) {
        if (account.users_coordinate() && !child->user().empty()) users.insert(child->user());
      }
      for (const std::string& user : users) coordination_->accounts_by_user[user].insert(account.name());
    }
  }
  return subject.user != nullptr ? coordination_->accounts_by_user[subject.user->name()]
                                 : coordination_->users_by_account[subject.account->name()];
}

// An association is below another if its pair of numbers lies within the other's.
std::pair<std::size_t, std::size_t> AccountColumns::bounds_of(std::uint32_t association) {
  if (bounds_.empty()) {
    std::size_t count = 0;
    const auto number = [&](const auto& recurse, std::uint32_t id) -> void {
      bounds_[id].first = ++count;
      for (const pb::Association* child : accounts.assoc_table.children(id)) recurse(recurse, child->id());
      bounds_[id].second = ++count;
    };
    number(number, kRootAssociation);
  }
  return bounds_[association];
}

std::string describe_account_columns() {
  constexpr std::pair<unsigned, std::string_view> kTitles[] = {{kOfAccount, "an account"},
                                                               {kOfUser, "a user"},
                                                               {kOfAssociation, "an association"},
                                                               {kOfQos, "a QOS"},
                                                               {kOfCluster, "the cluster"}};
  std::string text;
  for (const auto& [owner, title] : kTitles) {
    std::vector<std::string> names;
    for (const Attribute& attribute : all_attributes()) {
      if ((attribute.owners & owner) == 0 || attribute.kind == Attribute::Kind::kUnsupported) continue;
      // The longest would not fit a column, and have a short form.
      const bool is_long = attribute.name.size() > 19 || attribute.kind == Attribute::Kind::kIdentity;
      names.emplace_back(is_long ? attribute.header : attribute.name);
    }
    for (const AccountColumns::Derived& derived : kDerivedColumns) {
      if ((derived.owners & owner) != 0) names.emplace_back(derived.name);
    }
    text += fmt::format("\nKeys and fields of {}:\n{}", title, in_four_columns(names));
  }
  return text;
}

}  // namespace spur::cli
