#include <nlohmann/json.hpp>

#include "syntax/job_ids.hpp"
#include "unit/views/sample_jobs.hpp"
#include "views/fields/queue_fields.hpp"
#include "views/json/documents.hpp"
#include "views/rows/job_choice.hpp"

namespace spur::cli {
namespace {

class QueueTest : public ViewsTest {
 protected:
  std::string rows(const std::vector<pb::JobInfo>& jobs, const Format& format, std::string_view sort = "") {
    Table<JobRow> table = Table<JobRow>::create(queue_fields(), format, sort).value();
    for (const pb::JobInfo& job : jobs) table.add({job, view});
    return table.text(false, {}).value();
  }

  std::string row(const pb::JobInfo& job, const std::string& letters) { return rows({job}, {.text = letters}); }
  std::string named(const pb::JobInfo& job, const std::string& names) {
    return rows({job}, {Format::Kind::kNames, names});
  }
};

TEST_F(QueueTest, ARunningJobShowsWhatItHolds) {
  EXPECT_EQ(row(running_job(7), "%t %M %L %D %C %B %R %S"), "R 1:30 23:58:30 2 4 g1 g[1-2] 2037-03-04T11:58:30\n");
  EXPECT_EQ(named(running_job(7), "tres-alloc:"), "cpu=4,mem=4G,node=2,billing=4,gres/gpu=4\n");
}

TEST_F(QueueTest, AnInteractiveJobExecutesWhereItWasSubmitted) {
  pb::JobInfo job = running_job(7);
  job.mutable_record()->mutable_spec()->set_kind(pb::JobSpec::ATTENDED);
  job.mutable_record()->mutable_spec()->set_submit_host("login");
  EXPECT_EQ(row(job, "%B"), "login\n");
}

TEST_F(QueueTest, APendingJobShowsWhatItAsksForAndItsForecast) {
  pb::JobInfo job = pending_job(8);
  EXPECT_EQ(row(job, "%t %M %D %B %R %S %e %Y"), "PD 0:00 1 n/a (Priority) N/A N/A (null)\n");
  job.set_expected_start(kNoon);
  job.set_expected_nodes("c1");
  EXPECT_EQ(row(job, "%S %e %Y"), "2037-03-04T12:00:00 2037-03-05T12:00:00 c1\n");
  EXPECT_EQ(named(job, "PendingTime:"), "600\n");
}

TEST_F(QueueTest, ACompletingJobShowsTheNodesThatItStillHas) {
  pb::JobInfo job = running_job(7);
  job.mutable_record()->set_state(pb::JOB_TIMEOUT);
  job.mutable_record()->set_end_reason("TimeLimit");
  job.mutable_record()->add_unreleased(1);
  EXPECT_EQ(row(job, "%t %T %D %R"), "CG COMPLETING 1 g2\n");
  job.mutable_record()->clear_unreleased();
  EXPECT_EQ(row(job, "%t %T %D %R %N"), "TO TIMEOUT 2 (TimeLimit) g[1-2]\n");
}

TEST_F(QueueTest, AJobWithoutALimitHasNoEnd) {
  pb::JobInfo job = running_job(7);
  job.mutable_record()->set_time_limit_minutes(0);
  job.mutable_record()->set_end_time(0);
  EXPECT_EQ(row(job, "%l %L %e %.5l"), "UNLIMITED UNLIMITED NONE UNLIM\n");
}

TEST_F(QueueTest, IdsSortByArrayAndIndex) {
  const std::vector jobs{waiting_array(5, "11-20%3"), array_task(6, 5, 10), pending_job(100), array_task(9, 5, 2)};
  EXPECT_EQ(rows(jobs, {.text = "%i"}, "i"), "5_2\n5_10\n5_[11-20%3]\n100\n");
  EXPECT_EQ(rows(jobs, {.text = "%A"}, "t,-A"), "100\n5\n9\n6\n");
}

TEST_F(QueueTest, EachWaitingTaskCanHaveARow) {
  std::string ids;
  for_each_task(waiting_array(5, "1-5:2%1"), [&](const pb::JobInfo& task) { ids += row(task, "%i %K"); });
  EXPECT_EQ(ids, "5_1 1\n5_3 3\n5_5 5\n");
}

TEST_F(QueueTest, FileNamesAreAbsoluteAndExpandedOnRequest) {
  pb::JobInfo job = running_job(7);
  job.mutable_record()->mutable_spec()->set_error("/logs/%x.%N");
  EXPECT_EQ(named(job, "stdin: ,stdout: ,stderr:"), "/dev/null /work/slurm-%j.out /logs/%x.%N\n");
  view.expand_patterns = true;
  EXPECT_EQ(named(job, "stdout: ,stderr:"), "/work/slurm-7.out /logs/train.g1\n");
}

TEST_F(QueueTest, ANameCannotForgeARow) {
  EXPECT_EQ(row(pending_job(8, "a\n9 b\x1b[2J"), "%i %j"), "8 a\\n9 b\\x1b[2J\n");
}

TEST_F(QueueTest, StepsSortAfterTheirJobWithTheScriptLast) {
  pb::JobInfo job = array_task(9, 5, 2);
  add_step(job, kBatchStep, "batch");
  add_step(job, StepId{10}, "late");
  add_step(job, StepId{9}, "early");
  Table<StepRow> table = Table<StepRow>::create(step_fields(), {.text = "%i %j %A %M %N"}, "i").value();
  for (const pb::StepRecord& step : job.steps()) table.add({{job, view}, step});
  EXPECT_EQ(table.text(false, {}).value(),
            "5_2.9 early 2 1:30 g[1-2]\n5_2.10 late 2 1:30 g[1-2]\n5_2.batch batch 2 1:30 g[1-2]\n");
}

TEST_F(QueueTest, JsonStaysValidWhateverANameHolds) {
  JsonDocument document("jobs");
  document.add(queue_json(JobRow(running_job(7, "\"\n\xff/"), view)));
  document.add(queue_json(JobRow(waiting_array(8, "1-3"), view)));
  const nlohmann::json parsed = nlohmann::json::parse(document.finish(view));
  EXPECT_EQ(parsed["jobs"][0]["name"], "\"\n\ufffd/");
  EXPECT_EQ(parsed["jobs"][0]["gres_detail"][1], "gpu:a100:2(IDX:0-1)");
  EXPECT_EQ(parsed["jobs"][1]["array_task_string"], "1-3");
  EXPECT_EQ(parsed["jobs"][1]["array_task_id"]["set"], false);
  EXPECT_EQ(parsed["meta"]["slurm"]["cluster"], "test");
}

TEST(JobChoiceTest, StatesGoByNameOrCodeInAnyCase) {
  const pb::JobFilter filter = to_filter({.states = "pd,Running,CG,CF"}).value().value();
  EXPECT_EQ(std::vector(filter.states().begin(), filter.states().end()),
            std::vector<int>({pb::JOB_PENDING, pb::JOB_RUNNING}));
  EXPECT_TRUE(filter.completing());
  EXPECT_EQ(to_filter({.states = "ALL"}).value()->ByteSizeLong(), 0U);
  EXPECT_FALSE(to_filter({.states = "sleeping"}));
}

TEST(JobChoiceTest, StatesThatNeverOccurMatchNothing) {
  EXPECT_FALSE(to_filter({.states = "RV,SO"}).value().has_value());
}

TEST(JobChoiceTest, AnEmptyListNeverMeansEveryJob) {
  EXPECT_FALSE(to_filter({.jobs = ""}));
  EXPECT_FALSE(to_filter({.users = " , "}));
  EXPECT_FALSE(to_filter({.nodes = ""}));
  EXPECT_FALSE(to_filter({.states = ""}));
  EXPECT_EQ(to_filter({.partitions = ""}).value()->partitions_size(), 1);
}

TEST(JobChoiceTest, ASelectorNamesOneRecordOfAnArray) {
  EXPECT_EQ(format_job_id(selector_of(array_task(5, 5, 9).record())), "5_9");
  EXPECT_EQ(format_job_id(selector_of(waiting_array(5, "1-3").record())), "5_[1-3]");
}

}  // namespace
}  // namespace spur::cli
