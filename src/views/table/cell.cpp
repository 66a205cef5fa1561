#include "views/table/cell.hpp"

#include <endian.h>
#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <optional>
#include <span>

#include "base/text.hpp"
#include "syntax/times.hpp"

namespace spur {
namespace {

struct CellPrinter {
  const View& view;

  std::string operator()(std::int64_t number) const { return std::to_string(number); }
  std::string operator()(Cell::Date date) const { return view.date(date.epoch); }
  std::string operator()(Seconds duration) const { return short_duration(duration); }
  std::string operator()(Cell::Clock clock) const { return full_duration(clock.duration); }
  std::string operator()(Cell::Megabytes size) const { return view.megabytes(size.amount); }
  std::string operator()(Cell::Fraction fraction) const {
    return fmt::format("{:.14f}", fraction.of_the_largest / double{std::numeric_limits<std::uint32_t>::max()});
  }
  std::string operator()(const Cell::Ranked& ranked) const { return printable(ranked.text); }
  std::string operator()(std::string_view text) const { return printable(text); }
};

struct KeyWriter {
  std::string& key;

  // Most significant byte first, with the sign bit turned over so that negative numbers come first.
  void operator()(std::int64_t number) const {
    const std::uint64_t bits = static_cast<std::uint64_t>(number) ^ (1ULL << 63U);
    const std::uint64_t ordered = htobe64(bits);
    key += 'n';
    key.append(reinterpret_cast<const char*>(&ordered), sizeof ordered);
  }
  void operator()(Cell::Date date) const { (*this)(date.epoch); }
  void operator()(Seconds duration) const { (*this)(duration.count()); }
  void operator()(Cell::Clock clock) const { (*this)(clock.duration); }
  void operator()(Cell::Megabytes size) const { (*this)(static_cast<std::int64_t>(size.amount)); }
  void operator()(Cell::Fraction fraction) const { (*this)(std::int64_t{fraction.of_the_largest}); }
  void operator()(const Cell::Ranked& ranked) const { (*this)(ranked.rank); }
  void operator()(std::string_view text) const {
    key += 't';
    key += text;
    key += '\0';
  }
};

}  // namespace

bool Cell::is_quantity() const {
  return std::holds_alternative<std::int64_t>(value_) || std::holds_alternative<Seconds>(value_) ||
         std::holds_alternative<Clock>(value_);
}

std::string Cell::text(const View& view) const { return std::visit(CellPrinter{view}, value_); }

std::string_view Cell::text(const View& view, std::string& room) const {
  std::optional<std::string_view> own;
  if (const auto* borrowed = std::get_if<std::string_view>(&value_)) own = *borrowed;
  if (const auto* owned = std::get_if<std::string>(&value_)) own = *owned;
  if (const auto* ranked = std::get_if<Ranked>(&value_)) own = ranked->text;
  if (own && std::all_of(own->begin(), own->end(), [](char c) { return c >= ' ' && c <= '~'; })) return *own;
  return room = text(view);
}

void Cell::append_key(std::string& key, bool descending) const {
  const std::size_t start = key.size();
  std::visit(KeyWriter{key}, value_);
  if (!descending) return;
  for (char& byte : std::span(key).subspan(start)) byte = static_cast<char>(~byte);
}

Cell date_or(std::int64_t epoch, std::string_view absent) {
  if (epoch == 0) return absent;
  return Cell::Date{epoch};
}

std::string text_or(std::string_view text, std::string_view absent) {
  return std::string(text.empty() ? absent : text);
}

}  // namespace spur
