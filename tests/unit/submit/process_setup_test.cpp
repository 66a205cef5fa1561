#include <sys/resource.h>

#include "client/own_context.hpp"
#include "support/scoped_variable.hpp"
#include "unit/submit/settled.hpp"

namespace spur::test {
namespace {

class ProcessSetup : public testing::Test {
 protected:
  // The values of A, B, C and SLURM_EXPORT_ENV.
  std::string passed(std::string_view line) {
    process = accepted(capture_process(settled(line), JobCommand::kSbatch, own_context()));
    std::vector<std::string> values;
    for (const char* name : {"A", "B", "C", "SLURM_EXPORT_ENV"}) values.push_back(value_of(name));
    return join(values, " ");
  }

  std::string value_of(const std::string& name) const {
    const Environment environment(process.environment());
    return environment.variables().contains(name) ? environment.variables().at(name) : "-";
  }

  const ScopedVariable a{"A", "1"};
  const ScopedVariable b{"B", "2"};
  const ScopedVariable c{"C", std::nullopt};
  pb::ProcessSetup process;
};

TEST_F(ProcessSetup, AllWithSettingsRunsNoLogin) {
  EXPECT_EQ(passed(""), "1 2 - -");
  EXPECT_EQ(passed("--export=ALL,A=x,C=k=v,A=y"), "y 2 k=v -");
  EXPECT_FALSE(process.login_environment());
}

TEST_F(ProcessSetup, AListOrNoneStartsFromTheLoginEnvironment) {
  const ScopedVariable conf("SLURM_CONF", "/conf");
  EXPECT_EQ(passed("--export=A,C"), "1 - - A,C");
  EXPECT_TRUE(process.login_environment());
  EXPECT_EQ(passed("--export=NONE"), "- - - NONE");
  EXPECT_TRUE(process.login_environment());
  EXPECT_EQ(passed("--export=NIL"), "- - - NIL");
  EXPECT_FALSE(process.login_environment());
  EXPECT_EQ(value_of("SLURM_CONF"), "/conf");
}

TEST_F(ProcessSetup, QuotesProtectCommasAsInSlurm) {
  EXPECT_EQ(passed("--export=ALL,A='x,y','B=1,2',C=it's"), "'x,y' 1,2 it's -");
}

TEST_F(ProcessSetup, OnlySrunKeepsTheEnclosingJobsVariables) {
  const ScopedVariable job("SLURM_JOB_ID", "4");
  passed("");
  EXPECT_EQ(value_of("SLURM_JOB_ID"), "-");
  process = accepted(capture_process({}, JobCommand::kSrun, own_context()));
  EXPECT_EQ(value_of("SLURM_JOB_ID"), "4");
}

TEST_F(ProcessSetup, PropagateChoosesTheLimits) {
  passed("");
  EXPECT_EQ(process.limits_size(), 10);
  passed("--propagate=NONE");
  EXPECT_EQ(process.limits_size(), 0);
  passed("--propagate=stack");
  ASSERT_EQ(process.limits_size(), 1);
  EXPECT_EQ(process.limits(0).resource(), RLIMIT_STACK);
  EXPECT_FALSE(capture_process(settled("--propagate=PATIENCE"), JobCommand::kSbatch, own_context()));
}

}  // namespace
}  // namespace spur::test
