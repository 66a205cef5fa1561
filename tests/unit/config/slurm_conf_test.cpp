#include <set>

#include "config/cluster_keys.hpp"
#include "config/contact.hpp"
#include "config/partition_keys.hpp"
#include "config/site_files.hpp"
#include "support/outcome.hpp"

namespace spur::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

std::string listed(const Site& site, std::string_view key) {
  for (const pb::Setting& setting : site.listing) {
    if (setting.key() == key) return setting.value();
  }
  return "(not listed)";
}

TEST(SlurmConf, NoFileGivesOnePartitionAndNoMunge) {
  const Site site = accepted(load_site(std::nullopt));
  ASSERT_EQ(site.partitions.size(), 1U);
  EXPECT_EQ(site.partitions[0].name(), "default");
  EXPECT_TRUE(site.partitions[0].all_nodes() && site.partitions[0].is_default());
  EXPECT_FALSE(site.contact.munge);
  EXPECT_TRUE(accepted(parse_site("")).contact.munge);
}

TEST(SlurmConf, KeysReachTheirSettings) {
  const Site site = accepted(parse_site(R"(
    ClusterName=Bed SlurmctldHost=head(10.0.0.1)
    SlurmctldPort=7000-7003
    AuthInfo=cred_expire=5,socket=/run/m
    killwait=7   # a comment
       MINJOBAGE = 600
    SchedulerParameters = requeue_delay=4,bf_continue
    SelectTypeParameters=CR_CPU,LL_SHARED_GRES
    TaskPlugin=none
    SlurmdDebug=5
    MpiDefault=pmix_v4
    DefMemPerNode=9 DefMemPerCPU=2G)"));
  EXPECT_EQ(std::tuple(site.contact.cluster, site.contact.host, site.contact.address),
            std::tuple("bed", "head", "10.0.0.1"));
  EXPECT_EQ(site.contact.controller_port, 7000);
  EXPECT_EQ(site.contact.munge_socket, "/run/m");
  EXPECT_EQ(site.policy.kill_wait, Seconds{7});
  EXPECT_EQ(site.policy.min_job_age, Seconds{600});
  EXPECT_EQ(site.policy.requeue_delay, Seconds{4});
  EXPECT_FALSE(site.policy.allocate_whole_cores || site.policy.memory_is_consumable || site.policy.confine);
  EXPECT_TRUE(site.policy.spread_shards);
  EXPECT_EQ(site.daemons.agent_log_level, "debug");
  EXPECT_EQ(site.policy.default_mpi, "pmix");
  EXPECT_EQ(site.policy.memory.default_per_cpu_mb(), 2048U);
  EXPECT_FALSE(site.policy.memory.has_default_per_node_mb());
  EXPECT_THAT(site.warnings, IsEmpty());
}

TEST(SlurmConf, ARepeatedKeyReplacesAllItsFlags) {
  EXPECT_FALSE(accepted(parse_site("SlurmdParameters=config_overrides\nSlurmdParameters=")).policy.config_overrides);
}

TEST(SlurmConf, TheListingHasWhatIsInForceAndNoPassword) {
  const Site site =
      accepted(parse_site("killwait=7\nDefMemPerCPU=2G\nPreemptMode=REQUEUE\nAccountingStoragePass=secret"));
  EXPECT_EQ(listed(site, "KillWait"), "7 sec");
  EXPECT_EQ(listed(site, "MaxArraySize"), "1001");
  EXPECT_EQ(listed(site, "DefMemPerCPU"), "2048");
  EXPECT_EQ(listed(site, "MaxMemPerNode"), "UNLIMITED");
  EXPECT_EQ(listed(site, "PreemptMode"), "OFF");
  EXPECT_EQ(listed(site, "AccountingStoragePass"), "(not listed)");
}

TEST(SlurmConf, WhatIsNotSupportedIsWarnedOfUnlessItChangesNothing) {
  const Site site = accepted(parse_site(R"(PreemptType=preempt/none PriorityWeightAge=0 DisableRootJobs=0 Prolog=
    Epilog=/etc/epilog
    SchedulerParameters=defer,assoc_limit_stop,made_up
    NodeName=n1 MemSpecLimit=1000
    PartitionName=p Nodes=n1 OverSubscribe=FORCE:4 PreemptMode=off)"));
  EXPECT_THAT(site.warnings,
              ElementsAre(StartsWith("slurm.conf:2: Epilog is not supported"),
                          StartsWith("slurm.conf:3: SchedulerParameters=assoc_limit_stop is not supported"),
                          StartsWith("slurm.conf:3: SchedulerParameters=made_up is not supported"),
                          StartsWith("slurm.conf:4: MemSpecLimit is not supported"),
                          StartsWith("slurm.conf:5: OverSubscribe=FORCE:4 is not supported")));
}

TEST(SlurmConf, AMistakeNamesItsLineAndCause) {
  const std::pair<const char*, const char*> examples[] = {
      {"KillWait=soon", "KillWait: 'soon' is not a number"},
      {"KilWait=3", "unknown key 'KilWait'"},
      {"just words", "'just' is not of the form Key=Value"},
      {"SchedulerParameters=requeue_delay=x", "requeue_delay: 'x'"},
      {"EnforcePartLimits=sometimes", "sometimes"},
      {"NodeName=m\u00a0CPUs=2", "non-breaking space"},
      {"NodeName=\"m CPUs=2\"", "'CPUs=2' is not a name"},
      {"NodeName=n1", "n1 is defined twice"},
      {"NodeName=m Reason=\"open", "quote is not closed"},
      {"NodeName=m Sockets=1000 CoresPerSocket=1000", "at most 65533 CPUs"},
      {"NodeName=m Gres=gpu:2000", "at most 1024 GPUs"},
      {"NodeName=m[1-3] NodeAddr=a[1-2]", "NodeAddr has 2 values for 3 nodes"},
      {"PartitionName=p Nodes=n[1-2", "'[' is not closed"},
      {"PartitionName=p Nodes=n3", "no NodeName line defines n3"},
      {"PartitionName=p MaxTime=long", "MaxTime: 'long'"},
      {"DownNodes=n3", "no NodeName line defines n3"}};
  for (const auto& [line, cause] : examples) {
    EXPECT_THAT(refusal(parse_site(fmt::format("# first\nNodeName=n[1-2]\n{}\n", line))),
                testing::AllOf(StartsWith("slurm.conf:3: "), HasSubstr(cause)));
  }
}

TEST(SlurmConf, DefaultLinesAddUpAndSetsBecomeNodes) {
  const Site site = accepted(parse_site(R"(
    PartitionName=DEFAULT MaxTime=90
    PartitionName=fast Nodes=gpus,c1 Default=YES
    PartitionName=all Nodes=ALL Default=yes MaxTime=UNLIMITED AllowGroups=lab,staff
    NodeName=DEFAULT CoresPerSocket=8 RealMemory=16000
    NodeName=c[1-2] NodeAddr=10.0.0.[5-6] Port=7001-7002
    NodeName=DEFAULT Boards=2 SocketsPerBoard=2 Features="gpu, big"
    NodeName=g[10,9] \
       Gres=gpu:a100:4
    NodeSet=gpus Feature=gpu
    DownNodes=c2 State=DRAIN Reason="bad fan \#2")"));
  ASSERT_EQ(site.nodes.size(), 4U);
  const NodeDefinition& c2 = site.nodes[1];
  EXPECT_EQ(std::tuple(c2.host, c2.address, c2.port, c2.reason), std::tuple("c2", "10.0.0.6", 7002, "bad fan #2"));
  EXPECT_EQ(c2.state, NodeDefinition::State::kDrain);
  const NodeDefinition& g9 = site.nodes[3];
  EXPECT_EQ(std::tuple(g9.sockets, g9.cores_per_socket, g9.memory_mb, g9.features),
            std::tuple(4U, 8U, 16000U, "gpu,big"));
  EXPECT_THAT(site.policy.gres_types, ElementsAre("gpu"));

  ASSERT_EQ(site.partitions.size(), 2U);
  const pb::Partition& fast = site.partitions[0];
  EXPECT_EQ(std::tuple(fast.nodes(), fast.max_time_minutes(), fast.is_default()), std::tuple("c1,g[9-10]", 90U, false));
  EXPECT_TRUE(site.partitions[1].all_nodes() && site.partitions[1].is_default());
  EXPECT_THAT(site.partitions[1].allow_groups(), ElementsAre("lab", "staff"));
}

TEST(PartitionKeys, RefuseWhatAFileIsOnlyWarnedOf) {
  pb::Partition partition;
  EXPECT_TRUE(set_partition_key(partition, "state", "drain"));
  EXPECT_EQ(partition.state(), pb::Partition::DRAIN);
  EXPECT_THAT(refusal(set_partition_key(partition, "QOS", "single")), StartsWith("QOS is not supported"));
  EXPECT_THAT(refusal(set_partition_key(partition, "Colour", "red")), StartsWith("unknown key"));
}

TEST(KeyTables, NameEachKeyOnceAndAcceptTheirOwnDefaults) {
  std::vector<config::KeySummary> rows = config::summarise(config::cluster_keys());
  for (const config::KeySummary& row : config::summarise(config::contact_keys())) rows.push_back(row);
  std::set<std::string> seen;
  for (const config::KeySummary& row : rows) {
    for (const config::KeyName& key : row.names) {
      EXPECT_TRUE(seen.insert(to_lower(fmt::format("{}={}", row.parent, key.name))).second) << key.name;
      if (!key.usual || key.usual->empty()) continue;
      EXPECT_THAT(accepted(parse_site(fmt::format("{}={}", key.name, *key.usual))).warnings, IsEmpty());
    }
  }
}

}  // namespace
}  // namespace spur::test
