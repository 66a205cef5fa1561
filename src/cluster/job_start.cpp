// The first half of job_life.hpp: adding jobs and starting them.
#include <algorithm>

#include "cluster/arrays.hpp"
#include "cluster/dependencies.hpp"
#include "cluster/job_life.hpp"
#include "cluster/mail.hpp"
#include "cluster/queueing.hpp"
#include "cluster/run_orders.hpp"
#include "cluster/steps.hpp"
#include "syntax/hostlist.hpp"

namespace spur {
namespace {

void set_end_time(pb::JobRecord& job) {
  const std::int64_t limit = Seconds{Minutes{job.time_limit_minutes()}}.count();
  job.set_end_time(limit == 0 ? 0 : job.start_time() + job.suspended_seconds() + limit);
}

Time expected_release(const State& state, const Job& job) {
  const pb::JobRecord& record = job.record();
  if (job.ended()) return from_epoch(record.end_time()) + state.policy().kill_wait;
  if (record.state() == pb::JOB_SUSPENDED) return state.now + kUnlimitedRun;
  return record.end_time() == 0 ? from_epoch(record.start_time()) + kUnlimitedRun : from_epoch(record.end_time());
}

std::uint32_t starting_limit(State& state, const Job& job, const Scheduler::Start& start,
                             const std::string& partition) {
  std::uint32_t minutes = time_limit_in(job.spec(), state.find_pool(partition)->partition);
  if (!job.record().has_het() && start.slot.time_limit)
    minutes = static_cast<std::uint32_t>(start.slot.time_limit->count());
  if (job.spec().deadline() != 0) {
    const auto left = std::max(std::chrono::floor<Minutes>(from_epoch(job.spec().deadline()) - state.now), Minutes{1});
    if (minutes == 0 || left < Minutes{minutes}) minutes = static_cast<std::uint32_t>(left.count());
  }
  return minutes;
}

void begin_attempt(State& state, Job& job, Placement placement) {
  pb::JobRecord& record = job.record();
  state.counters.set_position(state.counters.position() + 1);
  record.set_position(state.counters.position());
  record.set_state(pb::JOB_RUNNING);
  record.set_start_time(to_epoch(state.now));
  set_end_time(record);
  for (Placed& placed : placement) {
    record.add_unreleased(record.nodes_size());
    *record.add_nodes() = std::move(placed.tenancy.share);
  }
  refresh_holdings(state, job);
  if (runs_script(record, 0)) add_batch_step(state, job);
  job.activity().mailed_until = state.now;
  state.touch(job);
  state.note(log::Level::kDebug, "job {} starts on {}", record.id(), fold_hosts(record.nodes()));

  mail_start(state, job);
  note_task_started(state, job);
  wake_dependents(state, job);
}

}  // namespace

JobId next_job_id(State& state) {
  state.counters.set_last_job(std::max(state.counters.last_job() + 1, state.policy().first_job_id));
  return JobId{state.counters.last_job()};
}

Job& add_job(State& state, pb::JobRecord record) {
  const JobId id{record.id()};
  Job& job = state.jobs.emplace_hint(state.jobs.end(), id, Job(std::move(record)))->second;
  index_in_array(state, job);
  watch_dependencies(state, job);
  state.touch(job);
  state.review_later(job.id());
  return job;
}

void start_job(State& state, Scheduler::Start start) {
  Job* job = &state.jobs.at(start.job);
  if (is_array_remainder(job->record())) {
    const std::uint32_t task = rank_of(*job).task;
    job = &split_off(state, *job, IndexSet({{task, task, 1}}));
  }
  state.scheduler.dequeue(job->id());

  const std::vector<Job*> components = state.components(*job);
  for (std::size_t i = 0; i < components.size(); ++i) {
    components[i]->record().set_partition(start.partitions[i]);
    components[i]->record().set_time_limit_minutes(starting_limit(state, *components[i], start, start.partitions[i]));
    begin_attempt(state, *components[i], std::move(start.slot.allocation[i]));
  }
  for (Job* component : components) {
    for (const std::uint32_t index : component->record().unreleased()) send_launch(state, *component, index);
    start_waiting_steps(state, *component);
  }
}

void refresh_holdings(State& state, const Job& job) {
  for (const std::uint32_t index : job.record().unreleased()) {
    Holding holding{
        .tenancy = {.share = job.record().nodes(static_cast<int>(index)),
                    .user = job.uid(),
                    .keeps_other_users_out = job.spec().resources().sharing() == pb::Resources::EXCLUSIVE_USER},
        .until = expected_release(state, job)};
    // Stopped processes leave their CPUs to others, but keep their memory and their GPUs.
    if (job.state() == pb::JOB_SUSPENDED) holding.tenancy.share.clear_cpus();
    if (const auto node = state.find_node(holding.tenancy.share.node()))
      state.scheduler.occupy(job.id(), *node, std::move(holding));
  }
}

void refresh_clock(State& state, Job& job) {
  set_end_time(job.record());
  refresh_holdings(state, job);
  state.order_all(job, clock_order(state, job));
  state.touch(job);
}

}  // namespace spur
