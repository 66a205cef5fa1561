#include "cli/sacctmgr/account_words.hpp"

#include "base/host.hpp"
#include "base/text.hpp"
#include "syntax/keywords.hpp"

namespace spur::cli {
namespace {

struct ListingFlag {
  std::string_view name;
  std::size_t least = 0;
  bool ListingWords::*member = nullptr;
};

constexpr ListingFlag kListingFlags[] = {
    {"Tree", 4, &ListingWords::tree},
    {"WithAssociations", 5, &ListingWords::with_associations},
    {"WithCoordinators", 5, &ListingWords::with_coordinators},
    {"WithSubAccounts", 5, &ListingWords::with_subaccounts},
    {"WithRawQOSLevel", 5, &ListingWords::with_raw_qos},
    {"WithFed", 5, &ListingWords::with_federation},
    {"WOLimits", 3, &ListingWords::without_limits},
    {"WOPLimits", 4, &ListingWords::without_inherited},
    {"WOPInfo", 4, &ListingWords::without_parents},
    {"OnlyDefaults", 5, &ListingWords::only_defaults},
    {"WithDeleted", 5},  // Nothing that was deleted is kept.
    {"Where", 5},
};

bool is_bare_word(std::string_view word) { return word.find('=') == std::string_view::npos; }

// Names that follow one another make one term, however many there are.
void add_term(Terms& terms, Term term, unsigned kind) {
  const Attribute* attribute = find_attribute_for(term.key(), kind);
  const std::string_view name = attribute != nullptr ? attribute->name : "";
  if (name == "Users" || (name == "Names" && kind == kOfUser)) {
    std::vector<std::string> users = split_list(term.value());
    for (std::string& user : users) user = login_name(user);
    term.set_value(join(users, ","));
  }
  if (name == "Names" && !terms.empty() && terms.rbegin()->key() == term.key()) {
    terms.rbegin()->mutable_value()->append(",").append(term.value());
  } else {
    terms.Add(std::move(term));
  }
}

unsigned kind_of(pb::AccountEdit::Entity entity) {
  if (entity == pb::AccountEdit::ACCOUNT) return kOfAccount;
  if (entity == pb::AccountEdit::QOS) return kOfQos;
  return entity == pb::AccountEdit::CLUSTER ? kOfCluster : kOfUser;
}

}  // namespace

Term read_term(std::string_view word, std::string_view bare_key) {
  Term term;
  std::string_view key = is_bare_word(word) ? bare_key : trim(word.substr(0, word.find('=')));
  std::string_view value = trim(is_bare_word(word) ? word : word.substr(word.find('=') + 1));
  if (key.ends_with('+') || key.ends_with('-')) {
    term.set_sign(key.ends_with('+') ? Term::PLUS : Term::MINUS);
    key = trim(key.substr(0, key.size() - 1));
  }
  if (value.size() >= 2 && value.front() == value.back() && (value.front() == '\'' || value.front() == '"')) {
    value = trim(value.substr(1, value.size() - 2));
  }
  term.set_key(std::string(key));
  term.set_value(std::string(value));
  return term;
}

std::string login_name(const std::string& typed) {
  const std::string folded = to_lower(typed);
  return folded != typed && !find_uid(typed) && find_uid(folded) ? folded : typed;
}

Result<pb::AccountEdit> read_edit(pb::AccountEdit::Verb verb, pb::AccountEdit::Entity entity,
                                  std::span<const std::string> words) {
  pb::AccountEdit edit;
  edit.set_verb(verb);
  edit.set_entity(entity);
  bool setting = verb == pb::AccountEdit::ADD;
  for (const std::string& word : words) {
    const bool is_set = equal_ignoring_case(word, "set");
    if (is_set && verb == pb::AccountEdit::REMOVE) return fail("Unknown condition: set");
    if (is_set || equal_ignoring_case(word, "where")) {
      if (verb == pb::AccountEdit::MODIFY) setting = is_set;
    } else if (verb == pb::AccountEdit::MODIFY && setting && is_bare_word(word)) {
      return fail(Error{.message = fmt::format("Unknown option: {}", word),
                        .cure = "after 'set', write KEY=VALUE with no spaces; use the keyword 'where' before a name"});
    } else {
      add_term(*(setting ? edit.mutable_set() : edit.mutable_where()), read_term(word, "Names"), kind_of(entity));
    }
  }
  return edit;
}

ListingWords read_listing_words(unsigned kind, std::span<const std::string> words) {
  ListingWords listing;
  for (const std::string& word : words) {
    const ListingFlag* flag = find_keyword(kListingFlags, word);
    Term term = read_term(word, kind == kOfAssociation ? "IDs" : "Names");
    if (flag != nullptr) {
      if (flag->member != nullptr) listing.*flag->member = true;
    } else if (abbreviates(term.key(), "Format", 1)) {
      listing.format += ',' + term.value();
    } else {
      add_term(listing.where, std::move(term), kind);
    }
  }
  listing.without_inherited |= listing.without_parents;
  return listing;
}

}  // namespace spur::cli
