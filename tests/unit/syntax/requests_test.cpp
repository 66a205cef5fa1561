// Constraints, dependencies, signals, bindings and file names.
#include <csignal>

#include "base/text.hpp"
#include "support/outcome.hpp"
#include "syntax/constraint.hpp"
#include "syntax/dependencies.hpp"
#include "syntax/distribution.hpp"
#include "syntax/file_pattern.hpp"
#include "syntax/gpu_binding.hpp"
#include "syntax/signals.hpp"

namespace spur::test {
namespace {

using testing::ElementsAre;

bool admits(std::string_view constraint, std::string_view features) {
  return accepted(parse_constraint(constraint)).each_node.holds(split_list(features));
}

TEST(Constraint, JoinsFromTheLeft) {
  EXPECT_TRUE(admits("", ""));
  EXPECT_TRUE(admits("a&b", "a,b,c"));
  EXPECT_FALSE(admits("a,b", "a"));
  EXPECT_TRUE(admits("a | b", "b"));
  EXPECT_FALSE(admits("a|b&c", "a"));
  EXPECT_TRUE(admits("a|(b&c)", "a"));
  EXPECT_TRUE(admits("a&b|c", "c"));
  EXPECT_TRUE(admits("!a&b", "b"));
  EXPECT_FALSE(admits("!(a|b)", "b"));
}

TEST(Constraint, KeepsCountsAndChoicesApartFromWhatEachNodeNeeds) {
  const Constraint choice = accepted(parse_constraint("gpu&[r1|r2]"));
  EXPECT_THAT(choice.features, ElementsAre("gpu", "r1", "r2"));
  EXPECT_EQ(choice.alike.size(), 2U);
  EXPECT_TRUE(choice.each_node.holds(split_list("gpu")));

  const Constraint counts = accepted(parse_constraint("[(a|b)*1&c*2]"));
  ASSERT_EQ(counts.quotas.size(), 2U);
  EXPECT_TRUE(counts.quotas[0].test.holds(split_list("b")));
  EXPECT_EQ(counts.quotas[1].nodes, 2U);
  EXPECT_TRUE(counts.each_node.holds({}));
}

TEST(Constraint, RefusesNonsense) {
  for (const char* text :
       {"a&", "|a", "(a", "a)", "a b", "[a|b", "[a&b]", "[a*1|b*1]", "[a|b]&[c|d]", "a*0", "a*2|b", "([a])"}) {
    EXPECT_FALSE(parse_constraint(text)) << text;
  }
}

TEST(Constraint, LimitsItsDepthAndItsTerms) {
  const auto nested = [](std::size_t depth) { return std::string(depth, '(') + "a" + std::string(depth, ')'); };
  EXPECT_TRUE(admits(nested(32), "a"));
  for (const std::string& text : {nested(33), nested(200'000), std::string(200'000, '!') + "a"}) {
    EXPECT_THAT(refusal(parse_constraint(text)), testing::HasSubstr("nested more than 32 deep"));
  }

  std::string longest = "a";
  for (int term = 1; term < 1024; ++term) longest += "|b";
  EXPECT_TRUE(admits(longest, "a"));
  EXPECT_THAT(refusal(parse_constraint(longest + "|b")), testing::HasSubstr("more than 1024 terms"));
}

TEST(Dependencies, AreShownOneJobAtATime) {
  const auto shown = [](std::string_view text) { return format_dependencies(accepted(parse_dependencies(text))); };
  EXPECT_EQ(shown("afterok:1:2_3,singleton"), "afterok:1(unfulfilled),afterok:2_3(unfulfilled),singleton(unfulfilled)");
  EXPECT_EQ(shown("after:4+10?AfterCorr:5_*"), "after:4+10(unfulfilled)?aftercorr:5(unfulfilled)");
  EXPECT_EQ(shown("7,afterany:7"), "afterany:7(unfulfilled)");
  EXPECT_EQ(shown(shown("afternotok:1,singleton")), shown("afternotok:1,singleton"));
  EXPECT_EQ(shown("0"), "");
  for (const char* text :
       {"afterok:", "afterok", "afterlunch:1", "afterok:x", "afterok:1,2?3", "singleton:1", "afterok:1_"}) {
    EXPECT_THAT(refusal(parse_dependencies(text)), testing::StartsWith("Job dependency problem")) << text;
  }
}

TEST(Signals, GoByNameOrNumber) {
  for (const char* text : {"10", "USR1", "sigusr1"}) EXPECT_EQ(accepted(parse_signal(text)), SIGUSR1);
  for (const char* text : {"", "0", "-9", "65", "SIG", "USR3"}) EXPECT_FALSE(parse_signal(text)) << text;

  const pb::WarningSignal warning = accepted(parse_warning_signal("B:SIGINT@30"));
  EXPECT_EQ(std::tuple(warning.batch_only(), warning.signal(), warning.lead_seconds()), std::tuple(true, SIGINT, 30U));
  EXPECT_EQ(accepted(parse_warning_signal("R:USR2")).lead_seconds(), 60U);
  EXPECT_FALSE(accepted(parse_warning_signal("BUS@1")).batch_only());
  for (const char* text : {"X:INT", "INT@", "INT@65536", "B:"}) EXPECT_FALSE(parse_warning_signal(text)) << text;
}

TEST(MailEvents, AreListedInSlurmsOrder) {
  EXPECT_EQ(format_mail_events(accepted(parse_mail_events("End, begin"))), "BEGIN,END");
  EXPECT_EQ(format_mail_events(accepted(parse_mail_events("ALL"))), "INVALID_DEPEND,BEGIN,END,FAIL,REQUEUE,STAGE_OUT");
  EXPECT_EQ(format_mail_events(accepted(parse_mail_events("none"))), "NONE");
  EXPECT_FALSE(parse_mail_events("SOMETIMES"));
}

TEST(Distribution, KeepsEveryLevel) {
  const auto shown = [](std::string_view text) { return format_distribution(accepted(parse_distribution(text))); };
  EXPECT_EQ(shown("Cyclic:block:fcyclic,NoPack"), "cyclic:block:fcyclic,nopack");
  EXPECT_EQ(shown("*:cyclic"), "block:cyclic");
  EXPECT_EQ(shown("plane=4"), "plane=4");
  for (const char* text : {"", "plane", "plane=0", "sideways", "block:", "blocks"})
    EXPECT_FALSE(parse_distribution(text)) << text;
}

TEST(GpuBinding, SpellsOutRepeats) {
  EXPECT_THAT(accepted(parse_gpu_binding("map_gpu:1*3,0x3")).values, ElementsAre(1, 1, 1, 3));
  EXPECT_THAT(accepted(parse_gpu_binding("verbose,mask_gpu:0x5,A")).values, ElementsAre(5, 10));
  EXPECT_EQ(accepted(parse_gpu_binding("single:2")).method, GpuBinding::Method::kSingle);
  for (const char* text : {"", "sideways", "map_gpu", "per_task:0", "single:1,2", "map_gpu:1*4000000000"}) {
    EXPECT_FALSE(parse_gpu_binding(text)) << text;
  }
}

TEST(FilePattern, ReplacesWhatIsKnown) {
  pb::JobRecord job;
  job.set_id(128);
  job.mutable_spec()->set_name("50%j");
  EXPECT_EQ(expand_pattern("%x-%4j.%J.%s.%u.100%%", {job, "ann"}), "50%j-0128.128.batch.ann.100%");
  EXPECT_EQ(expand_pattern("%N.%2t.%q%", {job, "ann"}), "%N.%2t.%q%");
  EXPECT_EQ(expand_pattern("%J-%3N-%n-%2t", {job, "ann", StepId{0}, "c2", 1, 3}), "128.0-c2-1-03");
  EXPECT_EQ(expand_pattern("%99999999999999999999j", {job, "ann"}), "0000000128");
  EXPECT_EQ(expand_pattern("\\%j-%j", {job, "ann"}), "%j-%j");
  EXPECT_EQ(expand_pattern("%A_%a", {job, "ann"}), "128_4294967294");
  job.mutable_array()->set_job(100);
  EXPECT_EQ(expand_pattern("%A_%a", {job, "ann"}), "100_%a");
  job.mutable_array()->set_task(12);
  EXPECT_EQ(expand_pattern("%A_%3a_%b", {job, "ann"}), "100_012_2");

  EXPECT_TRUE(names_task_or_node("out.%3t"));
  EXPECT_FALSE(names_task_or_node("%j.%%t"));
}

}  // namespace
}  // namespace spur::test
