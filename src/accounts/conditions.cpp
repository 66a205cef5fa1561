#include "accounts/conditions.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "syntax/keywords.hpp"

namespace spur {
namespace {

bool names_users(const Attribute& attribute, unsigned kind) {
  return attribute.name == "Users" || (attribute.name == "Names" && kind == kOfUser);
}

std::vector<std::string> comparable_items(const Attribute& attribute, unsigned kind, const std::string& text) {
  std::vector<std::string> items = split_list(names_users(attribute, kind) ? text : to_lower(text));
  if (items.empty()) items.emplace_back();
  return items;
}

// As a listing would show it, so that MaxWall=60 finds 01:00:00.
Result<std::string> as_shown(const Attribute& attribute, unsigned kind, const Term& term) {
  if (attribute.kind == Attribute::Kind::kIdentity || attribute.name == "QOS") return term.value();
  Settable records{.owners = kind};
  SPUR_CHECK(attribute.apply(records, term));
  const AssocTable none;
  return attribute.text(
      {none, "", &records.account, &records.user, &records.association, kind == kOfQos ? &records.qos : nullptr});
}

}  // namespace

const Attribute* find_attribute_for(std::string_view key, unsigned kind) {
  const Attribute* found = find_attribute(key, kind == kOfQos ? kind : kind | kOfAssociation);
  const std::string_view own = kind == kOfAccount ? "Accounts" : kind == kOfUser ? "Users" : "Clusters";
  const bool is_own_word = kind == kOfQos ? abbreviates(key, "QosLevel", 1)
                                          : kind != kOfAssociation && found != nullptr && found->name == own;
  return is_own_word ? find_attribute("Names", kind) : found;
}

Result<Conditions> Conditions::create(const Terms& terms, unsigned kind) {
  Conditions conditions;
  conditions.kind_ = kind;
  for (const Term& term : terms) {
    const Attribute* attribute = find_attribute_for(term.key(), kind);
    if (attribute == nullptr || term.sign() != Term::EQUALS) return fail("Unknown condition: {}", spelling_of(term));
    const auto items = comparable_items(*attribute, kind, SPUR_TRY(as_shown(*attribute, kind, term)));
    conditions.wanted_[attribute].insert(items.begin(), items.end());
  }
  return conditions;
}

bool Conditions::narrows_associations() const {
  return std::any_of(wanted_.begin(), wanted_.end(), [&](const auto& one) { return (one.first->owners & kind_) == 0; });
}

const std::set<std::string>* Conditions::values_of(std::string_view key) const {
  const auto found = wanted_.find(find_attribute_for(key, kind_));
  return found == wanted_.end() ? nullptr : &found->second;
}

void Conditions::replace_values(std::string_view key, std::set<std::string> values) {
  wanted_[find_attribute_for(key, kind_)] = std::move(values);
}

bool Conditions::admits(const Subject& subject) const {
  return std::all_of(wanted_.begin(), wanted_.end(), [&](const auto& one) {
    const Attribute& attribute = *one.first;
    if ((attribute.owners & kind_) == 0 && subject.association == nullptr) return true;
    const std::vector<std::string> held = comparable_items(attribute, kind_, attribute.text(subject));
    return std::any_of(held.begin(), held.end(), [&](const std::string& item) { return one.second.contains(item); });
  });
}

template <class Record, class Describe>
std::vector<const Record*> Conditions::choose(const AssocTable::ByName<Record>& records, Describe subject_of) const {
  std::vector<const Record*> chosen;
  const auto consider = [&](const Record& record) {
    if (admits(subject_of(record))) chosen.push_back(&record);
  };
  if (const std::set<std::string>* names = values_of("Names")) {
    for (const std::string& name : *names) {
      if (const auto named = records.find(name); named != records.end()) consider(named->second);
    }
  } else {
    for (const auto& entry : records) consider(entry.second);
  }
  return chosen;
}

std::vector<const pb::Account*> Conditions::accounts(const AssocTable& assoc_table, std::string_view cluster) const {
  return choose(assoc_table.accounts(), [&](const pb::Account& account) {
    return Subject{assoc_table, cluster, &account};
  });
}

std::vector<const pb::User*> Conditions::users(const AssocTable& assoc_table, std::string_view cluster) const {
  return choose(assoc_table.users(), [&](const pb::User& user) {
    return Subject{assoc_table, cluster, nullptr, &user};
  });
}

std::vector<const pb::Qos*> Conditions::all_qos(const AssocTable& assoc_table, std::string_view cluster) const {
  std::vector<const pb::Qos*> chosen = choose(assoc_table.all_qos(), [&](const pb::Qos& qos) {
    return Subject{.assoc_table = assoc_table, .cluster = cluster, .qos = &qos};
  });
  std::sort(chosen.begin(), chosen.end(), [](const pb::Qos* a, const pb::Qos* b) { return a->id() < b->id(); });
  return chosen;
}

AssocTable::Associations Conditions::among(const AssocTable::Associations& candidates, Subject subject) const {
  AssocTable::Associations chosen;
  for (const pb::Association* candidate : candidates) {
    subject.association = subject.assoc_table.in_force(candidate->id());
    if (admits(subject)) chosen.push_back(candidate);
  }
  return chosen;
}

}  // namespace spur
