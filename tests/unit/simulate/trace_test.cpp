#include "simulate/trace.hpp"

#include "support/outcome.hpp"
#include "syntax/tres.hpp"

namespace spur::simulate {
namespace {

using test::accepted;
using test::refusal;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view kHeader = "JobID|User|Submit|Timelimit|Elapsed|ReqTRES\n";

std::vector<std::string> jobs_in(std::string_view text) {
  const Trace trace = accepted(read_trace("t", text));
  std::vector<std::string> jobs;
  for (const TraceJob& job : trace.jobs) {
    const Submitter& by = trace.submitters[job.submitter];
    jobs.push_back(fmt::format("{} {}/{}/{}/{} at {} for {} of {}m {}", job.id, by.user, by.account, by.qos,
                               by.partitions, to_epoch(job.submitted), job.run_time.count(), job.time_limit_minutes,
                               format_tres(trace.requests[job.request])));
  }
  return jobs;
}

std::string fault_of_row(std::string_view row) { return refusal(read_trace("t", fmt::format("{}\n{}", kHeader, row))); }

TEST(SacctTrace, ColumnsAreFoundInAFileAsItIsSaved) {
  EXPECT_THAT(
      jobs_in("\xEF\xBB\xBF\r\nreqtres|JobName|ELAPSED|QOS|Account|Partition| timelimit |Submit|User|JobID|\r\n\r\n"
              "billing=2,cpu=2,gres/gpu:A100=1,mem=1.50G|x|1-00:00:01|High|Lab|a,b|2-00:00:00|"
              "1970-01-02T00:01:02|ann|7_1|\r\n"),
      ElementsAre("7_1 ann/lab/high/a,b at 86462 for 86401 of 2880m cpu=2,mem=1.50G,billing=2,gres/gpu:a100=1"));
}

TEST(SacctTrace, AnySeparatorThatASpreadsheetSavesGivesTheSameJobs) {
  const auto clean = jobs_in(fmt::format("{}1|ann|5|05:00|00:01|cpu=2,mem=1G\n", kHeader));
  ASSERT_EQ(clean.size(), 1);
  for (const char* saved :
       {"JobID,User,Submit,Timelimit,Elapsed,ReqTRES\r\n1,ann,5,05:00,00:01,cpu=2,mem=1G\r\n",
        "\"ReqTRES\",JobID,User,Submit,Timelimit,Elapsed,JobName\n\"cpu=2,mem=1G\",1,ann,5,05:00,00:01,\"a \"\"b\"\", "
        "c\"\n",
        "JobID;User;Submit;Timelimit;Elapsed;ReqTRES\n;;;;;\n1;ann;5;05:00;00:01;cpu=2,mem=1G\n",
        "JobID\tUser\tSubmit\tTimelimit\tElapsed\tReqTRES\tQOS\n1\tann\t5\t05:00\t00:01\tcpu=2,mem=1G\t\n"}) {
    EXPECT_EQ(jobs_in(saved), clean) << saved;
  }
}

TEST(SacctTrace, AJobThatRanMustSayWhatItNeeded) {
  EXPECT_THAT(fault_of_row("1|ann|5|05:00|00:01|"), HasSubstr("ReqTRES is empty"));
}

TEST(SacctTrace, JobsAreSortedAndCountOnce) {
  EXPECT_THAT(
      jobs_in(fmt::format("{0}10|ann|5|UNLIMITED|00:00:09|cpu=1\n9|ann|5|Partition_Limit|00:00:01|cpu=1\n"
                          "9.batch||5||00:00:01|\n{0}11|bob|4|05:00|00:01|cpu=2\n10|ann|5|UNLIMITED|00:00:20|cpu=1",
                          kHeader)),
      ElementsAre("11 bob/// at 4 for 1 of 5m cpu=2", "9 ann/// at 5 for 1 of 0m cpu=1",
                  "10 ann/// at 5 for 20 of 0m cpu=1"));
}

TEST(SacctTrace, JobsThatNeverRanAreLeftOutAndShortOnesAreNot) {
  const Trace trace = accepted(read_trace("t",
                                          "JobID|User|Submit|Timelimit|Elapsed|ReqTRES|Start|State\n"
                                          "1|ann|5|1:00|00:00:00|cpu=1|None|\n"
                                          "2|ann|5|1:00|00:00:00|cpu=1|Unknown|\n"
                                          "3|ann|5|1:00|00:00:00|cpu=1||CANCELLED by 0\n"
                                          "4_[1-9%2]|ann|5|1:00|00:00:00|cpu=1||\n"
                                          "5|ann|5|1:00|00:00:00|cpu=1|5|COMPLETED\n"
                                          "6|ann|5|1:00|00:00:30|cpu=1|5|CANCELLED by 0\n"));
  EXPECT_EQ(trace.never_ran, 4);
  EXPECT_EQ(trace.jobs.size(), 2);
}

TEST(SacctTrace, ABadRowIsNamedWithItsCause) {
  EXPECT_THAT(fault_of_row("1|ann|5|1:00|1:00"), HasSubstr("t:3: the row has 5 fields, and the header 6"));
  EXPECT_THAT(fault_of_row("1||5|1:00|1:00|cpu=1"), HasSubstr("t:3: User is empty"));
  EXPECT_THAT(fault_of_row("1|ann|5|long|1:00|cpu=1"), HasSubstr("t:3: Timelimit: 'long'"));
  EXPECT_THAT(fault_of_row("1|ann|5|1:00||cpu=1"), HasSubstr("t:3: Elapsed: ''"));
  EXPECT_THAT(fault_of_row("1|ann|5|1:00|1:00|cpu"), HasSubstr("t:3: ReqTRES: 'cpu'"));
  for (const std::string_view date :
       {"", "noon", "2030-02-30T00:00:00", "2030-02-01T24:00:00", "2030-02-01T00:00:00Z"}) {
    EXPECT_THAT(fault_of_row(fmt::format("1|ann|{}|1:00|1:00|cpu=1", date)), HasSubstr("t:3: Submit: "));
  }
}

TEST(Trace, WhatIsNoTraceIsToldWhy) {
  EXPECT_THAT(refusal(read_trace("t", "JobID|User|Submit|Elapsed\n")), HasSubstr("has no Timelimit, ReqTRES"));
  EXPECT_THAT(refusal(read_trace("t", "JobID  User\n----- ----\n")), HasSubstr("t:1: this is neither"));
  EXPECT_THAT(refusal(read_trace("t", " \n")), HasSubstr("t is empty"));
  EXPECT_THAT(refusal(read_trace("t", std::string_view("\x1f\x8b\0", 3))), HasSubstr("not plain text"));
}

TEST(SwfTrace, JobsGetWhatTheyAskedForAndNoLonger) {
  EXPECT_THAT(jobs_in("; a | b\n;  UnixStartTime: 1000\n\n"
                      "  1 0 9 100 3 99.5 -1  4 90 -1 1  7  2 -1 -1 1 -1 -1\n"
                      "2\t5 9 100 3 -1   -1 -1 -1 -1 1 -1 -1 -1 -1 1 -1 -1\r\n"
                      "2 5 9  60 3 -1   -1 -1 -1 -1 2 -1 -1 -1 -1 1 -1 -1\n"
                      "3 6 9  -1 3 -1   -1  3 60 -1 5  7  2 -1 -1 1 -1 -1\n"),
              ElementsAre("1 user7/group2// at 1000 for 90 of 2m cpu=4", "2 unknown/// at 1005 for 100 of 0m cpu=3"));
}

TEST(SwfTrace, ABadLineIsNamedWithItsCause) {
  EXPECT_THAT(refusal(read_trace("t", ";\n1 2 3\n")), HasSubstr("t:2: the line has 3 fields"));
  EXPECT_THAT(refusal(read_trace("t", "1 2 x\n")), HasSubstr("t:1: field 3: 'x' is not a number"));
  EXPECT_THAT(refusal(read_trace("t", "1 -1 0 9 1 1 1 1 9 1 1 1 1 1 1 1 1 1\n")), HasSubstr("t:1: the submit time -1"));
}

}  // namespace
}  // namespace spur::simulate
