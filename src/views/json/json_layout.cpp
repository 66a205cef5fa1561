#include "views/json/json_layout.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <tuple>

#include "base/text.hpp"

namespace spur {
namespace {

constexpr std::size_t kJsonIndent = 2;
// This stands for a value while a layout is made. No JSON text has it.
constexpr char kValueMark = '\1';

struct KeyedEntry {
  std::vector<std::string_view> keys;
  std::uint32_t entry = 0;
  auto operator<=>(const KeyedEntry&) const = default;
};

// These are the entries that show, in the order of their keys.
std::vector<KeyedEntry> shown_entries(const JsonPaths& paths) {
  std::vector<KeyedEntry> all;
  all.reserve(paths.size());
  for (std::uint32_t entry = 0; entry < paths.size(); ++entry) all.push_back({split(paths[entry], '/'), entry});
  std::sort(all.begin(), all.end());
  std::vector<KeyedEntry> shown;
  for (auto it = all.begin(); it != all.end(); ++it) {
    // A later value for the path replaces this one, and so does one below it.
    const bool is_replaced = it + 1 != all.end() && it[1].keys.size() >= it->keys.size() &&
                             std::equal(it->keys.begin(), it->keys.end(), it[1].keys.begin());
    if (paths.has_value(it->entry) && !is_replaced) shown.push_back(std::move(*it));
  }
  return shown;
}

TextBuffer line_with_marks(const std::vector<KeyedEntry>& entries) {
  TextBuffer line;
  line.add('{');
  std::span<const std::string_view> open;  // These are the keys of the open objects.
  for (const auto& [keys, entry] : entries) {
    const std::size_t shared =
        std::mismatch(open.begin(), open.end(), keys.begin(), keys.end() - 1).first - open.begin();
    line.add(std::string(open.size() - shared, '}'));
    if (line.size() > 1) line.add(',');
    for (std::size_t level = shared; level < keys.size(); ++level) {
      add_quoted(line, keys[level]);
      line.add(':');
      line.add(level + 1 < keys.size() ? '{' : kValueMark);
    }
    open = std::span(keys).first(keys.size() - 1);
  }
  line.add(std::string(open.size() + 1, '}'));
  return line;
}

JsonLayout make_layout(const JsonPaths& paths, JsonSpacing spacing) {
  const std::vector<KeyedEntry> entries = shown_entries(paths);
  TextBuffer marked = line_with_marks(entries);
  if (spacing == JsonSpacing::kIndented) add_indented(marked, std::exchange(marked, {}).text(), 0);
  const std::vector<std::string_view> pieces = split(marked.text(), kValueMark);
  JsonLayout layout{.text_after = std::string(pieces.back())};
  for (std::size_t at = 0; at < entries.size(); ++at)
    layout.slots.push_back({std::string(pieces[at]), entries[at].entry, entries[at].keys.size()});
  return layout;
}

// The text begins with a quotation mark.
std::string_view leading_string(std::string_view text) {
  std::size_t end = 1;
  while (text[end] != '"') end += text[end] == '\\' ? 2 : 1;
  return text.substr(0, end + 1);
}

}  // namespace

void JsonPaths::add(std::string_view path, bool has_value) {
  text_.add(path);
  entries_.push_back({static_cast<std::uint32_t>(text_.size()), has_value});
}

void JsonPaths::add_all(std::string_view parent, const JsonPaths& other) {
  for (std::size_t entry = 0; entry < other.size(); ++entry) {
    text_.add(parent);
    if (!parent.empty()) text_.add('/');
    add(other[entry], other.has_value(entry));
  }
}

std::string_view JsonPaths::operator[](std::size_t entry) const {
  return text_.text().substr(0, entries_[entry].end).substr(entry == 0 ? 0 : entries_[entry - 1].end);
}

bool JsonPaths::operator==(const JsonPaths& other) const {
  return entries_ == other.entries_ && text_.text() == other.text_.text();
}

const JsonLayout& layout_for(const JsonPaths& paths, JsonSpacing spacing) {
  constexpr std::size_t kMostKept = 64;
  thread_local std::multimap<std::tuple<std::size_t, JsonSpacing>, std::pair<JsonPaths, JsonLayout>> kept;
  const std::tuple key(paths.bytes(), spacing);
  for (auto [next, end] = kept.equal_range(key); next != end; ++next) {
    if (next->second.first == paths) return next->second.second;
  }
  if (kept.size() == kMostKept) kept.clear();
  return kept.emplace(key, std::pair(paths, make_layout(paths, spacing)))->second.second;
}

void add_quoted(TextBuffer& text, std::string_view value) {
  const auto is_plain = [](char letter) { return is_printable_ascii(letter) && letter != '"' && letter != '\\'; };
  if (!std::all_of(value.begin(), value.end(), is_plain))
    return text.add(nlohmann::json(value).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace));
  text.add('"');
  text.add(value);
  text.add('"');
}

void add_indented(TextBuffer& text, std::string_view line, std::size_t depth) {
  if (!line.starts_with('{') && !line.starts_with('[')) return text.add(line);
  const auto break_line = [&] {
    text.add('\n');
    text.add_spaces(depth * kJsonIndent);
  };
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char letter = line[at];
    if (letter == '"') {
      const std::string_view whole = leading_string(line.substr(at));
      text.add(whole);
      at += whole.size() - 1;
      continue;
    }
    if (letter == '}' || letter == ']') {
      --depth;
      break_line();
    }
    text.add(letter);
    if (letter == ':') {
      text.add(' ');
    } else if (letter == ',') {
      break_line();
    } else if ((letter == '{' || letter == '[') && (line[at + 1] == '}' || line[at + 1] == ']')) {
      text.add(line[++at]);
    } else if (letter == '{' || letter == '[') {
      ++depth;
      break_line();
    }
  }
}

}  // namespace spur
