#include <gmock/gmock.h>

#include <cmath>

#include "typed_edits.hpp"

namespace spur::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

TEST(AssocTable, FindsThePartitionsAssociationBeforeTheGeneralOne) {
  const AssocTable assoc_table =
      assoc_table_of({"add account a,b", "add user ann account=a", "add user ann account=a,b partition=GPU"});
  EXPECT_EQ(assoc_table.find("ann", "", "gpu")->partition(), "gpu");
  EXPECT_EQ(assoc_table.find("ann", "A", "main")->partition(), "");
  EXPECT_EQ(assoc_table.find("ann", "b", "Gpu")->account(), "b");
  EXPECT_EQ(assoc_table.find("ann", "b", "main"), nullptr);
  EXPECT_EQ(assoc_table.find("Ann", "a", "main"), nullptr);
  EXPECT_EQ(assoc_table.find("", "a", ""), nullptr);
}

TEST(AccountChanges, LimitsAreInheritedOneTresAtATimeButNotThoseOfAGroup) {
  AccountSim sim{"add account top MaxTRES=cpu=8,mem=4G GrpJobs=5 Priority=7", "add account lab parent=top",
                 "add user ann account=lab MaxTRES=cpu=2,gres/gpu:A100=1"};
  EXPECT_EQ(sim.shown("MaxTRES", "lab", "ann"), "cpu=2,gres/gpu:a100=1,mem=4G");
  EXPECT_EQ(sim.shown("GrpJobs", "lab", "ann"), "");
  EXPECT_EQ(sim.shown("Priority", "lab", "ann"), "7");
  sim.type("modify user ann set MaxTRES=cpu=-1 MaxTRES+=gres/gpu:a100=2");
  EXPECT_EQ(sim.shown("MaxTRES", "lab", "ann"), "cpu=8,gres/gpu:a100=3,mem=4G");
  sim.type("modify account lab set parent=root");
  EXPECT_EQ(sim.shown("MaxCPUs", "lab", "ann"), "");
}

TEST(AccountChanges, AddingAQosKeepsFollowingTheParentsList) {
  AccountSim sim{"add qos a,b,c", "add account lab", "add user ann account=lab",
                 "modify user ann set qos+=a qos-=normal"};
  EXPECT_EQ(sim.shown("QOS", "lab", "ann"), "a");
  sim.type("modify account lab set qos=b,normal");
  EXPECT_EQ(sim.shown("QOS", "lab", "ann"), "a,b");
  sim.type("modify user ann set qos=c");
  EXPECT_EQ(sim.shown("QOS", "lab", "ann"), "c");
  EXPECT_THAT(sim.type("modify user ann set qos-=c"), HasSubstr("would leave no QOS"));
  sim.type("remove qos c");
  EXPECT_EQ(sim.shown("QOS", "lab", "ann"), "b,normal");
}

TEST(AccountChanges, ARefusalChangesNothing) {
  AccountSim sim{"add qos a,b,c",
                 "modify qos a set preempt=b",
                 "modify qos b set preempt=c",
                 "add account top,other",
                 "add account lab parent=top qos=a defaultqos=a",
                 "add user ann account=lab,other"};
  const std::string before = sim.dump();
  const std::pair<std::string, std::string> refusals[] = {
      {"modify qos c set priority=4 preempt=a", "QOS Preemption loop detected"},
      {"modify qos c set preempt=c", "QOS Preemption loop detected"},
      {"modify qos c set preempt=nosuch", "bad qos 'nosuch'"},
      {"modify qos c set flags=Relative", "Relative is not supported"},
      {"modify qos c set usagefactor=nan", "Invalid value for usagefactor"},
      {"modify qos c set preemptmode=within", "not supported"},
      {"modify account top set parent=lab", "cannot be put under itself"},
      {"modify account root set parent=top", "cannot be put under itself"},
      {"modify account lab set qos=b", "don't have access to their default qos"},
      {"modify account lab set MaxJobs=many", "Invalid value for MaxJobs"},
      {"modify account lab set GrpTRES=gpu=1", "no TRES known by type gpu"},
      {"modify account lab set GrpJobsAccrue=1", "GrpJobsAccrue is not supported"},
      {"modify account lab set cluster=lab", "Unknown option"},
      {"modify account lab set RawUsage=5", "only be set to 0"},
      {"modify user ann set defaultaccount=top", "default account"},
      {"modify user root set adminlevel=none", "root user"},
      {"modify user root set newname=boss", "root user"},
      {"add user bob,cat account=lab,nosuch", "'nosuch' doesn't exist"},
      {"add user bob account=lab cluster=elsewhere", "'elsewhere' doesn't exist"},
      {"add account fine,not:fine", "not a valid name"},
      {"add account " + std::string(65, 'x'), "not a valid name"},
      {"add account x description=\"a\tb\"", "control characters"},
      {"remove user ann account=lab", "default account"},
      {"remove account top", "default account"},
      {"remove user cluster=lab", "root user"},
      {"remove account root", "root account"},
      {"remove qos a", "is the default QOS of"},
      {"remove qos normal", "not allowed"},
      {"remove user", "No conditions"},
      {"remove user name=", "nothing"},
      {"remove user ann account=", "nothing"},
      {"remove coordinator names=", "nothing"},
  };
  for (const auto& [line, answer] : refusals) {
    EXPECT_THAT(sim.type(line), HasSubstr(answer)) << line;
    EXPECT_EQ(sim.dump(), before) << line;
  }
}

TEST(AccountChanges, ADryRunChangesNothing) {
  AccountSim sim;
  pb::ChangeAccounts change = typed_change("add account lab");
  change.set_dry_run(true);
  EXPECT_EQ(sim.change(change), "done");
  EXPECT_EQ(sim.assoc_table().account("lab"), nullptr);
}

TEST(AccountChanges, SurviveARestartAndNeverUseAnIdAgain) {
  AccountSim sim{"add account lab,gone",         "add user ann,bob account=lab", "add qos long maxwall=60",
                 "modify cluster set maxjobs=3", "remove account gone",          "remove user bob"};
  const std::string before = sim.dump();
  sim.restart_controller();
  EXPECT_EQ(sim.dump(), before);
  sim.type("add user bob account=lab");
  EXPECT_EQ(sim.shown("ID", "lab", "bob"), "7");
}

TEST(AccountChanges, RemovingAnAccountTakesAllThatIsBelowIt) {
  AccountSim sim{"add account top,other", "add account lab parent=top", "add user ann account=lab",
                 "add user bob account=other,lab", "add coordinator names=ann,bob account=other"};
  EXPECT_EQ(sim.type("remove account top"), "done");
  EXPECT_THAT(sim.dump(), Not(::testing::AnyOf(HasSubstr("Account - 'lab'"), HasSubstr("ann"))));
  EXPECT_THAT(sim.assoc_table().account("other")->coordinators(), ::testing::ElementsAre("bob"));
}

TEST(AccountChanges, ARenamedUserKeepsAssociationsAndRights) {
  AccountSim sim{"add account lab", "add user ann account=lab maxjobs=2", "add coordinator names=ann account=lab"};
  const std::string id = sim.shown("ID", "lab", "ann");
  EXPECT_EQ(sim.type("modify user ann set newname=bob"), "done");
  EXPECT_EQ(sim.shown("ID", "lab", "bob"), id);
  EXPECT_TRUE(sim.assoc_table().coordinates("bob", "lab"));
  EXPECT_EQ(sim.assoc_table().user("ann"), nullptr);
}

TEST(AccountChanges, ConditionsMatchValuesHoweverTheyAreSpelled) {
  AccountSim sim{"add account a maxwall=60", "add account b maxwall=61"};
  EXPECT_EQ(sim.type("modify account where MAXW=1:00:00 set share=9"), "done");
  EXPECT_EQ(sim.shown("Share", "a") + sim.shown("Share", "b"), "91");
}

std::map<std::string, long> raw_usage(AccountSim& sim) {
  pb::Request request;
  request.mutable_list_shares()->set_all_users(true);
  const pb::Reply reply = must(sim.call(request));
  std::map<std::string, long> usage;
  for (const pb::ShareList::Row& row : reply.shares().rows()) {
    const long used = std::lround(row.consumption().usage());
    if (used != 0)
      usage[row.association().user().empty() ? row.association().account() : row.association().user()] = used;
  }
  return usage;
}

TEST(AccountChanges, WhatARunningJobUsesCannotBeRemoved) {
  AccountSim sim{"add qos long", "add account lab", "add user ann account=lab qos=long"};
  const std::uint32_t job = sim.submit();
  for (const char* line : {"remove user ann", "remove account lab", "remove qos long"}) {
    EXPECT_THAT(sim.type(line), HasSubstr("Job(s) running")) << line;
  }
  sim.exit_script(job);
  EXPECT_EQ(sim.type("remove qos long"), "done");
  EXPECT_EQ(sim.type("remove account lab"), "done");
}

TEST(AccountChanges, UsageMovesWithAnAccountOutlivesItsUserAndCanBeWiped) {
  using Usage = std::map<std::string, long>;
  AccountSim sim{"add account old,new", "add account lab parent=old", "add user ann,bob account=lab"};
  const std::uint32_t anns = sim.submit("-n1", kAnn);
  const std::uint32_t bobs = sim.submit("-n2", kBob);
  sim.pass(Seconds{100});
  sim.exit_script(anns);
  sim.exit_script(bobs);
  sim.type("modify account lab set parent=new");
  EXPECT_EQ(raw_usage(sim), (Usage{{"root", 300}, {"new", 300}, {"lab", 300}, {"ann", 100}, {"bob", 200}}));
  sim.type("remove user bob");
  sim.type("modify user ann set rawusage=0");
  sim.restart_controller();
  EXPECT_EQ(raw_usage(sim), (Usage{{"root", 200}, {"new", 200}, {"lab", 200}}));
  sim.type("modify account new set rawusage=0");
  sim.restart_controller();
  EXPECT_EQ(raw_usage(sim), Usage{});
}

}  // namespace
}  // namespace spur::test
