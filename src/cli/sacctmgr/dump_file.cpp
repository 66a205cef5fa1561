#include "cli/sacctmgr/dump_file.hpp"

#include <algorithm>

#include "accounts/attribute_values.hpp"
#include "base/text.hpp"
#include "cli/sacctmgr/account_words.hpp"
#include "syntax/cursor.hpp"
#include "syntax/keywords.hpp"
#include "syntax/tres.hpp"

namespace spur::cli {
namespace {

constexpr std::string_view kDumpPreface =
    "# For `sacctmgr load FILE`. Each line is a title, a dash and a name, and then settings with colons between them.\n"
    "# Accounts and users belong to the Parent above them, which must be root or an account from an earlier line.\n";

// Slurm's dump has plain numbers where its listings have times or words. Empty for what need not be written.
std::string dumped_value(const Attribute& attribute, const Subject& subject) {
  std::string shown = attribute.text(subject);
  if (shown.empty() || attribute.kind == Attribute::Kind::kIdentity || !attribute.limit.tres.empty()) return "";
  if (attribute.kind == Attribute::Kind::kLimit && attribute.limit.measure == pb::Limit::WALL_MINUTES) {
    pb::Limit like;
    like.set_scope(attribute.limit.scope);
    like.set_measure(attribute.limit.measure);
    return std::to_string(
        find_like(subject.qos != nullptr ? subject.qos->limits() : subject.association->limits(), like)->value());
  }
  if (shown == "parent" && attribute.name == "Fairshare") return std::to_string(kSharesOfParent);
  if (attribute.name == "GraceTime")
    return subject.qos->grace_seconds() == 0 ? "" : std::to_string(subject.qos->grace_seconds());
  if (attribute.name == "UsageFactor")
    return subject.qos->has_usage_factor() ? fmt::format("{:.9f}", subject.qos->usage_factor()) : "";
  const bool is_default = (attribute.name == "AdminLevel" && shown == "None") ||
                          (attribute.name == "PreemptMode" && shown == "cluster") ||
                          (attribute.name == "Priority" && subject.qos != nullptr && shown == "0");
  if (is_default) return "";
  // Slurm's load reads "mem=1.50G" as one megabyte.
  if (attribute.kind == Attribute::Kind::kLimit && shown.find('.') != std::string::npos) {
    if (const Result<TresCounts> counts = parse_tres_list(shown)) shown = format_tres_sorted(*counts, 'M');
  }
  // Slurm's load would end the value at the colon of a GPU type.
  const bool is_amount = attribute.kind == Attribute::Kind::kLimit || attribute.kind == Attribute::Kind::kNumber;
  if (is_amount && shown.find(':') == std::string::npos) return shown;
  return fmt::format("{0}{1}{0}", shown.find('\'') == std::string::npos ? '\'' : '"', shown);
}

std::string dumped_settings(const Subject& subject) {
  std::string text;
  for (const Attribute& attribute : all_attributes()) {
    const std::string value = dumped_value(attribute, subject);
    if (!value.empty()) text += fmt::format(":{}={}", attribute.name, value);
  }
  return text;
}

using NamesByUser = std::map<std::string, std::vector<std::string>>;

std::string dumped_association(const AssocTable& assoc_table, const pb::Association& association,
                               const NamesByUser& realms) {
  if (association.user().empty()) {
    return fmt::format(
        "Account - '{}'{}\n", association.account(),
        dumped_settings({assoc_table, "", assoc_table.account(association.account()), nullptr, &association}));
  }
  const auto realm = realms.find(association.user());
  return fmt::format("User - '{}'{}{}{}\n", association.user(),
                     association.partition().empty() ? "" : fmt::format(":Partition='{}'", association.partition()),
                     realm == realms.end() ? "" : fmt::format(":Coordinator='{}'", join(realm->second, ",")),
                     dumped_settings({assoc_table, "", nullptr, assoc_table.user(association.user()), &association}));
}

// The colons of "gres/gpu:a100=2" and "1:30:00" need no quotes.
bool colon_is_in_value(std::string_view before, std::string_view after) {
  const std::size_t sign = before.find('=');
  if (sign == std::string_view::npos) return false;
  const std::string_view last_item = trim(before.substr(before.find_last_of("=,") + 1));
  if (last_item.empty()) return false;
  if (Cursor(last_item).skip("gres/")) return true;
  return is_number(last_item.substr(last_item.size() - 1)) &&
         is_number(trim(after.substr(0, after.find_first_of(":#"))));
}

// The name and the settings, up to any comment. A quote counts as one only where a value begins.
Result<std::vector<std::string_view>> split_dump_line(std::string_view line) {
  std::vector<std::string_view> pieces;
  std::size_t start = 0;
  for (std::size_t at = 0; at <= line.size(); ++at) {
    const char c = at < line.size() ? line[at] : '#';
    if (c != '\'' && c != '"' && c != ':' && c != '#') continue;
    const std::string_view piece = trim(line.substr(start, at - start));
    if (c == '\'' || c == '"') {
      if (piece.empty() || piece.ends_with('=')) at = line.find(c, at + 1);
      if (at == std::string_view::npos) return fail("a {} is not closed", c);
    } else if (c == '#' || !colon_is_in_value(piece, line.substr(at + 1))) {
      if (!piece.empty() || pieces.empty()) pieces.push_back(piece);
      if (c == '#') break;
      start = at + 1;
    }
  }
  return pieces;
}

void add_named_term(pb::AccountEdit& edit, std::string_view key, const std::string& value) {
  Term& term = *edit.add_set();
  term.set_key(std::string(key));
  term.set_value(value);
}

class DumpReader {
 public:
  explicit DumpReader(const std::optional<std::string>& cluster) : cluster_(cluster) {}

  Status read_line(std::string_view line, std::uint32_t number) {
    if (line.empty() || line.starts_with('#')) return {};
    Cursor cursor(line);
    const std::string title = to_lower(cursor.take_until(" \t-"));
    cursor.take_while(" \t");
    if (!cursor.skip("-")) return misshapen("it does not begin as in \"Account - 'NAME'\"");
    const std::vector<std::string_view> pieces = SPUR_TRY(split_dump_line(cursor.rest()));
    const Term name = read_term(pieces.front(), "Names");
    if (name.key() != "Names" || name.value().empty()) return misshapen("no name follows the dash");
    const std::span<const std::string_view> settings = std::span(pieces).subspan(1);

    if (title == "qos") return declare(pb::AccountEdit::QOS, name.value(), settings, number);
    if (title == "cluster" || title == "machine") {
      if (std::exchange(has_cluster_, true)) return fail("You can only add one cluster at a time.");
      return declare(pb::AccountEdit::CLUSTER, cluster_.value_or(name.value()), settings, number);
    }
    const bool is_account = title == "account" || title == "project";
    if (!is_account && title != "user" && title != "parent") {
      return misshapen("its title is not Cluster, Parent, Account, User or QOS");
    }
    if (!has_cluster_) return fail("You need to specify a cluster name first with 'Cluster - $NAME' in your file");
    if (is_account) return declare(pb::AccountEdit::ACCOUNT, name.value(), settings, number);
    if (title == "user") return declare(pb::AccountEdit::USER, login_name(name.value()), settings, number);
    parent_ = name.value();
    return settings.empty() ? Status() : misshapen("a Parent has no settings");
  }

  // A coordinator's account may be defined further down, so they come last.
  Result<pb::ChangeAccounts> finish() && {
    if (!has_cluster_) return fail("The file has no line 'Cluster - NAME'");
    for (auto& entry : coordinators_) *request_.add_edits() = std::move(entry.second);
    return std::move(request_);
  }

 private:
  static Failed misshapen(std::string cause) {
    return fail(Error{.message = "Misformatted line", .cause = std::move(cause)});
  }

  static void begin(pb::AccountEdit& edit, pb::AccountEdit::Entity entity, const std::string& name,
                    std::uint32_t number) {
    edit.set_verb(pb::AccountEdit::DECLARE);
    edit.set_entity(entity);
    edit.set_line(number);
    add_named_term(edit, "Names", name);
  }

  Status declare(pb::AccountEdit::Entity entity, const std::string& name, std::span<const std::string_view> settings,
                 std::uint32_t number) {
    pb::AccountEdit& edit = *request_.add_edits();
    begin(edit, entity, name, number);
    if (entity == pb::AccountEdit::ACCOUNT) add_named_term(edit, "ParentName", parent_);
    if (entity == pb::AccountEdit::USER) add_named_term(edit, "Accounts", parent_);
    for (const std::string_view setting : settings) {
      Term term = read_term(setting, "");
      if (term.key().empty()) return misshapen(fmt::format("'{}' is not of the form KEY=VALUE", setting));
      if (entity != pb::AccountEdit::USER || !abbreviates(term.key(), "Coordinators", 3)) {
        *edit.add_set() = std::move(term);
      } else if (!term.value().empty() && !coordinators_.contains({name, term.value()})) {
        pb::AccountEdit& coordinator = coordinators_[{name, term.value()}];
        begin(coordinator, pb::AccountEdit::COORDINATOR, name, number);
        add_named_term(coordinator, "Accounts", term.value());
      }
    }
    return {};
  }

  const std::optional<std::string>& cluster_;
  bool has_cluster_ = false;
  std::string parent_{kRootAccount};
  pb::ChangeAccounts request_;
  std::map<std::pair<std::string, std::string>, pb::AccountEdit> coordinators_;  // By user and accounts.
};

}  // namespace

std::string write_dump(const AssocTable& assoc_table, std::string_view cluster) {
  std::string text(kDumpPreface);
  for (const pb::Qos* qos : Conditions().all_qos(assoc_table, cluster)) {
    text += fmt::format("QOS - '{}'{}\n", qos->name(), dumped_settings({.assoc_table = assoc_table, .qos = qos}));
  }
  text += fmt::format(
      "Cluster - '{}'{}\n", cluster,
      dumped_settings({.assoc_table = assoc_table, .association = assoc_table.association(kRootAssociation)}));
  NamesByUser realms;
  for (const auto& [name, account] : assoc_table.accounts()) {
    for (const std::string& user : account.coordinators()) realms[user].push_back(name);
  }
  for (const pb::Association* parent : assoc_table.subtree(kRootAssociation)) {
    const AssocTable::Associations children = assoc_table.children(parent->id());
    if (!children.empty()) text += fmt::format("Parent - '{}'\n", parent->account());
    for (const pb::Association* child : children) text += dumped_association(assoc_table, *child, realms);
  }
  return text;
}

Result<pb::ChangeAccounts> read_dump(std::string_view text, const std::optional<std::string>& cluster) {
  if (text.find('\0') != std::string_view::npos) {
    return fail(Error{.message = "The file is not plain text", .cure = "if it is in UTF-16, save it as UTF-8"});
  }
  std::string plain = without_windows_marks(text);
  std::replace(plain.begin(), plain.end(), '\r', '\n');
  DumpReader reader(cluster);
  std::uint32_t number = 0;
  for (const std::string_view line : split(plain, '\n')) {
    const Status read = reader.read_line(trim(line), ++number);
    if (!read) return fail_in(fmt::format("line {}", number), read.error());
  }
  return std::move(reader).finish();
}

}  // namespace spur::cli
