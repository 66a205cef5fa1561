#include "cluster/queueing.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "cluster/dependencies.hpp"
#include "cluster/job_life.hpp"
#include "cluster/job_priority.hpp"
#include "cluster/mail.hpp"
#include "cluster/terms.hpp"

namespace spur {
namespace {

using Obstacle = std::optional<std::string_view>;

Obstacle partition_obstacle(const State& state, const pb::JobRecord& job, const Pool* pool) {
  if (pool == nullptr) return "PartitionConfig";
  if (pool->partition.state() == pb::Partition::DOWN) return "PartitionDown";
  if (pool->partition.state() == pb::Partition::INACTIVE) return "PartitionInactive";
  const Terms terms = terms_of(state, job, pool);
  if (const std::optional<Objection> objection = objection_to(state, job, terms, *pool)) return objection->reason;
  if (exceeds_time_limit(state, job, terms, *pool)) return "PartitionTimeLimit";
  if (exceeds_node_limits(job, terms, pool->partition)) return "PartitionNodeLimit";
  return std::nullopt;
}

std::vector<const Pool*> open_pools(State& state, const pb::JobRecord& job) {
  std::vector<const Pool*> pools;
  for (const std::string_view name : partitions_open_to(job)) {
    const Pool* pool = state.find_pool(name);
    if (!partition_obstacle(state, job, pool)) pools.push_back(pool);
  }
  return pools;
}

Obstacle own_obstacle(State& state, const Job& job) {
  const pb::JobRecord& record = job.record();
  if (!job.pending()) return "Cleaning";  // A component whose last attempt has not yet left its nodes.
  if (record.hold() != pb::NOT_HELD) return hold_reason(record.hold());
  if (never_satisfied(record.dependencies())) return "DependencyNeverSatisfied";
  if (!record.dependencies().list().empty()) return "Dependency";
  if (from_epoch(record.eligible_time()) > state.now) return "BeginTime";
  if (!record.spec().reservation().empty()) {
    const pb::Reservation* reservation = reservation_of(state, record.spec());
    if (reservation == nullptr) return "ReservationDeleted";
    if (!reservation->flexible() && from_epoch(reservation->start_time()) > state.now) return "Reservation";
  }
  return std::nullopt;
}

bool is_throttled(const State& state, const pb::JobRecord& job) {
  const std::uint32_t throttle = job.array().throttle();
  return throttle != 0 && state.arrays.at(JobId{job.array().job()}).holding_nodes.size() >= throttle;
}

Obstacle obstacle_of(State& state, const std::vector<Job*>& components) {
  for (const Job* component : components) {
    if (const Obstacle obstacle = own_obstacle(state, *component)) return obstacle;
    const pb::JobRecord& record = component->record();
    if (open_pools(state, record).empty()) return partition_obstacle(state, record, own_pool(state, record));
    if (is_throttled(state, record)) return "JobArrayTaskLimit";
  }
  return std::nullopt;
}

// None if there is any obstacle.
std::vector<LineRef> lines_of_components(State& state, const std::vector<Job*>& components) {
  for (const Job* component : components) {
    if (own_obstacle(state, *component) || is_throttled(state, component->record())) return {};
  }
  if (components.size() == 1) return lines_of(state, components.front()->record());
  std::vector<const pb::JobRecord*> records;
  records.reserve(components.size());
  for (const Job* component : components) records.push_back(&component->record());
  const Result<LineRef> line = joint_line(state, records);
  return line ? std::vector{*line} : std::vector<LineRef>{};
}

Queue::Entry entry_of(const State& state, const pb::JobRecord& job, std::vector<LineRef> lines) {
  const pb::ArrayPlace& array = job.array();
  Queue::Entry entry{.rank = {.since = aged_since(state, job),
                              .submission = JobId{job.has_array() ? array.job() : job.id()},
                              .task = array.waiting().empty() ? array.task() : array.waiting(0).first(),
                              .job = JobId{job.id()}},
                     .tasks = jobs_in(job),
                     .lines = std::move(lines)};
  if (array.throttle() != 0) {
    const auto running = static_cast<std::uint32_t>(state.arrays.at(JobId{array.job()}).holding_nodes.size());
    entry.tasks = std::clamp(array.throttle() - std::min(running, array.throttle()), 1U, entry.tasks);
  }
  return entry;
}

// A priority that drifts with age and usage is not worth a write. Listings take it from the queue.
void update_standing(State& state, Job& job) {
  pb::JobRecord& record = job.record();
  std::int64_t eligible = 0;
  if (record.hold() == pb::NOT_HELD && record.dependencies().list().empty()) {
    eligible = record.eligible_time() != 0 ? record.eligible_time()
                                           : std::max(to_epoch(state.now), record.spec().begin_time());
  }
  const bool priority_stands = (record.priority() == 0) == (record.hold() != pb::NOT_HELD);
  if (eligible == record.eligible_time() && priority_stands && !state.touched.contains(job.id())) return;
  record.set_eligible_time(eligible);
  record.set_priority(priority_of(state, record));
  state.touch(job);
}

std::uint32_t limit_by_partition(const pb::JobSpec& spec, const pb::Partition& partition) {
  const std::uint32_t most = partition.max_time_minutes();
  if (!spec.has_time_limit_minutes())
    return partition.has_default_time_minutes() ? partition.default_time_minutes() : most;
  const std::uint32_t asked = spec.time_limit_minutes();
  const bool may_be_cut = most != 0 && spec.min_time_minutes() != 0 && spec.min_time_minutes() <= most;
  return may_be_cut && (asked == 0 || asked > most) ? most : asked;
}

// Returns whether it did.
bool end_if_hopeless(State& state, Job& job, bool dependency_just_failed) {
  const pb::JobSpec& spec = job.spec();
  if (dependency_just_failed) mail_invalid_dependency(state, job);
  const bool kill = spec.has_kill_on_invalid_dependency() ? spec.kill_on_invalid_dependency()
                                                          : state.policy().kill_invalid_dependency;
  // Nobody would come to mend the dependency of an srun.
  if (never_satisfied(job.record().dependencies()) && (kill || spec.kind() != pb::JobSpec::BATCH)) {
    end_job(state, job, {.state = pb::JOB_CANCELLED, .reason = "DependencyNeverSatisfied"});
  } else if (spec.deadline() != 0 && state.now > latest_start(job.record())) {
    end_job(state, job, {.state = pb::JOB_DEADLINE, .reason = "DeadLine"});
  }
  return job.ended();
}

}  // namespace

void review(State& state, Job& job) {
  if (!job.pending()) return;
  const bool was_hopeless = never_satisfied(job.record().dependencies());
  settle_dependencies(state, job);
  if (end_if_hopeless(state, job, !was_hopeless && never_satisfied(job.record().dependencies()))) return;
  update_standing(state, job);
  set_alarm(state, job);

  const std::vector<Job*> components = state.components(job);
  const Job& leader = *components.front();
  std::vector<LineRef> lines = lines_of_components(state, components);
  if (lines.empty()) {
    state.scheduler.dequeue(leader.id());
  } else {
    state.scheduler.enqueue(entry_of(state, leader.record(), std::move(lines)));
  }
}

std::string_view pending_reason(State& state, Job& job) {
  JobId leader = job.id();
  if (!state.scheduler.is_queued(leader)) {
    const std::vector<Job*> components = state.components(job);
    leader = components.front()->id();
    if (!state.scheduler.is_queued(leader)) return obstacle_of(state, components).value_or("BadConstraints");
  }
  return state.scheduler.why_waiting(leader, state.now);
}

std::optional<Time> next_review(const State& state, const Job& job) {
  Time next = delayed_dependency_due(state, job).value_or(Time::max());
  if (const Time eligible = from_epoch(job.record().eligible_time()); eligible > state.now)
    next = std::min(next, eligible);
  if (job.spec().deadline() != 0) next = std::min(next, latest_start(job.record()) + Duration{1});
  if (next == Time::max()) return std::nullopt;
  return next;
}

void rerank(State& state, const Job& job) {
  if (const Queue::Entry* entry = state.scheduler.queue().find(job.id()))
    state.scheduler.enqueue(entry_of(state, job.record(), entry->lines));
}

Ask ask_of(const State& state, const pb::JobRecord& job, const Pool& pool) {
  Terms terms = terms_of(state, job, &pool);
  const MemoryCeiling ceiling = state.scheduler.gate().quotas().memory_ceiling(terms);
  return {.components = {{&job.spec().resources(), &pool, std::move(terms), ceiling}},
          .time_limit = as_limit(time_limit_in(state, job, pool)),
          .min_time = as_limit(job.spec().min_time_minutes())};
}

std::vector<LineRef> lines_of(State& state, const pb::JobRecord& job) {
  std::vector<LineRef> lines;
  for (const Pool* pool : open_pools(state, job)) {
    if (Result<LineRef> line = state.scheduler.line_for(ask_of(state, job, *pool))) lines.push_back(std::move(*line));
  }
  return lines;
}

Result<LineRef> joint_line(State& state, std::span<const pb::JobRecord* const> components) {
  Ask joint{.time_limit = Minutes{1}};
  for (const pb::JobRecord* component : components) {
    const std::vector<const Pool*> pools = open_pools(state, *component);
    const auto pool = std::find_if(pools.begin(), pools.end(), [&](const Pool* p) {
      return state.scheduler.line_for(ask_of(state, *component, *p)).has_value();
    });
    if (pool == pools.end())
      return fail(Error{.code = Errc::kBusy, .message = "Requested partition configuration not available now"});
    const Ask own = ask_of(state, *component, **pool);
    joint.components.push_back(own.components.front());
    joint.time_limit = joint.time_limit && own.time_limit ? std::max(joint.time_limit, own.time_limit) : std::nullopt;
  }
  return state.scheduler.line_for(joint);
}

std::uint32_t time_limit_in(const State& state, const pb::JobRecord& job, const Pool& pool) {
  const pb::JobSpec& spec = job.spec();
  const std::uint32_t minutes = limit_by_partition(spec, pool.partition);
  if (!state.policy().accounting.limits || (spec.has_time_limit_minutes() && spec.min_time_minutes() == 0))
    return minutes;
  const Terms terms = terms_of(state, job, &pool);
  const std::optional<Minutes> longest =
      state.scheduler.gate().quotas().longest_time(terms, [&] { return requested_counts(job); });
  if (!longest) return minutes;
  const bool too_long = minutes == 0 || Minutes{minutes} > *longest;
  const bool passes_partition = terms.has(pb::Qos::PARTITION_TIME_LIMIT) && !pool.partition.has_default_time_minutes();
  const bool takes_longest = spec.has_time_limit_minutes() ? too_long && Minutes{spec.min_time_minutes()} <= *longest
                                                           : too_long || passes_partition;
  return takes_longest ? static_cast<std::uint32_t>(longest->count()) : minutes;
}

bool exceeds_time_limit(const State& state, const pb::JobRecord& job, const Terms& terms, const Pool& pool) {
  if (terms.has(pb::Qos::PARTITION_TIME_LIMIT)) return false;
  const pb::Partition& partition = pool.partition;
  const std::uint32_t limit = time_limit_in(state, job, pool);
  return partition.max_time_minutes() != 0 && (limit == 0 || limit > partition.max_time_minutes());
}

bool exceeds_node_limits(const pb::JobRecord& job, const Terms& terms, const pb::Partition& partition) {
  const pb::Resources& asked = job.spec().resources();
  return (!terms.has(pb::Qos::PARTITION_MAX_NODES) && partition.has_max_nodes() &&
          job.requested().nodes() > partition.max_nodes()) ||
         (!terms.has(pb::Qos::PARTITION_MIN_NODES) && asked.has_max_nodes() &&
          asked.max_nodes() < partition.min_nodes());
}

bool admits_groups(const pb::Partition& partition, const Caller& caller) {
  const auto& allowed = partition.allow_groups();
  return allowed.empty() || std::find_first_of(allowed.begin(), allowed.end(), caller.groups.begin(),
                                               caller.groups.end()) != allowed.end();
}

Time latest_start(const pb::JobRecord& job) {
  // A job that named no time is simply stopped at its deadline.
  const pb::JobSpec& spec = job.spec();
  return from_epoch(spec.deadline()) -
         Minutes{spec.min_time_minutes() != 0 ? spec.min_time_minutes() : std::max(spec.time_limit_minutes(), 1U)};
}

}  // namespace spur
