// What holds for all inputs: printing and reading undo each other, and no text brings a reader down.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <set>

#include "base/text.hpp"
#include "model/limits.hpp"
#include "syntax/arrays.hpp"
#include "syntax/constraint.hpp"
#include "syntax/dependencies.hpp"
#include "syntax/gres.hpp"
#include "syntax/hostlist.hpp"
#include "syntax/job_ids.hpp"
#include "syntax/sizes.hpp"
#include "syntax/times.hpp"

namespace spur::test {
namespace {

template <class Number>
Number any_below(Number end) {
  return *rc::gen::resize(100, rc::gen::inRange<Number>(0, end));
}

// Up to `most` of the space-separated pieces, run together.
std::string any_text(std::string_view pieces, std::size_t most) {
  const std::vector<std::string_view> choices = split(pieces, ' ');
  std::string text;
  for (std::size_t count = 1 + any_below(most); count > 0; --count) text += choices[any_below(choices.size())];
  return text;
}

TEST(Property, FoldedHostsExpandToTheSameNames) {
  EXPECT_TRUE(rc::check([] {
    std::vector<std::string> names(any_below<std::size_t>(30));
    for (std::string& name : names) name = any_text("n n0 r1-n", 1) + any_text("0 1 2 8 9 10 99 100 x", 2);
    RC_ASSERT(expand_hosts(fold_hosts(names)) == names);
  }));
}

TEST(Property, HostsHaveOneOrder) {
  EXPECT_TRUE(rc::check([] {
    const std::string a = any_text("n 0 1 9 -", 4), b = any_text("n 0 1 9 -", 4), c = any_text("n 0 1 9 -", 4);
    RC_ASSERT(host_before(a, b) + host_before(b, a) + (a == b) == 1);
    if (host_before(a, b) && host_before(b, c)) RC_ASSERT(host_before(a, c));
  }));
}

TEST(Property, AnArrayHasExactlyTheIndexesWrittenAndShowsThemAll) {
  EXPECT_TRUE(rc::check([] {
    std::set<std::uint32_t> expected;
    std::vector<std::string> ranges(1 + any_below<std::size_t>(3));
    for (std::string& range : ranges) {
      const std::uint32_t first = any_below(400U), last = first + any_below(300U), step = 1 + any_below(5U);
      range = fmt::format("{}-{}:{}", first, last, step);
      for (std::uint32_t index = first; index <= last; index += step) expected.insert(index);
    }
    const IndexSet tasks = parse_array(join(ranges, ",")).value().tasks;
    RC_ASSERT(tasks.indexes() == std::vector(expected.begin(), expected.end()));
    RC_ASSERT(parse_array(format_array(tasks)).value().tasks.indexes() == tasks.indexes());
  }));
}

TEST(Property, PrintedAmountsReadBack) {
  EXPECT_TRUE(rc::check([] {
    const std::uint32_t minutes = any_below(limits::kTimeLimitMinutes) >> any_below(26U);
    RC_ASSERT(parse_time_limit(short_duration(Minutes{minutes})) == minutes);
    RC_ASSERT(parse_time_limit(full_duration(Minutes{minutes})) == minutes);
    const std::uint64_t count = any_below<std::uint64_t>(5000) << any_below(45U);
    RC_ASSERT(parse_count(format_count(count)) == count);
    const Time time = from_epoch(86400 + any_below<std::int64_t>(4'000'000'000));
    RC_ASSERT(format_date(parse_date(format_date(time), {}, Tense::kPast).value()) == format_date(time));
  }));
}

TEST(Property, AnyTextIsReadOrRefusedWithAMessage) {
  EXPECT_TRUE(rc::check([] {
    const auto is_answered = [](const auto& result) { return result || !result.error().message.empty(); };
    for (int round = 0; round < 30; ++round) {
      const std::string text =
          any_text("1 07 2030 99999999999999999999 - : , . / [ ] ( ) _ + % * & | ! ? T G now pm after gpu \xff", 8);
      RC_ASSERT(is_answered(parse_array(text)) && is_answered(expand_hosts(text)) && is_answered(parse_job_ids(text)) &&
                is_answered(parse_constraint(text)) && is_answered(parse_dependencies(text)) &&
                is_answered(parse_gres(text)) && is_answered(parse_megabytes(text)) &&
                is_answered(parse_time_limit(text)) && is_answered(parse_date(text, {}, Tense::kFuture)));
    }
  }));
}

}  // namespace
}  // namespace spur::test
