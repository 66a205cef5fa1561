// The words of sacctmgr's commands, as terms for the controller and choices for a listing.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "accounts/conditions.hpp"
#include "base/result.hpp"

namespace spur::cli {

// KEY=VALUE, KEY+=VALUE or KEY-=VALUE, less any quotes around the value. A word with no sign is a value of `bare_key`.
Term read_term(std::string_view word, std::string_view bare_key);

// Slurm folds users' names to lower case. Here they are kept as typed, unless only the folded name is a user's.
std::string login_name(const std::string& typed);

// The words after "add user", "modify qos" and their kin.
Result<pb::AccountEdit> read_edit(pb::AccountEdit::Verb verb, pb::AccountEdit::Entity entity,
                                  std::span<const std::string> words);

struct ListingWords {
  Terms where;
  std::string format;
  bool tree = false;
  bool with_associations = false;
  bool with_coordinators = false;
  bool with_subaccounts = false;
  bool with_raw_qos = false;
  bool with_federation = false;
  bool without_limits = false;
  bool without_inherited = false;
  bool without_parents = false;
  bool only_defaults = false;
};

// The words after "show user" and its kin. `kind` is one of Owners.
ListingWords read_listing_words(unsigned kind, std::span<const std::string> words);

}  // namespace spur::cli
