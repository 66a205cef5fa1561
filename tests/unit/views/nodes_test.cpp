#include "cli/sinfo/grouping.hpp"
#include "unit/views/sample_jobs.hpp"
#include "views/fields/node_fields.hpp"
#include "views/records/records.hpp"
#include "views/rows/gres_lists.hpp"

namespace spur::cli {
namespace {

// Idle nodes n1 to n4 with 8 CPUs. "small" has the first two, and "everything" has all.
class NodesTest : public ViewsTest {
 protected:
  NodesTest() {
    pb::PartitionInfo& small = *cluster.add_partitions();
    small.mutable_partition()->set_name("small");
    pb::PartitionInfo& everything = *cluster.add_partitions();
    everything.mutable_partition()->set_name("everything");
    everything.mutable_partition()->set_is_default(true);
    for (std::uint32_t index = 0; index < 4; ++index) {
      pb::NodeInfo& info = *cluster.add_nodes();
      info.mutable_record()->set_name(fmt::format("n{}", index + 1));
      info.set_registered(true);
      info.set_responding(true);
      info.mutable_hardware()->set_cpus(8);
      everything.add_nodes(index);
      if (index < 2) small.add_nodes(index);
    }
  }

  pb::NodeInfo& node(int number) { return *cluster.mutable_nodes(number - 1); }

  void use(int number, std::uint32_t cpus) {
    node(number).set_used_cpus(cpus);
    node(number).set_jobs(1);
  }

  void add_gpu(int number, const std::string& type, std::uint32_t shards = 0) {
    pb::Gpu& gpu = *node(number).mutable_hardware()->add_gpus();
    gpu.set_type(type);
    gpu.set_shards(shards);
  }

  void use_gpu(int number, std::uint32_t index, std::uint32_t shards = 0) {
    pb::GpuShare& share = *node(number).add_used_gpus();
    share.set_index(index);
    share.set_type(node(number).hardware().gpus(static_cast<int>(index)).type());
    share.set_shards(shards);
  }

  std::string sinfo(const std::string& format, const Grouping& grouping = {}, std::string_view sort = "#P,-t") {
    Table<NodeGroup> table = Table<NodeGroup>::create(node_fields(), {.text = format}, sort).value();
    const std::vector<NodeGroup> groups = group_nodes(cluster, grouping, table.layout(), view);
    for (const NodeGroup& group : groups) table.make_room_for(group);
    for (const NodeGroup& group : groups) table.add(group);
    return table.text(false, {}).value();
  }

  std::string in_states(std::string_view states) {
    return sinfo("%N", {.states = NodeStateChoice::parse(states).value()});
  }

  pb::NodeList cluster;
};

TEST_F(NodesTest, ANodeInTwoPartitionsCountsOnceUnlessTheyAreShown) {
  EXPECT_EQ(sinfo("%D %N %C"), "4 n[1-4] 0/32/0/32\n");
  EXPECT_EQ(sinfo("%#P %D"), "small       2\neverything* 4\n");
  EXPECT_EQ(sinfo("%N", {.row_for_each_node = true}, "N"), "n1\nn1\nn2\nn2\nn3\nn4\n");
}

TEST_F(NodesTest, SizesSplitRowsOnlyIfExact) {
  node(4).mutable_hardware()->set_cpus(16);
  EXPECT_EQ(sinfo("%c %N"), "8+ n[1-4]\n");
  EXPECT_EQ(sinfo("%c %N", {.exact = true}, "-c"), "16 n4\n8 n[1-3]\n");
}

TEST_F(NodesTest, APartitionWithNoChosenNodeKeepsItsRow) {
  EXPECT_EQ(sinfo("%R %D %t %N", {.nodes = std::set<std::string>{"n4"}}), "small 0 n/a \neverything 1 idle n4\n");
}

TEST_F(NodesTest, ANodeThatWasNeverHeardIsNotIdle) {
  node(1).set_registered(false);
  node(1).set_responding(false);
  node(2).set_responding(false);
  node(3).set_responding(false);
  node(3).mutable_record()->set_down(true);
  EXPECT_EQ(sinfo("%N %t %T %F", {}, "-t"),
            "n2 idle* idle* 0/1/0/1\nn3 down* down* 0/0/1/1\nn1 unk* unknown* 0/0/1/1\nn4 idle idle 0/1/0/1\n");
  EXPECT_EQ(sinfo("%N", {.only_responding = true}), "n4\n");
  EXPECT_EQ(sinfo("%N", {.only_silent = true}), "n[1-3]\n");
}

TEST_F(NodesTest, ADrainedNodeIsDrainingUntilItsLastJobHasGone) {
  use(1, 3);
  use(2, 0);  // A suspended job.
  use(4, 8);
  node(4).set_completing(true);
  for (const int number : {1, 2, 3}) node(number).mutable_record()->set_drained(true);
  EXPECT_EQ(sinfo("%n %t %C", {}, "N"), "n1 drng 3/0/5/8\nn2 drng 0/0/8/8\nn3 drain 0/0/8/8\nn4 comp 8/0/0/8\n");
}

TEST_F(NodesTest, StatesCombine) {
  use(1, 8);
  use(2, 3);
  node(3).mutable_record()->set_drained(true);
  EXPECT_EQ(in_states("ALLOC"), "n[1-2]\n");
  EXPECT_EQ(in_states("mix,drained"), "n[2-3]\n");
  EXPECT_EQ(in_states("idle&drain"), "n3\n");
  EXPECT_EQ(in_states("idle+~drain"), "n4\n");
  EXPECT_EQ(in_states("maint"), "");
  EXPECT_FALSE(NodeStateChoice::parse("idle,asleep"));
}

TEST_F(NodesTest, GpusAreListedByTypeAndShardsByDevice) {
  add_gpu(1, "a40", 3);
  add_gpu(1, "t4");
  add_gpu(1, "a40", 3);
  use_gpu(1, 1);
  use_gpu(1, 2, 2);
  EXPECT_EQ(configured_gres(node(1).hardware()), "gpu:a40:2,gpu:t4:1,shard:a40:6");
  EXPECT_EQ(used_gres(node(1)), "gpu:a40:0(IDX:N/A),gpu:t4:1(IDX:1),shard:a40:2(0/3,2/3)");
}

TEST_F(NodesTest, AGpuTypeIsTrackedOnlyIfTheSiteAsks) {
  add_gpu(1, "a40");
  add_gpu(2, "t4");
  cluster.add_tracked_tres("gres/gpu:t4");
  EXPECT_EQ(partition_record(cluster.partitions(0), cluster).back(),
            "TRES=cpu=16,node=2,billing=16,gres/gpu=2,gres/gpu:t4=1");
}

}  // namespace
}  // namespace spur::cli
