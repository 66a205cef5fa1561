#include "views/json/json_object.hpp"

#include <fmt/core.h>

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>
#include <unordered_map>

#include "base/file.hpp"
#include "base/text.hpp"
#include "base/version.hpp"

namespace spur {
namespace {

constexpr std::size_t kJsonIndent = 2;
// This stands for the slash in a stored path. It sorts before any letter, which keeps an object's keys together.
constexpr char kBelow = '\1';

void append_quoted(std::string& text, std::string_view value) {
  const auto is_plain = [](char letter) { return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\'; };
  if (std::all_of(value.begin(), value.end(), is_plain)) {
    text += '"';
    text += value;
    text += '"';
  } else {
    text += nlohmann::json(value).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
  }
}

void append_box(std::string& text, std::string_view number, bool is_set, bool infinite) {
  text.append(infinite ? R"({"infinite":true,"number":)" : R"({"infinite":false,"number":)").append(number);
  text.append(is_set ? R"(,"set":true})" : R"(,"set":false})");
}

template <class Values, class Append>
void append_array(std::string& text, const Values& values, Append append) {
  text += '[';
  for (const auto& value : values) {
    if (&value != values.data()) text += ',';
    append(value);
  }
  text += ']';
}

// This puts each key and each item of a JSON text on a line of its own. It runs over every byte of a long listing, so
// it makes room once for each token, and not for each letter.
std::string indented(std::string_view line) {
  std::string text(2 * line.size(), ' ');
  std::size_t size = 0;
  std::size_t depth = 0;
  const auto break_line = [&] {
    text[size] = '\n';
    size += 1 + depth * kJsonIndent;
  };
  for (std::size_t at = 0; at < line.size();) {
    const std::size_t most_to_come = size + (line.size() - at) + (depth + 1) * kJsonIndent + 2;
    if (most_to_come > text.size()) text.resize(2 * most_to_come, ' ');
    char* const out = text.data();
    const char letter = line[at++];
    if (letter == '}' || letter == ']') {
      --depth;
      break_line();
    }
    out[size++] = letter;
    if (letter == '"') {
      for (bool is_escaped = false; is_escaped || line[at] != '"'; out[size++] = line[at++])
        is_escaped = !is_escaped && line[at] == '\\';
      out[size++] = line[at++];
    } else if (letter == ':') {
      ++size;
    } else if (letter == ',') {
      break_line();
    } else if ((letter == '{' || letter == '[') && (line[at] == '}' || line[at] == ']')) {
      out[size++] = line[at++];
    } else if (letter == '{' || letter == '[') {
      ++depth;
      break_line();
    }
  }
  text.resize(size);
  return text;
}

JsonObject command_meta(const View& view) {
  constexpr std::size_t kLongestCommand = 1U << 20U;
  const std::string line = read_file("/proc/self/cmdline", kLongestCommand).value_or("");
  std::vector<std::string_view> words = split(line, '\0');
  words.pop_back();
  JsonObject meta = document_meta(view.cluster, "v0.0.45");
  meta.words("command", {words.begin(), words.end()});
  return meta;
}

}  // namespace

std::string& JsonObject::at(std::string_view path) {
  entries_.push_back({bytes_.size(), path.size()});
  bytes_ += path;
  std::replace(bytes_.end() - std::ssize(path), bytes_.end(), '/', kBelow);
  return bytes_;
}

std::pair<std::string_view, std::string_view> JsonObject::path_and_value(std::size_t entry) const {
  const auto [start, path_size] = entries_[entry];
  const std::size_t end = entry + 1 < entries_.size() ? entries_[entry + 1].start : bytes_.size();
  const std::string_view both = std::string_view(bytes_).substr(start, end - start);
  return {both.substr(0, path_size), both.substr(path_size)};
}

void JsonObject::text(std::string_view path, std::string_view value) { append_quoted(at(path), value); }
void JsonObject::flag(std::string_view path, bool value) { at(path) += value ? "true" : "false"; }
void JsonObject::real(std::string_view path, double value) { at(path) += nlohmann::json(value).dump(); }
void JsonObject::integer(std::string_view path, std::int64_t value) { at(path) += fmt::format_int(value).c_str(); }

void JsonObject::words(std::string_view path, const std::vector<std::string>& values) {
  append_array(at(path), values, [&](const std::string& value) { append_quoted(bytes_, value); });
}

void JsonObject::reals(std::string_view path, const std::vector<double>& values) {
  at(path) += nlohmann::json(values).dump();
}

void JsonObject::objects(std::string_view path, const std::vector<JsonObject>& values) {
  append_array(at(path), values, [&](const JsonObject& value) { value.append_as_line(bytes_); });
}

void JsonObject::object(std::string_view path, const JsonObject& value) {
  if (value.entries_.empty()) at(path) += "{}";
  for (std::size_t entry = 0; entry < value.entries_.size(); ++entry) {
    const auto [below, text] = value.path_and_value(entry);
    at(path).append(1, kBelow).append(below).append(text);
    entries_.back().path_size += 1 + below.size();
  }
}

void JsonObject::merge(const JsonObject& other) {
  for (const Entry& entry : other.entries_) entries_.push_back({bytes_.size() + entry.start, entry.path_size});
  bytes_ += other.bytes_;
}

// An entry without a value hides the earlier ones of its path.
void JsonObject::erase(std::string_view key) { at(key); }

void JsonObject::box(std::string_view path, std::int64_t value, bool is_set, bool infinite) {
  append_box(at(path), fmt::format_int(value).c_str(), is_set, infinite);
}

void JsonObject::boxed_real(std::string_view path, double value) {
  const bool is_finite = std::isfinite(value);
  append_box(at(path), nlohmann::json(is_finite ? value : 0.0).dump(), is_finite, std::isinf(value));
}

void JsonObject::append_as_line(std::string& text) const {
  // The records of a listing have the same paths in the same order, so the last order of that length nearly always
  // fits.
  thread_local std::unordered_map<std::size_t, std::vector<std::uint32_t>> last_orders;
  constexpr std::size_t kMostOrders = 64;
  if (last_orders.size() > kMostOrders) last_orders.clear();
  std::vector<std::uint32_t>& order = last_orders[entries_.size()];
  if (order.empty()) {
    order.resize(entries_.size());
    std::iota(order.begin(), order.end(), 0);
  }
  const auto by_path = [this](std::uint32_t a, std::uint32_t b) {
    const int difference = path_and_value(a).first.compare(path_and_value(b).first);
    return difference != 0 ? difference < 0 : a < b;
  };
  if (!std::is_sorted(order.begin(), order.end(), by_path)) std::sort(order.begin(), order.end(), by_path);
  std::vector<std::pair<std::string_view, std::string_view>> sorted(order.size());
  std::transform(order.begin(), order.end(), sorted.begin(),
                 [this](std::uint32_t entry) { return path_and_value(entry); });

  text += '{';
  std::string_view open;  // This is the path of the innermost open object, with a separator at its end.
  const auto close_object = [&] {
    open = open.substr(0, open.substr(0, open.size() - 1).rfind(kBelow) + 1);
    text += '}';
  };
  for (auto entry = sorted.begin(); entry != sorted.end(); ++entry) {
    const auto [path, value] = *entry;
    // A later value for the path replaces this one, and so does one below it.
    const std::string_view next = entry + 1 != sorted.end() ? entry[1].first : "";
    if (value.empty() || (next.starts_with(path) && (next == path || next[path.size()] == kBelow))) continue;
    while (!path.starts_with(open)) close_object();
    if (text.back() != '{') text += ',';
    for (std::size_t end = 0; (end = path.find(kBelow, open.size())) != std::string_view::npos;) {
      append_quoted(text, path.substr(open.size(), end - open.size()));
      text += ":{";
      open = path.substr(0, end + 1);
    }
    append_quoted(text, path.substr(open.size()));
    text += ':';
    text += value;
  }
  while (!open.empty()) close_object();
  text += '}';
}

std::string JsonObject::dump_as_line() const {
  std::string text;
  append_as_line(text);
  return text;
}

std::string JsonObject::dump() const { return indented(dump_as_line()); }

JsonObject document_meta(std::string_view cluster, std::string_view parser_version) {
  JsonObject meta;
  const std::vector<std::string_view> version = split(kSlurmVersion, '.');
  meta.text("plugin/data_parser", fmt::format("data_parser/{}", parser_version));
  meta.text("slurm/version/major", version.at(0));
  meta.text("slurm/version/minor", version.at(1));
  meta.text("slurm/version/micro", version.at(2));
  meta.text("slurm/release", kSlurmVersion);
  meta.text("slurm/cluster", cluster);
  meta.text("spur/release", kSpurVersion);
  return meta;
}

std::string json_output(JsonObject body, const View& view) {
  body.object("meta", command_meta(view));
  body.objects("errors", {});
  body.objects("warnings", {});
  return body.dump() + '\n';
}

JsonDocument::JsonDocument(std::string_view list_name, std::function<void(std::string_view)> pass_on)
    : pass_on_(std::move(pass_on)), text_(fmt::format("{{\"{}\": [", list_name)) {}

void JsonDocument::add(const JsonObject& record) {
  text_.append(empty_ ? "\n" : ",\n").append(record.dump());
  empty_ = false;
  if (!pass_on_ || text_.size() < kPrintedPartBytes) return;
  pass_on_(text_);
  text_.clear();
}

std::string JsonDocument::finish(const View& view) {
  text_ += fmt::format("],\n\"meta\": {},\n\"errors\": [],\n\"warnings\": []}}\n", command_meta(view).dump());
  return std::move(text_);
}

}  // namespace spur
