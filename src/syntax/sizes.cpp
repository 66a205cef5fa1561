#include "syntax/sizes.hpp"

#include "model/limits.hpp"
#include "syntax/cursor.hpp"

namespace spur {
namespace {

constexpr std::string_view kSizeUnits = "KMGTP";

struct Amount {
  std::uint64_t number = 0;  // The greatest there is, if it does not fit.
  int unit = 0;              // The power of 1024 that its suffix stands for.
};

std::optional<Amount> read_amount(std::string_view text) {
  Cursor cursor(trim(text));
  const std::string_view digits = cursor.digits();
  Amount amount{to_integer<std::uint64_t>(digits).value_or(UINT64_MAX)};
  for (std::size_t unit = 0; unit < kSizeUnits.size() && amount.unit == 0; ++unit) {
    if (cursor.skip(kSizeUnits.substr(unit, 1))) amount.unit = static_cast<int>(unit) + 1;
  }
  if (amount.unit != 0 && !cursor.skip("iB")) cursor.skip("B");
  if (digits.empty() || !cursor.at_end()) return std::nullopt;
  return amount;
}

}  // namespace

Result<std::uint64_t> parse_megabytes(std::string_view text) {
  std::optional<Amount> amount = read_amount(text);
  if (!amount) return fail("'{}' is not a size: write a whole number, with K, M, G or T after it", text);
  if (amount->unit == 1) amount->number = amount->number / 1024 + (amount->number % 1024 != 0 ? 1 : 0);
  const int shift = 10 * std::max(amount->unit - 2, 0);
  if (amount->number > limits::kMemoryMb >> shift) {
    return fail("'{}' is more than {}", text, format_megabytes(limits::kMemoryMb));
  }
  return amount->number << shift;
}

Result<std::uint64_t> parse_count(std::string_view text) {
  const std::optional<Amount> amount = read_amount(text);
  if (!amount) return fail("'{}' is not a count", text);
  const int shift = 10 * amount->unit;
  if (amount->number > limits::kGresCount >> shift) {
    return fail("'{}' is more than {}", text, format_count(limits::kGresCount));
  }
  return amount->number << shift;
}

std::string format_megabytes(std::uint64_t megabytes, std::optional<char> unit) {
  if (megabytes == 0) return "0";
  // In whole numbers, since linking libm for this would lengthen every command's start.
  const auto kilobytes_in = [](std::size_t place) { return std::uint64_t{1} << (10 * place); };
  const std::uint64_t kilobytes = megabytes * 1024;
  std::size_t place = unit ? kSizeUnits.find(*unit) : std::string_view::npos;
  if (place == std::string_view::npos) {
    place = 1;
    while (place + 1 < kSizeUnits.size() && kilobytes >= kilobytes_in(place + 1) &&
           kilobytes % (kilobytes_in(place + 1) / 2) == 0) {
      ++place;
    }
  }
  const double value = static_cast<double>(kilobytes) / static_cast<double>(kilobytes_in(place));
  return fmt::format("{:.{}f}{}", value, kilobytes % kilobytes_in(place) == 0 ? 0 : 2, kSizeUnits[place]);
}

std::string format_count(std::uint64_t count) {
  std::size_t unit = 0;
  for (; unit < kSizeUnits.size() && count != 0 && count % 1024 == 0; ++unit) count /= 1024;
  return unit == 0 ? std::to_string(count) : fmt::format("{}{}", count, kSizeUnits[unit - 1]);
}

}  // namespace spur
