// JSON in the shapes of Slurm's REST schema. A listing makes one object for each job, so an object is no tree: it is a
// list of paths, and a list of finished values.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "views/json/json_layout.hpp"
#include "views/table/view.hpp"

namespace spur {

// A path is keys joined by slashes, "time/start". The objects on the way are made as they are needed.
class JsonObject {
 public:
  void text(std::string_view path, std::string_view value);
  void flag(std::string_view path, bool value);
  void real(std::string_view path, double value);
  void words(std::string_view path, const std::vector<std::string>& values);
  void reals(std::string_view path, const std::vector<double>& values);
  void object(std::string_view path, const JsonObject& value);
  // This puts all of the other's keys into this one.
  void merge(const JsonObject& other);
  // This takes out a key whose value is not an object.
  void erase(std::string_view key);
  void objects(std::string_view path, const std::vector<JsonObject>& values);

  template <std::integral Integer>
  void number(std::string_view path, Integer value) {
    integer(path, static_cast<std::int64_t>(value));
  }

  // These give {"set", "infinite", "number"}.
  template <std::integral Integer>
  void boxed(std::string_view path, Integer value, bool is_set = true) {
    box(path, is_set ? static_cast<std::int64_t>(value) : 0, is_set, false);
  }
  // 0 is infinite.
  void limit(std::string_view path, std::uint32_t value) { box(path, value, value != 0, value == 0); }

  // This is for a limit that may be 0. An absent one is infinite.
  void bound(std::string_view path, std::optional<std::uint64_t> value) {
    box(path, static_cast<std::int64_t>(value.value_or(0)), value.has_value(), !value);
  }
  void boxed_real(std::string_view path, double value);

  // In ASCII. Bytes that are not UTF-8 become U+FFFD.
  std::string dump() const;
  std::string dump_as_line() const;
  void write(TextBuffer& text, JsonSpacing spacing) const;

 private:
  // This starts an entry, and gives the buffer to which its value is to be added.
  TextBuffer& at(std::string_view path);
  void add_all(std::string_view parent, const JsonObject& other);
  std::string_view value_of(std::size_t entry) const;
  void integer(std::string_view path, std::int64_t value);
  void box(std::string_view path, std::int64_t value, bool is_set, bool infinite);

  JsonPaths paths_;
  TextBuffer values_;  // Each is on one line.
  std::vector<std::uint32_t> value_starts_;
};

// This is the `meta` that Slurm puts into every document. The caller adds the command or the client that has asked.
JsonObject document_meta(std::string_view cluster, std::string_view parser_version);

// This gives a command's whole output: the object, with `meta`, `errors` and `warnings`.
std::string json_output(JsonObject body, const View& view);

// A listing that is printed as it is made is written in parts of about this size.
constexpr std::size_t kPrintedPartBytes = 64U << 10U;

// A list of records, with what Slurm puts beside one.
class JsonDocument {
 public:
  // If there is a `pass_on`, it gets the text of a long list in parts, and finish() gives only the rest.
  explicit JsonDocument(std::string_view list_name, std::function<void(std::string_view)> pass_on = nullptr);

  void add(const JsonObject& record);
  std::string finish(const View& view);

 private:
  std::function<void(std::string_view)> pass_on_;
  TextBuffer text_;
  bool empty_ = true;
};

}  // namespace spur
