#include "cluster/recovery.hpp"

#include "cluster/arrays.hpp"
#include "cluster/attendance.hpp"
#include "cluster/dependencies.hpp"
#include "cluster/job_life.hpp"
#include "cluster/node_links.hpp"
#include "cluster/nodes.hpp"

namespace spur {
namespace {

void recover_nodes(State& state, pb::Records& stored) {
  std::map<std::string, pb::NodeRecord> records;
  for (pb::NodeRecord& record : *stored.mutable_nodes()) records[record.name()].Swap(&record);
  if (state.site.nodes.empty()) {
    for (auto& [name, record] : records) watch_node(state, add_node(state, std::move(record), nullptr));
  }
  for (const NodeDefinition& definition : state.site.nodes) {
    pb::NodeRecord& record = records[definition.name];
    record.set_name(definition.name);
    const NodeId id = add_node(state, std::move(record), &definition);
    watch_node(state, id);
    if (definition.state == NodeDefinition::State::kUnknown) continue;
    Node& node = state.node(id);
    if (definition.state == NodeDefinition::State::kDown) node.record.set_down(true);
    if (definition.state == NodeDefinition::State::kDrain) node.record.set_drained(true);
    set_outage(state, node, definition.reason.empty() ? "set in slurm.conf" : definition.reason, state.identity.uid);
  }
}

// A node that slurm.conf no longer has takes its jobs with it.
void lose_shares_on_removed_nodes(State& state, Job& job) {
  const RunId run = run_of(job.record());
  for (const std::uint32_t index : std::vector(job.record().unreleased().begin(), job.record().unreleased().end())) {
    if (run_of(job.record()) == run && !state.find_node(job.record().nodes(static_cast<int>(index)).node()))
      lose_share(state, job, index);
  }
}

void recover_jobs(State& state, pb::Records& stored) {
  for (pb::JobRecord& record : *stored.mutable_jobs()) {
    const JobId id{record.id()};
    index_in_array(state, state.jobs.emplace_hint(state.jobs.end(), id, Job(std::move(record)))->second);
  }
  for (pb::StepRecord& record : *stored.mutable_steps()) {
    Job* job = state.find_job(JobId{record.job()});
    if (job != nullptr && job->record().attempt() == record.attempt() && !record.unfinished().empty()) {
      job->activity().steps[StepId{record.id()}].record.Swap(&record);
    }
  }
  for (auto& [id, job] : state.jobs) {
    if (job.active()) job.activity().mailed_until = state.now;
    if (!job.finished()) watch_dependencies(state, job);
    refresh_holdings(state, job);
    expect_attendants(state, job);
    set_alarm(state, job);
  }
  for (auto& [id, job] : state.jobs) {
    lose_shares_on_removed_nodes(state, job);
    if (job.finished()) job.pack();  // The pending ones are about to be reviewed.
  }
}

}  // namespace

void recover(State& state, pb::Records stored) {
  state.store_id = stored.store_id();
  state.statistics.set_since(to_epoch(state.now));
  state.counters = stored.counters();
  for (const pb::Receipt& receipt : stored.receipts()) state.receipts.restore(receipt);
  for (const pb::PartitionChanges& changes : stored.partitions()) state.partition_changes[changes.name()] = changes;
  load_partitions(state);
  recover_nodes(state, stored);
  recover_jobs(state, stored);
}

}  // namespace spur
