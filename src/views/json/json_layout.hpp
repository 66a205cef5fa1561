// How JSON is written out: the order of an object's keys, the objects that its paths imply, and the spaces between.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "views/table/text_buffer.hpp"

namespace spur {

enum class JsonSpacing { kOneLine, kIndented };

// The paths of an object's entries, in the order in which they were added.
class JsonPaths {
 public:
  // An entry without a value only hides the earlier ones of its path.
  void add(std::string_view path, bool has_value = true);
  // This adds all of the other's paths, below `parent` unless that is empty.
  void add_all(std::string_view parent, const JsonPaths& other);

  std::size_t size() const { return entries_.size(); }
  std::size_t bytes() const { return text_.size(); }
  std::string_view operator[](std::size_t entry) const;
  bool has_value(std::size_t entry) const { return entries_[entry].has_value; }
  bool operator==(const JsonPaths& other) const;

 private:
  struct Entry {
    std::uint32_t end = 0;
    bool has_value = true;
    bool operator==(const Entry&) const = default;
  };

  TextBuffer text_;
  std::vector<Entry> entries_;
};

// All of an object's text but its values.
struct JsonLayout {
  struct Slot {
    std::string text_before;
    std::uint32_t entry = 0;
    std::size_t depth = 0;
  };

  std::vector<Slot> slots;
  std::string text_after;
};

// The records of a listing have the same paths, so a layout is worked out once and kept. It holds until the next call.
const JsonLayout& layout_for(const JsonPaths& paths, JsonSpacing spacing);

// The result is in ASCII. Bytes that are not UTF-8 become U+FFFD.
void add_quoted(TextBuffer& text, std::string_view value);

// This puts each key and each item of a JSON text on a line of its own, as for a value that is so many levels deep.
void add_indented(TextBuffer& text, std::string_view line, std::size_t depth);

}  // namespace spur
