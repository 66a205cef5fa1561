// Configuration keys, declared once: reading a file, `scontrol show config` and the manuals all use the same row.
#pragma once

#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/option.hpp"
#include "base/result.hpp"
#include "base/text.hpp"
#include "config/lines.hpp"
#include "model/site.hpp"
#include "syntax/keywords.hpp"

namespace spur::config {

template <class Target>
using Setter = Status (*)(Target&, std::string_view value);

template <class Target>
struct Key {
  // Keys that are treated alike, separated by spaces. NAME=VALUE also says what holds when the key is absent.
  // Where a key is not supported, that value changes nothing and is taken in silence, as is "none".
  std::string_view names;
  Support support = Support::kWorks;
  std::string_view help;  // What it does, or why it does not.
  Setter<Target> set = nullptr;
  std::span<const Key> flags;    // For a value that is a list of flags or of plugins. They are applied after `set`.
  std::string_view unit;         // Follows the value in `scontrol show config`.
  bool flags_are_rules = false;  // A flag that is unknown, or misspelt, then counts as an unenforced rule.
};

struct KeyName {
  std::string_view name;
  std::optional<std::string_view> usual;
};

std::vector<KeyName> names_of(std::string_view names);

// Ignores letter case, and the "select/" of a plugin's name.
std::optional<KeyName> find_name(std::string_view names, std::string_view wanted);

bool changes_nothing(const KeyName& key, std::string_view value);

// From a setter: the value is sound, but Spur goes without what it asks for.
inline Failed unsupported_value(std::string_view why) { return fail(Error{Errc::kDenied, std::string(why)}); }

// The same where the value is a rule of access, privacy or safety.
inline Failed unenforced_value(std::string_view why) { return fail(Error{Errc::kBusy, std::string(why)}); }

// What was asked for and is not in force.
using Unsupported = std::vector<UnsupportedKey>;

inline bool is_in_force(Support support) { return support == Support::kWorks || support == Support::kNoPurpose; }

// A rule goes to the site's unenforced rules, and anything else to its warnings. Both get the line's place.
void note_unsupported(Unsupported unsupported, const Line& line, Site& site);

template <class Target>
const Key<Target>* find_key(std::span<const Key<Target>> table, std::string_view name) {
  for (const Key<Target>& key : table) {
    if (find_name(key.names, name)) return &key;
  }
  return nullptr;
}

template <class Target>
Status apply_key(const Key<Target>& key, std::string_view name, std::string_view value, Target& target,
                 Unsupported& unsupported) {
  const KeyName known = *find_name(key.names, name);
  const auto note = [&](std::string_view asked, std::string_view flag, std::string_view why, bool is_rule) {
    unsupported.push_back({std::string(known.name), std::string(flag),
                           fmt::format("{}{}{} is not supported: {}", known.name, asked.empty() ? "" : "=", asked, why),
                           is_rule});
  };
  if (!is_in_force(key.support) && !changes_nothing(known, value))
    note("", "", key.help, key.support == Support::kUnenforced);
  if (const Status set = key.set != nullptr ? key.set(target, value) : Status(); !set) {
    const Errc code = set.error().code;
    if (code != Errc::kDenied && code != Errc::kBusy) return fail_in(known.name, set.error());
    note(value, "", set.error().message, code == Errc::kBusy);
  }
  if (key.flags.empty()) return {};
  for (const std::string& item : split_list(value)) {
    const std::size_t sign = item.find('=');
    const std::string flag_name = item.substr(0, sign);
    const Key<Target>* flag = find_key(key.flags, flag_name);
    if (flag == nullptr || !is_in_force(flag->support)) {
      note(flag_name, flag_name, flag == nullptr ? "Spur does not know it" : flag->help,
           flag == nullptr ? key.flags_are_rules : flag->support == Support::kUnenforced);
      continue;
    }
    const std::string flag_value = sign == std::string::npos ? "" : item.substr(sign + 1);
    const Status applied = apply_key(*flag, flag_name, flag_value, target, unsupported);
    if (!applied) return fail_in(known.name, applied.error());
  }
  return {};
}

Failed unknown_key(std::string_view name);

template <class Target>
Status apply_key(std::span<const Key<Target>> table, std::string_view name, std::string_view value, Target& target,
                 Unsupported& unsupported) {
  const Key<Target>* key = find_key(table, name);
  if (key == nullptr) return unknown_key(name);
  return apply_key(*key, name, value, target, unsupported);
}

// Applies a line's pairs, and notes in `site` what is not supported.
template <class Target>
Status apply_pairs(std::span<const Key<Target>> table, std::span<const Pair> pairs, const Line& line, Target& target,
                   Site& site) {
  Unsupported unsupported;
  for (const Pair& pair : pairs) SPUR_CHECK(apply_key(table, pair.key, pair.value, target, unsupported));
  note_unsupported(std::move(unsupported), line, site);
  return {};
}

// A row without its effect, for the manuals.
struct KeySummary {
  std::string_view parent;  // The key of which these are flags, if they are.
  std::vector<KeyName> names;
  Support support = Support::kWorks;
  std::string_view help;
};

template <class Target>
std::vector<KeySummary> summarise(std::span<const Key<Target>> table) {
  std::vector<KeySummary> rows;
  for (const Key<Target>& key : table) {
    const std::vector<KeyName> names = names_of(key.names);
    rows.push_back({"", names, key.support, key.help});
    for (const Key<Target>& flag : key.flags) {
      rows.push_back({names.front().name, names_of(flag.names), flag.support, flag.help});
    }
  }
  return rows;
}

// Readers of values.

bool is_unlimited(std::string_view value);

// The first of a range: Spur needs only one.
Result<std::uint16_t> parse_port(std::string_view value);

template <std::uint32_t Least = 0, std::uint32_t Most = std::numeric_limits<std::int32_t>::max()>
Result<std::uint32_t> parse_number(std::string_view value) {
  const auto number = to_integer<std::uint32_t>(value);
  if (!number || *number < Least || *number > Most) {
    return fail("'{}' is not a number from {} to {}", value, Least, Most);
  }
  return *number;
}

// Minutes by which something may run over, or UNLIMITED.
Result<std::uint32_t> parse_overtime(std::string_view value);

inline Result<std::string> parse_text(std::string_view value) { return std::string(value); }
inline Result<std::vector<std::string>> parse_list(std::string_view value) { return split_list(value); }

// The setter for the plainest rows, given the path of members that leads to the field.

template <auto Parse, auto... Path, class Target>
Status parse_into(Target& target, std::string_view value) {
  auto& field = (target.*....*Path);
  field = std::remove_reference_t<decltype(field)>(SPUR_TRY(Parse(value)));
  return {};
}

// The same for a flag, which has no value.
template <auto Value, auto... Path, class Target>
Status set_to(Target& target, std::string_view /*value*/) {
  (target.*....*Path) = Value;
  return {};
}

}  // namespace spur::config
