#include "base/text.hpp"
#include "cli/sreport/job_sizes.hpp"
#include "cli/sreport/use_by_user.hpp"
#include "cli/sreport/utilization.hpp"
#include "unit/views/sample_jobs.hpp"

namespace spur::cli {
namespace {

constexpr std::int64_t kHour = 3600;

// A controller whose history has so many pages, each with an hour of one CPU for each of two users.
class LongHistory final : public ControllerClient {
 public:
  static constexpr std::uint64_t kPages = 50;

  Result<pb::Reply> call(pb::Request request, Patience /*patience*/) override {
    pb::Reply reply;
    if (!request.has_sum_usage()) return reply;
    reply.mutable_usage()->set_next((request.sum_usage().cursor() + 1) % kPages);
    for (const std::uint32_t uid : {1, 2}) {
      pb::UsageSum& sum = *reply.mutable_usage()->add_sums();
      sum.set_uid(uid);
      sum.set_jobs(uid);
      pb::Amount& amount = *sum.add_seconds();
      amount.set_tres(request.sum_usage().cursor() == 1 ? "gres/gpu" : "cpu");
      amount.set_count(kHour);
    }
    return reply;
  }
  std::uint64_t send(pb::Request request, Patience patience, OnReply on_reply) override {
    on_reply(call(std::move(request), patience));
    return 0;
  }
  void withdraw(std::uint64_t /*tag*/) override {}
  Loop& loop() override { return loop_; }
  const Contact& contact() const override { return contact_; }

 private:
  Loop loop_;
  Contact contact_;
};

TEST(ClusterUse, KeepsOneSumForJobsThatAreAlikeHoweverLongTheHistory) {
  LongHistory controller;
  View view;
  const ClusterUse use = ClusterUse::fetch(controller, {}, view).value();
  ASSERT_EQ(use.usage().sums_size(), 2);
  const pb::UsageSum& second = use.usage().sums(1);
  EXPECT_EQ(second.jobs(), 2 * LongHistory::kPages);
  EXPECT_EQ(seconds_of(second, "cpu"), (LongHistory::kPages - 1) * kHour);
  EXPECT_EQ(seconds_of(second, "gres/gpu"), kHour);
}

// Ten hours of two nodes, each with 8 CPUs and 4 GPUs. Vision and speech belong to science.
class SreportTest : public ViewsTest {
 protected:
  SreportTest() {
    usage.set_since(0);
    usage.set_until(10 * kHour);
    for (const char* name : {"g1", "g2"}) {
      pb::NodeInfo& node = *nodes.add_nodes();
      node.mutable_record()->set_name(name);
      node.mutable_hardware()->set_cpus(8);
      for (int gpu = 0; gpu < 4; ++gpu) node.mutable_hardware()->add_gpus()->set_type(name[1] == '1' ? "a100" : "t4");
    }
    for (const auto& [name, parent] : {std::pair{"root", 0}, {"science", 1}, {"vision", 2}, {"speech", 2}}) {
      pb::Association& association = *accounts.add_associations();
      association.set_id(accounts.associations_size());
      association.set_account(name);
      association.set_parent(parent);
    }
    add_use("ann", "vision", 4, {{"cpu", 20}, {"gres/gpu", 10}, {"gres/gpu:a100", 10}});
    add_use("ann", "guests", 1, {{"cpu", 2}});
    add_use("bob", "speech", 8, {{"cpu", 21}, {"gres/gpu", 4}, {"gres/gpu:t4", 4}}).set_wckey("paper");
  }

  pb::UsageSum& add_use(const char* user, const char* account, std::uint64_t size, const TresCounts& hours) {
    pb::UsageSum& sum = *usage.add_sums();
    sum.set_user(user);
    sum.set_account(account);
    sum.set_size(size);
    sum.set_jobs(1);
    for (const auto& [tres, count] : hours) {
      pb::Amount& amount = *sum.add_seconds();
      amount.set_tres(tres);
      amount.set_count(count * kHour);
    }
    return sum;
  }

  pb::Reservation& reserve(const char* name, const char* node, std::int64_t from_hour, std::int64_t to_hour) {
    pb::Reservation& reservation = *usage.add_reservations();
    reservation.set_name(name);
    reservation.set_nodes(node);
    reservation.set_start_time(from_hour * kHour);
    reservation.set_end_time(to_hour * kHour);
    return reservation;
  }

  std::string report(Result<UseTable> (*make)(const ReportInput&), ReportFamily family,
                     const std::vector<std::string>& words, std::string_view tres = "") {
    const ReportOptions options = parse_report_options(family, words, view.now).value();
    const ClusterUse use(usage, nodes, accounts);
    UseTable table = make({use, options, split_list(text_or(tres, "cpu")), !tres.empty(), time}).value();
    table.format = options.format.value_or(table.format);
    return lay_out(table, time, style, view).value();
  }

  pb::UsageSums usage;
  pb::NodeList nodes;
  pb::AccountList accounts;
  TimeFormat time = parse_time_format("hours").value();
  ReportStyle style{"|", false, false};
};

TEST_F(SreportTest, AnAccountHasTheUseOfAllBelowIt) {
  EXPECT_EQ(report(accounts_by_user, kClusterReports, {"tree", "format=account,login,used"}),
            "root||43\n guests||2\n  guests|ann|2\n science||41\n  speech||21\n   speech|bob|21\n  vision||20\n"
            "   vision|ann|20\n");
  EXPECT_EQ(report(accounts_by_user, kClusterReports, {"acc=Science", "format=account,login,used"}, "gres/gpu:a100"),
            "science||10\nspeech||0\nspeech|bob|0\nvision||10\nvision|ann|10\n");
}

TEST_F(SreportTest, TopUsersAreRankedByTheFirstTres) {
  const std::string format = "format=login,account,used";
  EXPECT_EQ(report(top_users, kUserReports, {format, "topcount=2"}), "bob|speech|21\nann|vision|20\n");
  EXPECT_EQ(report(top_users, kUserReports, {format, "group"}), "ann|guests, vision|22\nbob|speech|21\n");
  EXPECT_EQ(report(top_users, kUserReports, {format, "top=1"}, "gres/gpu,cpu"), "ann|vision|10\nann|vision|20\n");
}

TEST_F(SreportTest, OnlyJobsWithAKeyAreInTheReportsByKey) {
  EXPECT_EQ(report(wckeys_by_user, kClusterReports, {"format=wckey,login,used"}), "paper||21\npaper|bob|21\n");
  EXPECT_EQ(report(sizes_by_account_and_wckey, kJobReports, {"grouping=8"}), "test|root:paper|0|21|100.00%\n");
}

TEST_F(SreportTest, SizesAreGroupedUnderTheAccountsAskedFor) {
  style.with_header = true;
  EXPECT_EQ(report(sizes_by_account, kJobReports, {"grouping=8,2", "acctasparent"}),
            "Cluster|Account|0-1 CPUs|2-7 CPUs|>= 8 CPUs|% of cluster\n"
            "test|guests|2|0|0|4.65%\ntest|science|0|20|21|95.35%\n");
  EXPECT_EQ(report(sizes_by_account, kJobReports, {"grouping=individual", "flat", "printjobcount", "accounts=science"}),
            "Cluster|Account|4 CPUs|8 CPUs|% of cluster\ntest|speech|0|1|50.00%\ntest|vision|1|0|50.00%\n");
}

TEST_F(SreportTest, EveryHourOfTheClusterCountsOnce) {
  reserve("repairs", "g1", 8, 20).set_maintenance(true);
  reserve("course", "g2", 0, 1);
  usage.mutable_sums(1)->set_reservation("course");
  pb::UsageSums::Downtime& down = *usage.add_downtimes();
  down.set_node("g1");
  down.set_start_time(7 * kHour);
  down.set_end_time(10 * kHour);
  pb::UsageSums::Hour& hour = *usage.add_hours();
  hour.set_held_cpu_seconds(12 * kHour);
  hour.set_awaited_cpu_seconds(9 * kHour);
  EXPECT_EQ(report(cluster_utilization, kClusterReports,
                   {"format=TresName,Allocated,Down,PlannedDown,Idle,Planned,Over,Reported"}, "cpu,gres/gpu:a100"),
            "cpu|49|8|16|83|4|5|160\ngres/gpu:a100|10|4|8|18|0|0|40\n");
  EXPECT_EQ(report(reservation_utilization, kReservationReports, {"nodes=g2", "format=name,alloc,idle"}),
            "course|2|6\n");
}

TEST_F(SreportTest, TheLayoutIsSlurms) {
  style = {};
  time = kInMinutes;
  EXPECT_EQ(report(cluster_utilization, kClusterReports, {}),
            "  Cluster Allocate     Down PLND Dow     Idle  Planned Reported \n"
            "--------- -------- -------- -------- -------- -------- -------- \n"
            "     test     2580        0        0     7020        0     9600 \n");
  time = parse_time_format("HourP").value();
  EXPECT_EQ(report(cluster_utilization, kClusterReports, {"format=Allocated"}),
            "        Allocated \n----------------- \n       43(26.88%) \n");
}

TEST_F(SreportTest, ThePeriodIsYesterdayUnlessItStartsToday) {
  const auto period = [&](const std::vector<std::string>& words) -> std::string {
    const Result<ReportOptions> options = parse_report_options(kUserReports, words, view.now);
    if (!options) return options.error().message;
    return fmt::format("{} to {}", (to_epoch(options->since) - kNoon) / kHour,
                       (to_epoch(options->until) - kNoon) / kHour);
  };
  EXPECT_EQ(period({}), "-36 to -12");
  EXPECT_EQ(period({"Start=2037-03-02"}), "-60 to -12");
  EXPECT_EQ(period({"start=now-2hours"}), "-2 to 0");
  EXPECT_EQ(period({"end=now"}), "-36 to 0");
  EXPECT_TRUE(period({"end=2020-01-01"}).starts_with("Start time"));
  EXPECT_EQ(period({"flatview"}), "Unknown condition: flatview");
}

}  // namespace
}  // namespace spur::cli
