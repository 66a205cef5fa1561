#include "accounts/usage_table.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>
#include <numbers>

#include "typed_edits.hpp"

namespace spur::test {
namespace {

constexpr Time kOpening = from_epoch(2'000'000'000);
constexpr Seconds kHalfLife{1000};

std::uint32_t id_of(const AssocTable& assoc_table, std::string_view account, std::string_view user = "") {
  return assoc_table.find_exactly(user, account)->id();
}

Charge running(std::uint32_t association, Duration from, Duration until, std::string qos = "normal") {
  return {association, std::move(qos), "", kOpening + from, kOpening + until, 2, {{"cpu", 3}}};
}

// Each user is in one account. Their fair shares, times the number of users: their ranks.
std::map<std::string, long> ranks_after(const AssocTable& assoc_table, const std::map<std::string, int>& seconds_used) {
  UsageTable usage_table;
  for (const auto& [user, seconds] : seconds_used) {
    usage_table.charge(assoc_table, running(assoc_table.find(user, "", "")->id(), {}, Seconds{seconds}));
  }
  usage_table.recalculate(assoc_table, kOpening + kHalfLife);
  std::map<std::string, long> ranks;
  for (const auto& [name, user] : assoc_table.users()) {
    const double share = usage_table.fair_share(assoc_table.find(name, "", "")->id());
    ranks[name] = std::lround(share * static_cast<double>(assoc_table.users().size()));
  }
  return ranks;
}

using Ranks = std::map<std::string, long>;

TEST(UsageTable, UsageIsTheIntegralOfItsDecay) {
  const AssocTable assoc_table = assoc_table_of({"add account lab", "add user ann account=lab"});
  UsageTable usage_table(kHalfLife);
  usage_table.charge(assoc_table, running(id_of(assoc_table, "lab", "ann"), {}, kHalfLife));
  usage_table.recalculate(assoc_table, kOpening + 3 * kHalfLife);
  const double seconds = 1000 / std::numbers::ln2 / 2 / 4;
  EXPECT_NEAR(usage_table.of_association(kRootAssociation).usage(), 2 * seconds, 1e-9);
  EXPECT_NEAR(usage_table.of_association(id_of(assoc_table, "lab")).tres(0).seconds(), 3 * seconds, 1e-9);
  EXPECT_NEAR(usage_table.of_qos("normal").wall_seconds(), seconds, 1e-9);
}

RC_GTEST_PROP(UsageTable, DoesNotDependOnHowARunIsCutUpOrOnRestarts, ()) {
  const AssocTable assoc_table;
  UsageTable whole(kHalfLife);
  UsageTable cut(kHalfLife);
  pb::Records stored;
  Duration reached{0};
  for (const int step : *rc::gen::container<std::vector<int>>(rc::gen::inRange(0, 300'000))) {
    cut.charge(assoc_table, running(kRootUserAssociation, reached, reached + Duration{step}));
    reached += Duration{step};
    cut.save(stored);
    if (step % 3 == 0) (cut = UsageTable(kHalfLife)).restore(stored);
    if (step % 2 == 0) cut.recalculate(assoc_table, kOpening + reached);
  }
  whole.charge(assoc_table, running(kRootUserAssociation, {}, reached));
  whole.recalculate(assoc_table, kOpening + reached);
  cut.recalculate(assoc_table, kOpening + reached);
  RC_ASSERT(std::abs(whole.of_association(kRootAssociation).usage() - cut.of_association(kRootAssociation).usage()) <
            1e-6);
}

TEST(UsageTable, AQosScalesItsChargesAndMayKeepThemForEver) {
  const AssocTable assoc_table =
      assoc_table_of({"add qos grant flags=nodecay usagefactor=0.5", "add qos part flags=nodecay usagefactor=9"});
  UsageTable usage_table(kHalfLife);
  Charge charge = running(kRootUserAssociation, {}, Seconds{100}, "grant");
  charge.partition_qos = "part";
  usage_table.charge(assoc_table, charge);
  usage_table.recalculate(assoc_table, kOpening + 100 * kHalfLife);
  EXPECT_LT(usage_table.of_association(kRootAssociation).usage(), 1e-9);
  usage_table.forget_all_usage(assoc_table);
  EXPECT_EQ(usage_table.of_qos("grant").usage(), 100);
  EXPECT_EQ(usage_table.of_qos("part").usage(), 100);
}

TEST(UsageTable, DecayAloneIsNotSaved) {
  const AssocTable assoc_table;
  UsageTable usage_table(kHalfLife);
  usage_table.charge(assoc_table, running(kRootUserAssociation, {}, Seconds{1}));
  pb::Records records;
  usage_table.save(records);
  EXPECT_EQ(records.entries_size(), 2);
  usage_table.recalculate(assoc_table, kOpening + kHalfLife);
  usage_table.save(records);
  EXPECT_EQ(records.entries_size(), 2);
}

TEST(FairTree, EveryUserOfTheBetterAccountComesFirst) {
  const AssocTable assoc_table = assoc_table_of(
      {"add account big fairshare=3", "add account small", "add user a,b account=big", "add user c,d account=small"});
  EXPECT_EQ(ranks_after(assoc_table, {{"a", 100}, {"b", 150}, {"c", 99}}),
            (Ranks{{"root", 5}, {"a", 4}, {"b", 3}, {"d", 2}, {"c", 1}}));
  EXPECT_EQ(ranks_after(assoc_table, {{"a", 200}, {"b", 150}, {"c", 99}}),
            (Ranks{{"root", 5}, {"d", 4}, {"c", 3}, {"b", 2}, {"a", 1}}));
}

TEST(FairTree, TiesShareARankAndMergeTheirChildren) {
  const AssocTable assoc_table =
      assoc_table_of({"add account x,y,empty", "add user a,b account=x", "add user c,d account=y"});
  EXPECT_EQ(ranks_after(assoc_table, {}), (Ranks{{"root", 5}, {"a", 5}, {"b", 5}, {"c", 5}, {"d", 5}}));
  EXPECT_EQ(ranks_after(assoc_table, {{"a", 10}, {"b", 90}, {"c", 40}, {"d", 60}}),
            (Ranks{{"root", 5}, {"a", 4}, {"c", 3}, {"d", 2}, {"b", 1}}));
  // The user root ties with both accounts, and so with the best of their users.
  EXPECT_EQ(ranks_after(assoc_table, {{"root", 100}, {"a", 10}, {"b", 90}, {"c", 50}, {"d", 50}}),
            (Ranks{{"root", 5}, {"a", 5}, {"c", 3}, {"d", 3}, {"b", 1}}));
}

TEST(FairTree, FairshareParentLiftsAUserAndDissolvesAnAccount) {
  const AssocTable assoc_table = assoc_table_of(
      {"add account lab", "add account team parent=lab fairshare=parent", "add user a account=lab",
       "add user b,c account=team", "add user d account=lab fairshare=parent", "add user e account=lab fairshare=0"});
  EXPECT_EQ(ranks_after(assoc_table, {{"a", 20}, {"b", 10}, {"c", 30}, {"d", 500}}),
            (Ranks{{"root", 6}, {"d", 5}, {"b", 4}, {"a", 3}, {"c", 2}, {"e", 1}}));
}

}  // namespace
}  // namespace spur::test
