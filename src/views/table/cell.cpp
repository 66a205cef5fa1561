#include "views/table/cell.hpp"

#include <endian.h>
#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include <cstring>
#include <span>

#include "base/text.hpp"
#include "syntax/times.hpp"

namespace spur {
namespace {

struct CellPrinter {
  const View& view;
  Cell::Room& room;

  std::string_view operator()(std::int64_t number) const {
    return {room.digits.data(), std::to_chars(room.digits.begin(), room.digits.end(), number).ptr};
  }
  std::string_view operator()(Cell::Date date) const { return room.text = view.date(date.epoch); }
  std::string_view operator()(Seconds duration) const { return room.text = short_duration(duration); }
  std::string_view operator()(Cell::Clock clock) const { return room.text = full_duration(clock.duration); }
  std::string_view operator()(Cell::Megabytes size) const { return room.text = view.megabytes(size.amount); }
  std::string_view operator()(Cell::Fraction fraction) const {
    return room.text =
               fmt::format("{:.14f}", fraction.of_the_largest / double{std::numeric_limits<std::uint32_t>::max()});
  }
  std::string_view operator()(const Cell::Ranked& ranked) const { return (*this)(ranked.text); }
  std::string_view operator()(std::string_view text) const {
    if (is_printable_ascii(text)) return text;
    return room.text = printable(text);
  }
};

struct KeyWriter {
  TextBuffer& key;

  // Most significant byte first, with the sign bit turned over so that negative numbers come first.
  void operator()(std::int64_t number) const {
    const std::uint64_t bits = static_cast<std::uint64_t>(number) ^ (1ULL << 63U);
    const std::uint64_t ordered = htobe64(bits);
    key.add('n');
    std::memcpy(key.extend(sizeof ordered), &ordered, sizeof ordered);
  }
  void operator()(Cell::Date date) const { (*this)(date.epoch); }
  void operator()(Seconds duration) const { (*this)(duration.count()); }
  void operator()(Cell::Clock clock) const { (*this)(clock.duration); }
  void operator()(Cell::Megabytes size) const { (*this)(static_cast<std::int64_t>(size.amount)); }
  void operator()(Cell::Fraction fraction) const { (*this)(std::int64_t{fraction.of_the_largest}); }
  void operator()(const Cell::Ranked& ranked) const { (*this)(ranked.rank); }
  void operator()(std::string_view text) const {
    key.add('t');
    key.add(text);
    key.add('\0');
  }
};

}  // namespace

bool Cell::is_quantity() const {
  return std::holds_alternative<std::int64_t>(value_) || std::holds_alternative<Seconds>(value_) ||
         std::holds_alternative<Clock>(value_);
}

std::string Cell::text(const View& view) const {
  Room room;
  return std::string(text(view, room));
}

std::string_view Cell::text(const View& view, Room& room) const { return std::visit(CellPrinter{view, room}, value_); }

void Cell::append_key(TextBuffer& key, bool descending) const {
  const std::size_t start = key.size();
  std::visit(KeyWriter{key}, value_);
  if (!descending) return;
  for (char& byte : key.bytes().subspan(start)) byte = static_cast<char>(~byte);
}

Cell date_or(std::int64_t epoch, std::string_view absent) {
  if (epoch == 0) return absent;
  return Cell::Date{epoch};
}

std::string text_or(std::string_view text, std::string_view absent) {
  return std::string(text.empty() ? absent : text);
}

}  // namespace spur
