#include "config/keys.hpp"

#include "model/limits.hpp"
#include "syntax/cursor.hpp"

namespace spur::config {
namespace {

std::string_view without_plugin_kind(std::string_view name) { return name.substr(name.find('/') + 1); }

KeyName take_key_name(Cursor& cursor) {
  KeyName key{cursor.take_until("= ")};
  if (cursor.skip("=")) key.usual = cursor.take_until(" ");
  cursor.skip(" ");
  return key;
}

}  // namespace

std::vector<KeyName> names_of(std::string_view names) {
  std::vector<KeyName> all;
  for (Cursor cursor(names); !cursor.at_end();) all.push_back(take_key_name(cursor));
  return all;
}

std::optional<KeyName> find_name(std::string_view names, std::string_view wanted) {
  for (Cursor cursor(names); !cursor.at_end();) {
    const KeyName key = take_key_name(cursor);
    if (equal_ignoring_case(key.name, wanted) || equal_ignoring_case(without_plugin_kind(key.name), wanted)) return key;
  }
  return std::nullopt;
}

bool changes_nothing(const KeyName& key, std::string_view value) {
  if (!key.usual || key.usual->empty()) return value.empty() || equal_ignoring_case(without_plugin_kind(value), "none");
  const Result<bool> usual = parse_yes_no(*key.usual);
  const Result<bool> given = parse_yes_no(value);
  return value.empty() || equal_ignoring_case(value, *key.usual) || (usual && given && *usual == *given);
}

void note_unsupported(Unsupported unsupported, const Line& line, Site& site) {
  for (UnsupportedKey& key : unsupported) {
    key.text = fmt::format("{}: {}", line.place(), key.text);
    key.is_rule ? site.unenforced_rules.push_back(std::move(key)) : site.warnings.push_back(std::move(key.text));
  }
}

Failed unknown_key(std::string_view name) {
  return fail(Error{.message = fmt::format("unknown key '{}'", name), .cure = "`man spur.conf` lists the keys"});
}

bool is_unlimited(std::string_view value) { return find_name("unlimited infinite", value).has_value(); }

Result<std::uint32_t> parse_overtime(std::string_view value) {
  return is_unlimited(value) ? limits::kTimeLimitMinutes : parse_number<0, limits::kTimeLimitMinutes>(value);
}

Result<std::uint16_t> parse_port(std::string_view value) {
  const auto port = to_integer<std::uint16_t>(value.substr(0, value.find('-')));
  if (!port || *port == 0) return fail("'{}' is not a port", value);
  return *port;
}

}  // namespace spur::config
