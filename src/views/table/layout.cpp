#include "views/table/layout.hpp"

#include <algorithm>
#include <optional>

#include "base/text.hpp"

namespace spur {
namespace {

constexpr std::size_t kNamedColumnWidth = 20;
constexpr std::size_t kGrowingColumnWidth = 9;

template <class Test>
std::optional<std::size_t> find_field(std::span<const FieldName> fields, Test test) {
  const auto found = std::find_if(fields.begin(), fields.end(), test);
  if (found == fields.end()) return std::nullopt;
  return found - fields.begin();
}

std::optional<std::size_t> field_with_letter(std::span<const FieldName> fields, char letter) {
  return find_field(fields, [&](const FieldName& field) { return field.letter == letter; });
}

std::optional<std::size_t> field_with_name(std::span<const FieldName> fields, std::string_view name) {
  return find_field(fields, [&](const FieldName& field) { return equal_ignoring_case(field.name, name); });
}

// Takes "[.][WIDTH]" off the front of the text.
Result<Column> take_column_shape(std::string_view& text) {
  Column column;
  column.right = text.starts_with('.');
  if (column.right) text.remove_prefix(1);
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  if (!digits.empty()) column.width = to_integer<std::size_t>(digits).value_or(kWidestColumn + 1);
  if (column.width > kWidestColumn) return fail("Invalid field width: {} is more than {}", digits, kWidestColumn);
  return column;
}

Layout every_lettered_field(std::span<const FieldName> fields) {
  Layout layout;
  for (const char letter : std::string_view("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")) {
    if (const auto field = field_with_letter(fields, letter))
      layout.columns.push_back({.field = *field, .suffix = "|"});
  }
  layout.columns.back().suffix.clear();
  return layout;
}

// `piece` is what follows a percent sign.
Status add_lettered_column(Layout& layout, std::string_view piece, std::span<const FieldName> fields) {
  std::string_view rest = piece;
  Column column = SPUR_TRY(take_column_shape(rest));
  if (rest.starts_with('#')) {
    rest.remove_prefix(1);
    column.width = kGrowingColumnWidth;
    column.grows = true;
  }
  const char letter = rest.empty() ? ' ' : rest.front();
  if (const auto field = field_with_letter(fields, letter)) {
    column.field = *field;
    column.suffix = rest.substr(1);
    layout.columns.push_back(std::move(column));
  } else {
    layout.unknown_letters += letter;
    (layout.columns.empty() ? layout.prefix : layout.columns.back().suffix).append("%").append(piece);
  }
  return {};
}

}  // namespace

Result<Layout> parse_letter_format(std::string_view format, std::span<const FieldName> fields) {
  if (format == "%all") return every_lettered_field(fields);
  const std::vector<std::string_view> pieces = split(format, '%');
  Layout layout{.prefix = std::string(pieces.front())};
  for (const std::string_view piece : std::span(pieces).subspan(1)) {
    if (!piece.empty()) SPUR_CHECK(add_lettered_column(layout, piece, fields));
  }
  return layout;
}

Result<Layout> parse_name_format(std::string_view format, std::span<const FieldName> fields) {
  if (equal_ignoring_case(format, "all")) return every_lettered_field(fields);
  Layout layout;
  for (const std::string_view piece : split(format, ',')) {
    if (trim(piece).empty()) continue;
    const std::size_t colon = piece.find(':');
    const std::string_view name = trim(piece.substr(0, colon));
    const auto field = field_with_name(fields, name);
    if (!field) {
      return fail(Error{.message = fmt::format("Invalid job format specification: {}", name),
                        .cure = "--helpFormat lists the fields"});
    }
    Column column{.width = kNamedColumnWidth};
    if (colon != std::string_view::npos) {
      std::string_view rest = piece.substr(colon + 1);
      column = SPUR_TRY(take_column_shape(rest));
      column.suffix = rest;
    }
    column.field = *field;
    layout.columns.push_back(std::move(column));
  }
  return layout;
}

Result<std::vector<SortKey>> parse_sort(std::string_view list, std::span<const FieldName> fields) {
  std::vector<SortKey> keys;
  for (const std::string& item : split_list(list)) {
    const std::string_view name = std::string_view(item).substr(item[0] == '+' || item[0] == '-' ? 1 : 0);
    if (const auto field = field_with_name(fields, name)) {
      keys.push_back({*field, item[0] == '-'});
      continue;
    }
    // Slurm needs no commas between letters.
    bool descending = false;
    for (const char letter : item) {
      if (const auto field = field_with_letter(fields, letter)) {
        keys.push_back({*field, descending});
      } else if (std::string_view("+-% ").find(letter) == std::string_view::npos) {
        return fail(Error{.message = fmt::format("Invalid sort specification: {}", item),
                          .cure = "sort by the letters of --helpformat or the names of --helpFormat"});
      }
      descending = letter == '-' || (descending && letter == '%');
    }
  }
  return keys;
}

std::string_view cut_to(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return text;
  while (bytes > 0 && (static_cast<unsigned char>(text[bytes]) & 0xc0U) == 0x80U) --bytes;
  return text.substr(0, bytes);
}

std::string describe_fields(std::span<const FieldName> fields) {
  std::string text;
  for (const FieldName& field : fields) {
    const std::string letter = field.letter != 0 ? fmt::format("%{}", field.letter) : "";
    text += fmt::format("  {:<3} {:<20} {}\n", letter, field.name,
                        field.help.empty() ? "accepted, but has no value here" : field.help);
  }
  return text;
}

std::string in_four_columns(std::span<const std::string> words) {
  std::string text;
  for (std::size_t i = 0; i < words.size(); ++i) {
    text += fmt::format("{:<19} ", words[i]);
    if (i % 4 == 3 || i + 1 == words.size()) text += '\n';
  }
  return text;
}

std::string list_field_letters(std::span<const FieldName> fields) {
  std::vector<std::string> words;
  for (const FieldName& field : fields) {
    if (field.letter != 0) words.push_back(fmt::format("%{} {}", field.letter, field.name));
  }
  return in_four_columns(words);
}

std::string list_field_names(std::span<const FieldName> fields) {
  std::vector<std::string> words;
  for (const FieldName& field : fields) words.emplace_back(field.name);
  return in_four_columns(words);
}

}  // namespace spur
