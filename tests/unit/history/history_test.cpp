#include "cli/sacct/history_choice.hpp"
#include "cli/sacct/history_table.hpp"
#include "unit/views/sample_jobs.hpp"
#include "views/rows/job_usage.hpp"

namespace spur::cli {
namespace {

class HistoryTest : public ViewsTest {
 protected:
  std::string sacct(const std::vector<pb::JobInfo>& jobs, std::string_view format, ReportStyle style = {"|"},
                    const JobChoice& choice = {}) {
    HistoryTable table = HistoryTable::create(history_fields(), format, std::move(style)).value();
    for (const pb::JobInfo& job : jobs) table.add({job, view}, StepChoice(to_filter(choice).value().value()));
    return table.text().value();
  }

  // As offsets from now.
  std::string period(const HistoryChoice& choice) {
    const Result<std::optional<pb::ListHistory>> query = history_query(choice, 0, view.now);
    if (!query) return "refused";
    if (!(*query)->has_since()) return "none";
    return fmt::format("{} to {}", (*query)->since() == 0 ? "ever" : std::to_string((*query)->since() - kNoon),
                       (*query)->until() - kNoon);
  }

  static pb::JobInfo job_with_steps() {
    pb::JobInfo job = running_job(7);
    add_step(job, kBatchStep, "batch");
    pb::StepRecord& step = add_step(job, StepId{0}, "fit");
    step.set_state(pb::JOB_CANCELLED);
    step.set_cancelled_by(42);
    step.set_end_time(kNoon - 30);
    step.mutable_exit()->set_signal(9);
    step.mutable_usage()->set_user_microseconds(61'250'000);
    step.mutable_usage()->set_tasks(2);
    step.mutable_usage()->mutable_rss_kb()->mutable_max()->set_value(920);
    return job;
  }
};

TEST_F(HistoryTest, StepsFollowTheirJob) {
  EXPECT_EQ(sacct({job_with_steps()}, "jobid,state,exit,elapsed,end,maxrss,totalcpu,cputime,part"),
            "JobID|State|ExitCode|Elapsed|End|MaxRSS|TotalCPU|CPUTime|Partition\n"
            "7|RUNNING|0:0|00:01:30|Unknown||01:01.250|00:06:00|main\n"
            "7.batch|RUNNING|0:0|00:01:30|Unknown||00:00:00|00:06:00|\n"
            "7.0|CANCELLED by 42|0:9|00:01:00|2037-03-04T11:59:30|920K|01:01.250|00:04:00|\n");
}

TEST_F(HistoryTest, AStepsIdLeavesOutItsJob) {
  EXPECT_EQ(sacct({job_with_steps(), running_job(8)}, "JobID", {"|"}, {.jobs = "7.0,8"}), "JobID\n7.0\n8\n");
}

TEST_F(HistoryTest, NarrowColumnsCutTextAndDatesButNoNumbers) {
  EXPECT_EQ(sacct({running_job(7)}, "JobName%4,Start%10,Elapsed%4,Priority%2,NodeList%-8", {}),
            "JobN      Start Elap Pr NodeList \n"
            "---- ---------- ---- -- -------- \n"
            "tra+ 2037-03-04 00:01:30 1000 g[1-2]   \n");
}

TEST_F(HistoryTest, AnArraysTasksComeInOrder) {
  EXPECT_EQ(sacct({array_task(5, 5, 3), running_job(6), array_task(7, 5, 1)}, "JobID,JobIDRaw,", {";", true}),
            "JobID;JobIDRaw;\n5_1;7;\n5_3;5;\n6;6;\n");
}

TEST_F(HistoryTest, BadFieldsAreRefused) {
  for (const char* format : {"Colour", "%5", "State%wide", "State%0", "State%-99999999"}) {
    EXPECT_FALSE(HistoryTable::create(history_fields(), format, {})) << format;
  }
}

TEST_F(HistoryTest, ThePeriodDependsOnWhetherJobsAndStatesAreNamed) {
  const Time hour_ago = view.now - Minutes{60};
  EXPECT_EQ(period({}), "-43200 to 0");
  EXPECT_EQ(period({{.jobs = "1"}}), "none");
  EXPECT_EQ(period({{.states = "R"}}), "0 to 0");
  EXPECT_EQ(period({{.jobs = "1", .states = "R"}}), "ever to 0");
  EXPECT_EQ(period({{}, hour_ago}), "-3600 to 0");
  EXPECT_EQ(period({{.states = "R"}, hour_ago}), "-3600 to -3600");
  EXPECT_EQ(period({{}, view.now, PeriodEnd{hour_ago, hour_ago}}), "refused");
}

TEST_F(HistoryTest, AUserSeesTheirOwnJobsUnlessTheyAskForOthers) {
  const auto users = [&](const HistoryChoice& choice) {
    return history_query(choice, 42, view.now).value()->filter().uids_size();
  };
  HistoryChoice all;
  all.all_users = true;
  EXPECT_EQ(users({}), 1);
  EXPECT_EQ(users({{.jobs = "1"}}), 0);
  EXPECT_EQ(users(all), 0);
}

TEST_F(HistoryTest, SizesLimitsAndFeaturesNarrowTheChoice) {
  pb::JobInfo job = running_job(7);
  job.mutable_record()->mutable_spec()->mutable_resources()->set_constraint("nvlink&(a|b)");
  HistoryChoice choice;
  choice.node_count = {2, 3};
  choice.least_limit_minutes = 24 * 60;
  choice.constraints = "b,nvlink";
  EXPECT_TRUE(passes(choice, {job, view}));
  EXPECT_FALSE(passes(choice, {running_job(8), view}));
  choice.cpu_count = {5, 5};
  EXPECT_FALSE(passes(choice, {job, view}));
}

TEST_F(HistoryTest, TruncatingMovesTimesIntoThePeriod) {
  pb::JobInfo job = job_with_steps();
  pb::ListHistory query;
  query.set_since(kNoon - 60);
  query.set_until(kNoon - 40);
  truncate_to_period(job, query);
  EXPECT_EQ(job.record().start_time(), kNoon - 60);
  EXPECT_EQ(job.steps(1).end_time(), kNoon - 40);
}

TEST_F(HistoryTest, UsageIsSpelledAsInSlurm) {
  pb::JobInfo job = job_with_steps();
  pb::Usage& usage = *job.mutable_steps(1)->mutable_usage();
  const auto spread = [](pb::Spread& over_tasks, std::uint64_t on_g1, std::uint64_t on_g2) {
    over_tasks.set_total(on_g1 + on_g2);
    over_tasks.mutable_min()->set_value(on_g1);
    over_tasks.mutable_min()->set_node("g1");
    over_tasks.mutable_max()->set_value(on_g2);
    over_tasks.mutable_max()->set_node("g2");
    over_tasks.mutable_max()->set_rank(1);
  };
  spread(*usage.mutable_cpu_milliseconds(), 1'000, 61'000);
  spread(*usage.mutable_rss_kb(), 35'448, 35'492);
  spread(*usage.mutable_virtual_kb(), 2048, 4096);
  spread(*usage.mutable_major_faults(), 0, 3);
  spread(*usage.mutable_read_bytes(), 8705, 28'762);
  spread(*usage.mutable_written_bytes(), 1, 1U << 30U);
  const auto step = [&](std::string_view format) { return sacct({job}, format, {"|", false, false}, {.jobs = "7.0"}); };
  EXPECT_EQ(step("AveCPU,MinCPU,MinCPUNode,AveRSS,MaxRSS,MaxRSSNode,MaxRSSTask,AveVMSize,MaxPages,MaxDiskRead"),
            "00:00:31|00:00:01|g1|35470K|35492K|g2|1|3M|3|0.03M\n");
  EXPECT_EQ(
      step("TRESUsageInTot,TRESUsageInMinNode,TRESUsageOutMax"),
      "cpu=00:01:02,fs/disk=37467,mem=70940K,pages=3,vmem=6M|cpu=g1,fs/disk=g1,mem=g1,pages=g1,vmem=g1|fs/disk=1G\n");
  view.raw_sizes = true;
  EXPECT_EQ(step("MaxRSS"), "36343808\n");
}

TEST_F(HistoryTest, TypesOfGpuAndLicencesAreShownIfTheSiteTracksThem) {
  pb::JobInfo job = running_job(7);
  job.mutable_record()->set_billing(12);
  job.mutable_record()->mutable_spec()->set_licenses("ansys:2");
  EXPECT_EQ(sacct({job}, "AllocTRES"), "AllocTRES\nbilling=12,cpu=4,gres/gpu=4,mem=4G,node=2\n");
  view.tracked_tres = {"gres/gpu:A100", "license/ansys"};
  EXPECT_EQ(sacct({job}, "AllocTRES"),
            "AllocTRES\nbilling=12,cpu=4,gres/gpu=4,gres/gpu:a100=4,license/ansys=2,mem=4G,node=2\n");
}

TEST_F(HistoryTest, FlagsSayHowAJobStarted) {
  pb::JobInfo job = running_job(7);
  job.mutable_record()->set_started_by(pb::JobRecord::BY_BACKFILL);
  HistoryChoice choice;
  choice.flags = "schedbackfill,SchedSubmit";
  EXPECT_TRUE(passes(choice, {job, view}));
  EXPECT_FALSE(passes(choice, {running_job(8), view}));
  choice.flags = "Fast";
  EXPECT_FALSE(history_query(choice, 0, view.now));
}

TEST(UsageTest, Spellings) {
  EXPECT_EQ(format_cpu_time(3'599'999'999), "59:59.999");
  EXPECT_EQ(format_cpu_time(90'000'000'000), "1-01:00:00");
  EXPECT_EQ(format_bytes(8705, std::nullopt), "8705");
  EXPECT_EQ(format_bytes(1536 << 10U, std::nullopt), "1.50M");
  EXPECT_EQ(format_bytes(102'400 << 10U, std::nullopt), "100M");
  EXPECT_EQ(format_bytes(102'404 << 10U, std::nullopt), "102404K");
  EXPECT_EQ(format_bytes(102'404 << 10U, 'G'), "0.10G");
}

}  // namespace
}  // namespace spur::cli
