// Time limits, durations and dates as Slurm reads and prints them. Dates are in the local time zone.
#pragma once

#include <cstdint>
#include <ctime>
#include <string>
#include <string_view>

#include "base/result.hpp"
#include "base/time.hpp"

namespace spur {

// M, M:S, H:M:S, D-H, D-H:M or D-H:M:S, rounded up to minutes. 0 for no limit: "0", "-1", "UNLIMITED", "infinite".
Result<std::uint32_t> parse_time_limit(std::string_view text);
// The same forms, to the second, and with no word for "no limit".
Result<Seconds> parse_duration(std::string_view text);

std::string short_duration(Seconds duration);  // 5:00, 1:30:00, 2-00:00:00
std::string full_duration(Seconds duration);   // 00:05:00, 01:30:00, 2-00:00:00

std::tm local_calendar(Time time);

// What a time of day without a date means: the next to come for --begin, today's for sacct.
enum class Tense { kFuture, kPast, kPresent };

// now+90minutes, tomorrow, midnight, 4:15pm, 2099-06-01T08:30, 06/01/99...
Result<Time> parse_date(std::string_view text, Time now, Tense tense);

// The end of a period. Without a year it is the last such day, unless that is before the period's start.
struct PeriodEnd {
  static Result<PeriodEnd> parse(std::string_view text, Time now);
  Time after(Time start) const { return past < start ? this_year : past; }

  Time past;
  Time this_year;
};

// `style` is a value of SLURM_TIME_FORMAT: empty or "standard" (2099-06-01T08:30:00), "relative", or for strftime.
std::string format_date(Time time, std::string_view style = {}, Time now = {});

}  // namespace spur
