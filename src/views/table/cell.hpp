// One value of one row. It knows how it is printed and how it is ordered, so a field needs code for neither.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "base/time.hpp"
#include "views/table/text_buffer.hpp"
#include "views/table/view.hpp"

namespace spur {

class Cell {
 public:
  struct Date {
    std::int64_t epoch = 0;
  };
  // A duration with its hours, even if there are none.
  struct Clock {
    Seconds duration{};
  };
  struct Megabytes {
    std::uint64_t amount = 0;
  };
  struct Fraction {
    std::uint32_t of_the_largest = 0;
  };
  // Text whose order is not the alphabet's.
  struct Ranked {
    std::int64_t rank = 0;
    std::string text;
  };

  template <std::integral Integer>
  Cell(Integer number) : value_(static_cast<std::int64_t>(number)) {}
  Cell(Date date) : value_(date) {}
  Cell(Seconds duration) : value_(duration) {}
  Cell(Clock clock) : value_(clock) {}
  Cell(Megabytes size) : value_(size) {}
  Cell(Fraction fraction) : value_(fraction) {}
  Cell(Ranked ranked) : value_(std::move(ranked)) {}
  Cell(std::string text) : value_(std::move(text)) {}
  // These two borrow the text: it is a constant, or part of the row.
  Cell(std::string_view text) : value_(text) {}
  Cell(const char* text) : value_(std::string_view(text)) {}

  bool is_date() const { return std::holds_alternative<Date>(value_); }
  // A number or a duration, of which a part would be a wrong value.
  bool is_quantity() const;

  // Free of control characters.
  std::string text(const View& view) const;
  // The same, with no copy made of text that can be shown as it is. Anything else is put into the room.
  struct Room {
    std::array<char, 20> digits{};
    std::string text;
  };
  std::string_view text(const View& view, Room& room) const;

  // Appends bytes that compare as the cells do. Words that stand in for a number ("N/A") come after every number.
  void append_key(TextBuffer& key, bool descending) const;

 private:
  std::variant<std::int64_t, Date, Seconds, Clock, Megabytes, Fraction, Ranked, std::string, std::string_view> value_;
};

// `absent` stands for a time of 0.
Cell date_or(std::int64_t epoch, std::string_view absent);

// `absent` stands for the empty text.
std::string text_or(std::string_view text, std::string_view absent = "(null)");

}  // namespace spur
