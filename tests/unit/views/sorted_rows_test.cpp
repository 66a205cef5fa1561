#include "views/table/sorted_rows.hpp"

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <algorithm>

#include <random>

namespace spur {
namespace {

// The rows have few different keys, and some rows are longer than a part of the file.
void expect_stable_order(std::size_t run_bytes) {
  std::mt19937 random;
  std::vector<std::pair<std::string, std::string>> rows;
  SortedRows sorted(run_bytes);
  for (int row = 0; row < 5000; ++row) {
    const std::size_t padding = row % 500 == 0 ? 100'000 : random() % 50;
    rows.emplace_back(std::string(random() % 3, static_cast<char>(random() % 4 * 80)),
                      row % 700 == 1 ? "" : std::to_string(row) + std::string(padding, ' ') + '\n');
    sorted.add(rows.back().first, rows.back().second);
  }
  std::stable_sort(rows.begin(), rows.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  std::string expected = "header\n";
  for (const auto& [key, text] : rows) expected += text;

  std::string printed;
  std::string rest = "header\n";
  ASSERT_TRUE(sorted.append_to(rest, [&](std::string_view part) { printed += part; }));
  EXPECT_TRUE(printed + rest == expected);
  EXPECT_LT(rest.size(), expected.size() / 10);
}

TEST(SortedRows, ComeInTheSameOrderHoweverManyRunsTheyTake) {
  for (const std::size_t run_bytes : {std::size_t{1}, std::size_t{30'000}, SortedRows::kUsualRunBytes})
    expect_stable_order(run_bytes);
}

TEST(SortedRows, StayInMemoryOnceTheFileCannotGrow) {
  rlimit before{};
  ASSERT_EQ(::getrlimit(RLIMIT_FSIZE, &before), 0);
  const rlimit small{300'000, before.rlim_max};
  ASSERT_EQ(::setrlimit(RLIMIT_FSIZE, &small), 0);
  expect_stable_order(30'000);
  ASSERT_EQ(::setrlimit(RLIMIT_FSIZE, &before), 0);
}

}  // namespace
}  // namespace spur
