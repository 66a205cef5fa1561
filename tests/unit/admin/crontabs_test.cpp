// scrontab's tables, from their text to their jobs.
#include "cli/scrontab/cron_table.hpp"
#include "support/outcome.hpp"
#include "unit/cluster/sim.hpp"

namespace spur::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

Result<pb::SetCrontab> anns_table(std::string_view text) {
  return cli::read_cron_table(text, {"ann", kAnn, kAnn, "/home/ann"}, {.name = "scrontab"});
}

class Crontabs : public testing::Test {
 protected:
  std::string install(std::string_view text, uid_t by = kAnn) {
    pb::Request request;
    *request.mutable_set_crontab() = must(anns_table(text));
    return refusal(sim.call(request, by));
  }
  Result<pb::Reply> fetch(uid_t by = kAnn) {
    pb::Request request;
    request.mutable_get_crontab()->set_uid(kAnn);
    return sim.call(request, by);
  }
  std::string text() { return must(fetch()).crontab().text(); }

  Sim sim{"NodeName=n1 CPUs=2\nScronParameters=enable"};
};

TEST(CronTable, OptionsHoldForOneEntryAndVariablesForAllLaterOnes) {
  const pb::SetCrontab table = must(anns_table(
      "\ufeff# jobs\r\n A = 'x y'\r\n#SCRON -J one --chdir=sub\r\n\r\n0\t4  * * MON ./a.sh 5% # b\r\n@Daily b=1 c"));
  ASSERT_EQ(table.entries_size(), 2);
  const pb::SetCrontab::Entry& first = table.entries(0);
  EXPECT_EQ(std::tuple(first.spec().name(), first.spec().work_dir(), first.spec().cron_schedule()),
            std::tuple("one", "/home/ann/sub", "0 4 * * MON"));
  EXPECT_EQ(std::tuple(first.lines().first(), first.lines().last()), std::tuple(3U, 5U));
  EXPECT_THAT(first.payload().script(), testing::EndsWith("\n./a.sh 5% # b\n"));
  EXPECT_EQ(table.entries(1).spec().work_dir(), "/home/ann");
  EXPECT_EQ(table.entries(1).payload().process().environment(), std::string("A=x y\0", 6));
}

TEST(CronTable, AMistakeNamesItsLine) {
  EXPECT_THAT(refusal(anns_table("\n* * * * *")), StartsWith("line 2 of the table: no command"));
  EXPECT_THAT(refusal(anns_table("* * * * true")), StartsWith("line 1 of the table: 'true' is not a day of the week"));
  EXPECT_THAT(refusal(anns_table("#SCRON -a 1-3")), HasSubstr("--array cannot be used"));
  EXPECT_THAT(refusal(anns_table("#SCRON \u2013p gpu")), HasSubstr("typographic dash"));
}

TEST_F(Crontabs, AnEntryKeepsItsJobThroughRunsAndRestarts) {
  EXPECT_EQ(install("*/10 * * * * true"), "accepted");
  EXPECT_EQ(sim.show(1), "PENDING BeginTime");
  for (int run = 1; run <= 3; ++run) {
    sim.pass(Minutes{10});
    EXPECT_EQ(sim.times_started(1), run);
    sim.exit_script(1, run % 2);
    sim.restart_controller();
    EXPECT_EQ(sim.show(1), "PENDING BeginTime");
  }
}

TEST_F(Crontabs, ATableIsTakenWholeOrNotAtAll) {
  EXPECT_EQ(install("@daily a"), "accepted");
  EXPECT_THAT(install("@daily b\n#SCRON -p none\n@daily c"), StartsWith("line 3 of the table: Invalid partition"));
  EXPECT_THAT(install("0 0 30 2 * b"), HasSubstr("never comes"));
  EXPECT_EQ(sim.show(""), "PENDING BeginTime");
  EXPECT_EQ(text(), "@daily a\n");
}

TEST_F(Crontabs, ARunOfARemovedTableFinishesAndDoesNotRecur) {
  EXPECT_EQ(install("* * * * * a\n@yearly b"), "accepted");
  sim.pass(Minutes{1});
  EXPECT_EQ(install(""), "accepted");
  EXPECT_EQ(sim.show(1), "RUNNING n1");
  EXPECT_EQ(sim.show(2), "CANCELLED");
  sim.exit_script(1);
  EXPECT_EQ(sim.show(1), "COMPLETED");
}

TEST_F(Crontabs, CancellingAJobSwitchesItsLinesOff) {
  EXPECT_EQ(install("#SCRON -J a\n# why\n@daily a\n@daily b"), "accepted");
  EXPECT_TRUE(sim.act(pb::ActOnJobs::CANCEL, "1", kAnn));
  sim.restart_controller();
  EXPECT_EQ(text(), "#DISABLED: #SCRON -J a\n# why\n#DISABLED: @daily a\n@daily b\n");
}

TEST_F(Crontabs, ATableIsItsUsersAndRoots) {
  EXPECT_THAT(install("@daily a", kBob), StartsWith("Access/permission denied"));
  EXPECT_THAT(refusal(fetch(kBob)), StartsWith("Access/permission denied"));
  EXPECT_EQ(install("@daily a", 0), "accepted");
  EXPECT_EQ(sim.record(1).uid(), kAnn);
}

}  // namespace
}  // namespace spur::test
