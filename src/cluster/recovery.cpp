#include "cluster/recovery.hpp"

#include "base/text.hpp"
#include "cluster/accounting/charging.hpp"
#include "cluster/jobs/arrays.hpp"
#include "cluster/jobs/client_liveness.hpp"
#include "cluster/jobs/controller_hooks.hpp"
#include "cluster/jobs/dependencies.hpp"
#include "cluster/jobs/job_alarms.hpp"
#include "cluster/jobs/job_end.hpp"
#include "cluster/jobs/job_start.hpp"
#include "cluster/jobs/parking.hpp"
#include "cluster/nodes/nodes.hpp"
#include "cluster/reservations/reservations.hpp"
#include "cluster/triggers.hpp"

namespace spur {
namespace {

// A node that slurm.conf no longer has takes its jobs with it.
void lose_shares_on_removed_nodes(State& state, Job& job) {
  const RunId run = run_of(job.record());
  for (const std::uint32_t index : std::vector(job.record().unreleased().begin(), job.record().unreleased().end())) {
    if (run_of(job.record()) == run && !state.find_node(job.record().nodes(static_cast<int>(index)).node()))
      lose_share(state, job, index);
  }
}

Job& restore_job(State& state, Job job) {
  const JobId id = job.id();
  return state.jobs.emplace_hint(state.jobs.end(), id, std::move(job))->second;
}

void take_up_again(State& state, Job& job) {
  if (job.active()) job.activity().mailed_until = state.now;
  if (job.state() == pb::JOB_SUSPENDED) state.displaced.insert(job.id());
  if (job.active() && job.record().in_prolog()) run_controller_prolog(state, job);
  if (job.record().awaits_nodes()) state.review_later(job.id());
  state.index(job);
  if (!job.finished()) watch_dependencies(state, job);
  refresh_allocs(state, job);
  expect_attendants(state, job);
  renew_park_timeout(state, job);
  set_alarm(state, job);
}

// All the pending ones are reviewed afterwards, and a packed one needs nothing else.
void recover_jobs(State& state, pb::Records& stored) {
  for (pb::PackedJob& packed : *stored.mutable_packed_jobs()) {
    const Job& job = restore_job(state, Job(std::move(packed)));
    JobIds& own = state.unfinished_by_user[job.uid()];
    own.insert(own.end(), job.id());
  }
  std::vector<Job*> unpacked;
  for (pb::JobRecord& record : *stored.mutable_jobs()) {
    index_in_array(state, *unpacked.emplace_back(&restore_job(state, Job(std::move(record)))));
  }
  for (pb::StepRecord& record : *stored.mutable_steps()) {
    Job* job = state.find_job(JobId{record.job()});
    if (job != nullptr && job->record().attempt() == record.attempt() && !record.unfinished().empty()) {
      job->activity().steps[StepId{record.id()}].record.Swap(&record);
    }
  }
  for (Job* job : unpacked) take_up_again(state, *job);
  for (Job* job : unpacked) {
    lose_shares_on_removed_nodes(state, *job);
  }
  for (Job* job : unpacked) {
    if (job->finished() && !remove_if_old(state, *job)) job->pack();
  }
}

}  // namespace

void recover(State& state, pb::Records stored) {
  state.store_id = stored.store_id();
  state.statistics.set_since(to_epoch(state.now));
  state.counters = stored.counters();
  state.reply_cache.restore(std::move(*stored.mutable_cached_replies()));
  for (const pb::PartitionChanges& changes : stored.partitions()) state.partition_changes[changes.name()] = changes;
  for (const pb::Entry& entry : stored.entries()) {
    if (entry.has_reservation()) state.reservations[entry.key()] = entry.reservation();
    if (entry.has_cluster_changes()) state.power_saving.changes = entry.cluster_changes();
    if (entry.has_token_key()) state.token_key = entry.token_key().key();
    if (entry.has_gpu_trend()) state.gpu_trend[to_integer<std::int64_t>(entry.key()).value_or(0)] = entry.gpu_trend();
    if (entry.has_leases()) state.fencing.leases = entry.leases();
    if (entry.has_known_user()) state.known_users[entry.known_user().uid()] = entry.known_user();
    if (entry.has_crontab()) state.crontabs[entry.crontab().uid()] = entry.crontab();
  }
  state.assoc_table.restore(stored);
  recover_usage(state, stored);
  load_partitions(state);
  load_nodes(state, stored);
  for (std::uint32_t id = 0; id < state.nodes.size(); ++id) {
    if (const pb::GpuFaults& faults = state.nodes[id].record.gpu_faults(); !faults.faults().empty())
      state.scheduler.fence_gpus(NodeId{id}, faults);
  }
  recover_jobs(state, stored);
  refresh_all_jobs(state);
  state.backlog.lacks_counts = true;
  tend_reservations(state);
  recover_triggers(state, stored);
}

}  // namespace spur
