#include "syntax/times.hpp"

#include <ctime>

#include "support/outcome.hpp"
#include "support/scoped_variable.hpp"

namespace spur::test {
namespace {

TEST(TimeLimit, ReadsEverySpelling) {
  const std::pair<const char*, std::uint32_t> examples[] = {
      {"5", 5},      {"10:00", 10},    {"0:3600", 60},      {"1:5:0", 65},    {"100:00:00", 6000},
      {"1-0", 1440}, {"1-2:30", 1590}, {"0-02:00:00", 120}, {"0:01", 1},      {"00:10:01", 11},
      {" 7 ", 7},    {"0", 0},         {"-1", 0},           {"Unlimited", 0}, {"INFINITE", 0}};
  for (const auto& [text, minutes] : examples) EXPECT_EQ(accepted(parse_time_limit(text)), minutes) << text;
}

TEST(TimeLimit, RefusesTheRestAndNeverWraps) {
  for (const char* text : {"", "soon", "1h", "1.5", "1:2:3:4", "1-2:3:4:5", "1-", "-5", "1::2", "1-2-3", "4294967301",
                           "0:4294967301", "99999999999999999999"}) {
    EXPECT_FALSE(parse_time_limit(text)) << text;
  }
}

TEST(Durations, ArePrintedInBothOfSlurmsForms) {
  EXPECT_EQ(short_duration(Seconds{0}), "0:00");
  EXPECT_EQ(short_duration(Seconds{3599}), "59:59");
  EXPECT_EQ(short_duration(Seconds{5400}), "1:30:00");
  EXPECT_EQ(short_duration(Seconds{90000}), "1-01:00:00");
  EXPECT_EQ(full_duration(Seconds{300}), "00:05:00");
  EXPECT_EQ(full_duration(Seconds{172800}), "2-00:00:00");
}

class Dates : public testing::Test {
 protected:
  Dates() { ::tzset(); }

  std::string read(std::string_view text, Tense tense = Tense::kFuture) const {
    const Result<Time> time = parse_date(text, now, tense);
    return time ? format_date(*time) : "refused";
  }

  const ScopedVariable zone{"TZ", "CET-1CEST,M3.5.0,M10.5.0/3"};
  const Time now = from_epoch(1'901'104'200);  // Saturday 2030-03-30T13:30:00; the clocks go forward that night.
};

TEST_F(Dates, CountFromNow) {
  EXPECT_EQ(read("now"), "2030-03-30T13:30:00");
  EXPECT_EQ(read("now+90"), "2030-03-30T13:31:30");
  EXPECT_EQ(read("NOW + 2 hours"), "2030-03-30T15:30:00");
  EXPECT_EQ(read("now+90minutes"), "2030-03-30T15:00:00");
  EXPECT_EQ(read("now-1week"), "2030-03-23T13:30:00");
  EXPECT_EQ(read("uts1901104201"), "2030-03-30T13:30:01");
}

TEST_F(Dates, ATimeOfDayIsTheNextOneOrTodays) {
  EXPECT_EQ(read("4:15pm"), "2030-03-30T16:15:00");
  EXPECT_EQ(read("teatime"), "2030-03-30T16:00:00");
  EXPECT_EQ(read("noon"), "2030-03-31T12:00:00");
  EXPECT_EQ(read("12:05 AM"), "2030-03-31T00:05:00");
  EXPECT_EQ(read("midnight"), "2030-03-31T00:00:00");
  EXPECT_EQ(read("midnight", Tense::kPast), "2030-03-30T00:00:00");
  EXPECT_EQ(read("23:00", Tense::kPast), "2030-03-30T23:00:00");
}

TEST_F(Dates, DaysComeInEveryForm) {
  for (const char* text : {"2030-06-01", "2030-6-1", "06/01/30", "6/1/2030", "06.01.30", "060130", "0601", "06/01"}) {
    EXPECT_EQ(read(text), "2030-06-01T00:00:00") << text;
  }
  for (const char* text : {"2030-06-01T08:30", "2030-06-01 08:30:00", "06/01-08:30", "06/01/30-8:30am"}) {
    EXPECT_EQ(read(text), "2030-06-01T08:30:00") << text;
  }
  EXPECT_EQ(read("2030-06-01T08"), "2030-06-01T08:00:00");
  EXPECT_EQ(read("tomorrow"), "2030-03-31T00:00:00");
  EXPECT_EQ(read("tomorrow teatime"), "2030-03-31T16:00:00");
  EXPECT_EQ(read("01/15"), "2031-01-15T00:00:00");
  EXPECT_EQ(read("06/01", Tense::kPast), "2029-06-01T00:00:00");
}

TEST_F(Dates, ThatDoNotExistAreRefused) {
  for (const char* text : {"", "someday", "5", "24:00", "13:00pm", "2030-02-30", "2030-13-01", "2030-06", "6/", "now+",
                           "now+1fortnight", "now+4000000000weeks", "2030-06-01T25:00", "2030-06-01x", "noon noon"}) {
    EXPECT_EQ(read(text), "refused") << text;
  }
}

TEST_F(Dates, ArePrintedInTheChosenStyle) {
  EXPECT_EQ(format_date(now, "standard"), "2030-03-30T13:30:00");
  EXPECT_EQ(format_date(now, "%s"), "1901104200");
  const auto relative = [&](int days) { return format_date(now + std::chrono::days{days}, "relative", now); };
  EXPECT_EQ(relative(0), "13:30:00");
  EXPECT_EQ(relative(-1), "Ystday 13:30");
  EXPECT_EQ(relative(1), "Tomorr 14:30");
  EXPECT_EQ(relative(3), "Tue 14:30");
  EXPECT_EQ(relative(-21), "9 Mar 13:30");
  EXPECT_EQ(relative(400), "4 May 2031");
}

}  // namespace
}  // namespace spur::test
