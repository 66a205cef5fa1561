#include "views/json/json_object.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/file.hpp"
#include "base/text.hpp"
#include "base/version.hpp"

namespace spur {
namespace {

void add_box(TextBuffer& text, std::string_view number, bool is_set, bool infinite) {
  text.add(infinite ? R"({"infinite":true,"number":)" : R"({"infinite":false,"number":)");
  text.add(number);
  text.add(is_set ? R"(,"set":true})" : R"(,"set":false})");
}

template <class Values, class Add>
void add_array(TextBuffer& text, const Values& values, Add add) {
  text.add('[');
  for (const auto& value : values) {
    if (&value != values.data()) text.add(',');
    add(value);
  }
  text.add(']');
}

std::string_view text_of(const fmt::format_int& number) { return {number.data(), number.size()}; }

std::string text_of(const JsonObject& object, JsonSpacing spacing) {
  TextBuffer text;
  object.write(text, spacing);
  return std::string(text.text());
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

TextBuffer& JsonObject::at(std::string_view path) {
  paths_.add(path);
  value_starts_.push_back(static_cast<std::uint32_t>(values_.size()));
  return values_;
}

std::string_view JsonObject::value_of(std::size_t entry) const {
  const std::size_t end = entry + 1 < value_starts_.size() ? value_starts_[entry + 1] : values_.size();
  return values_.text().substr(value_starts_[entry], end - value_starts_[entry]);
}

void JsonObject::text(std::string_view path, std::string_view value) { add_quoted(at(path), value); }
void JsonObject::flag(std::string_view path, bool value) { at(path).add(value ? "true" : "false"); }
void JsonObject::real(std::string_view path, double value) { at(path).add(nlohmann::json(value).dump()); }
void JsonObject::integer(std::string_view path, std::int64_t value) { at(path).add(text_of(fmt::format_int(value))); }

void JsonObject::words(std::string_view path, const std::vector<std::string>& values) {
  add_array(at(path), values, [&](const std::string& value) { add_quoted(values_, value); });
}

void JsonObject::reals(std::string_view path, const std::vector<double>& values) {
  at(path).add(nlohmann::json(values).dump());
}

void JsonObject::objects(std::string_view path, const std::vector<JsonObject>& values) {
  add_array(at(path), values, [&](const JsonObject& value) { value.write(values_, JsonSpacing::kOneLine); });
}

void JsonObject::object(std::string_view path, const JsonObject& value) {
  value.value_starts_.empty() ? at(path).add("{}") : add_all(path, value);
}

void JsonObject::merge(const JsonObject& other) { add_all("", other); }

void JsonObject::add_all(std::string_view parent, const JsonObject& other) {
  paths_.add_all(parent, other.paths_);
  for (const std::uint32_t start : other.value_starts_)
    value_starts_.push_back(static_cast<std::uint32_t>(values_.size()) + start);
  values_.add(other.values_.text());
}

void JsonObject::erase(std::string_view key) {
  paths_.add(key, false);
  value_starts_.push_back(static_cast<std::uint32_t>(values_.size()));
}

void JsonObject::box(std::string_view path, std::int64_t value, bool is_set, bool infinite) {
  add_box(at(path), text_of(fmt::format_int(value)), is_set, infinite);
}

void JsonObject::boxed_real(std::string_view path, double value) {
  const bool is_finite = std::isfinite(value);
  add_box(at(path), nlohmann::json(is_finite ? value : 0.0).dump(), is_finite, std::isinf(value));
}

void JsonObject::write(TextBuffer& text, JsonSpacing spacing) const {
  const JsonLayout& layout = layout_for(paths_, spacing);
  for (const JsonLayout::Slot& slot : layout.slots) {
    text.add(slot.text_before);
    const std::string_view value = value_of(slot.entry);
    spacing == JsonSpacing::kIndented ? add_indented(text, value, slot.depth) : text.add(value);
  }
  text.add(layout.text_after);
}

std::string JsonObject::dump_as_line() const { return text_of(*this, JsonSpacing::kOneLine); }

std::string JsonObject::dump() const { return text_of(*this, JsonSpacing::kIndented); }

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
    : pass_on_(std::move(pass_on)) {
  text_.add(fmt::format("{{\"{}\": [", list_name));
}

void JsonDocument::add(const JsonObject& record) {
  text_.add(std::exchange(empty_, false) ? "\n" : ",\n");
  record.write(text_, JsonSpacing::kIndented);
  if (!pass_on_ || text_.size() < kPrintedPartBytes) return;
  pass_on_(text_.text());
  text_.clear();
}

std::string JsonDocument::finish(const View& view) {
  return fmt::format("{}],\n\"meta\": {},\n\"errors\": [],\n\"warnings\": []}}\n", text_.text(),
                     command_meta(view).dump());
}

}  // namespace spur
