#include "cluster/jobs/queueing.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "cluster/accounting/job_assoc.hpp"
#include "cluster/jobs/dependencies.hpp"
#include "cluster/jobs/job_life.hpp"
#include "cluster/jobs/job_priority.hpp"
#include "cluster/jobs/mail.hpp"

namespace spur {
namespace {

using Obstacle = std::optional<Reason>;

Obstacle partition_obstacle(const State& state, const pb::JobRecord& job, const Partition* partition) {
  if (partition == nullptr) return Reason::kPartitionConfig;
  if (partition->record.state() == pb::Partition::DOWN) return Reason::kPartitionDown;
  if (partition->record.state() == pb::Partition::INACTIVE) return Reason::kPartitionInactive;
  const JobAssoc terms = assoc_of(state, job, partition);
  if (const std::optional<Objection> objection = objection_to(state, job, terms, *partition)) return objection->reason;
  if (exceeds_time_limit(state, job, terms, *partition)) return Reason::kPartitionTimeLimit;
  if (exceeds_node_limits(job, terms, partition->record)) return Reason::kPartitionNodeLimit;
  return std::nullopt;
}

std::vector<const Partition*> open_partitions(State& state, const pb::JobRecord& job) {
  std::vector<const Partition*> partitions;
  for (const std::string_view name : partitions_open_to(job)) {
    const Partition* partition = state.find_partition(name);
    if (!partition_obstacle(state, job, partition)) partitions.push_back(partition);
  }
  return partitions;
}

Obstacle own_obstacle(State& state, const Job& job) {
  const pb::JobRecord& record = job.record();
  if (!job.pending()) return Reason::kCleaning;  // A component whose last attempt has not yet left its nodes.
  if (record.hold() != pb::NOT_HELD) return hold_reason(record.hold());
  if (never_satisfied(record.dependencies())) return Reason::kDependencyNeverSatisfied;
  if (!record.dependencies().list().empty()) return Reason::kDependency;
  if (from_epoch(record.eligible_time()) > state.now) return Reason::kBeginTime;
  if (!record.spec().reservation().empty()) {
    const pb::Reservation* reservation = reservation_of(state, record.spec());
    if (reservation == nullptr) return Reason::kReservationDeleted;
    if (!reservation->flexible() && from_epoch(reservation->start_time()) > state.now) return Reason::kReservation;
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
    if (open_partitions(state, record).empty()) return partition_obstacle(state, record, own_partition(state, record));
    if (is_throttled(state, record)) return Reason::kJobArrayTaskLimit;
  }
  return std::nullopt;
}

// None if there is any obstacle.
std::vector<ShapeQueueRef> shape_queues_of_components(State& state, const std::vector<Job*>& components) {
  for (const Job* component : components) {
    if (own_obstacle(state, *component) || is_throttled(state, component->record())) return {};
  }
  if (components.size() == 1) return shape_queues_of(state, components.front()->record());
  std::vector<const pb::JobRecord*> records;
  records.reserve(components.size());
  for (const Job* component : components) records.push_back(&component->record());
  const Result<ShapeQueueRef> shape_queue = joint_shape_queue(state, records);
  return shape_queue ? std::vector{*shape_queue} : std::vector<ShapeQueueRef>{};
}

Queue::Entry entry_of(const State& state, const pb::JobRecord& job, std::vector<ShapeQueueRef> shape_queues) {
  const pb::ArrayPlace& array = job.array();
  Queue::Entry entry{.rank = {.since = aged_since(state, job),
                              .submission = JobId{job.has_array() ? array.job() : job.id()},
                              .task = array.waiting().empty() ? array.task() : array.waiting(0).first(),
                              .job = JobId{job.id()}},
                     .tasks = jobs_in(job),
                     .shape_queues = std::move(shape_queues)};
  if (array.throttle() != 0) {
    const auto running = static_cast<std::uint32_t>(state.arrays.at(JobId{array.job()}).holding_nodes.size());
    entry.tasks = std::clamp(array.throttle() - std::min(running, array.throttle()), 1U, entry.tasks);
  }
  return entry;
}

// A priority that drifts with age and usage is not worth a write. Listings take it from the queue.
void update_standing(State& state, Job& job) {
  const pb::JobRecord& record = job.record();
  std::int64_t eligible = 0;
  if (record.hold() == pb::NOT_HELD && record.dependencies().list().empty()) {
    eligible = record.eligible_time() != 0 ? record.eligible_time()
                                           : std::max(to_epoch(state.now), record.spec().begin_time());
  }
  const bool priority_stands = (record.priority() == 0) == (record.hold() != pb::NOT_HELD);
  if (eligible == record.eligible_time() && priority_stands && !state.edited.contains(job.id())) return;
  state.edit(job).set_eligible_time(eligible);
  state.edit(job).set_priority(priority_of(state, record));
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
    end_job(state, job, {.state = pb::JOB_CANCELLED, .reason = Reason::kDependencyNeverSatisfied});
  } else if (spec.deadline() != 0 && state.now > latest_start(job.record())) {
    end_job(state, job, {.state = pb::JOB_DEADLINE, .reason = Reason::kDeadLine});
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
  std::vector<ShapeQueueRef> shape_queues = shape_queues_of_components(state, components);
  if (shape_queues.empty()) {
    state.scheduler.dequeue(leader.id());
  } else {
    state.scheduler.enqueue(entry_of(state, leader.record(), std::move(shape_queues)));
  }
}

std::string_view pending_reason(State& state, Job& job) {
  JobId leader = job.id();
  if (!state.scheduler.is_queued(leader)) {
    const std::vector<Job*> components = state.components(job);
    leader = components.front()->id();
    if (!state.scheduler.is_queued(leader))
      return reason_name(obstacle_of(state, components).value_or(Reason::kBadConstraints));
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
    state.scheduler.enqueue(entry_of(state, job.record(), entry->shape_queues));
}

Ask ask_of(const State& state, const pb::JobRecord& job, const Partition& partition) {
  JobAssoc terms = assoc_of(state, job, &partition);
  const MemoryCeiling ceiling = state.scheduler.limits().assoc_limits().memory_ceiling(terms);
  return {.components = {{&job.spec().resources(), &partition, std::move(terms), ceiling}},
          .time_limit = as_limit(time_limit_in(state, job, partition)),
          .min_time = as_limit(job.spec().min_time_minutes())};
}

std::vector<ShapeQueueRef> shape_queues_of(State& state, const pb::JobRecord& job) {
  std::vector<ShapeQueueRef> shape_queues;
  for (const Partition* partition : open_partitions(state, job)) {
    if (Result<ShapeQueueRef> shape_queue = state.scheduler.shape_queue_for(ask_of(state, job, *partition)))
      shape_queues.push_back(std::move(*shape_queue));
  }
  return shape_queues;
}

Result<ShapeQueueRef> joint_shape_queue(State& state, std::span<const pb::JobRecord* const> components) {
  Ask joint{.time_limit = Minutes{1}};
  for (const pb::JobRecord* component : components) {
    const std::vector<const Partition*> partitions = open_partitions(state, *component);
    const auto partition = std::find_if(partitions.begin(), partitions.end(), [&](const Partition* p) {
      return state.scheduler.shape_queue_for(ask_of(state, *component, *p)).has_value();
    });
    if (partition == partitions.end())
      return fail(Error{.code = Errc::kBusy, .message = "Requested partition configuration not available now"});
    const Ask own = ask_of(state, *component, **partition);
    joint.components.push_back(own.components.front());
    joint.time_limit = joint.time_limit && own.time_limit ? std::max(joint.time_limit, own.time_limit) : std::nullopt;
  }
  return state.scheduler.shape_queue_for(joint);
}

std::uint32_t time_limit_in(const State& state, const pb::JobRecord& job, const Partition& partition) {
  const pb::JobSpec& spec = job.spec();
  const std::uint32_t minutes = limit_by_partition(spec, partition.record);
  if (!state.policy().accounting.limits || (spec.has_time_limit_minutes() && spec.min_time_minutes() == 0))
    return minutes;
  const JobAssoc terms = assoc_of(state, job, &partition);
  const std::optional<Minutes> longest =
      state.scheduler.limits().assoc_limits().longest_time(terms, [&] { return requested_counts(job); });
  if (!longest) return minutes;
  const bool too_long = minutes == 0 || Minutes{minutes} > *longest;
  const bool passes_partition =
      terms.has(pb::Qos::PARTITION_TIME_LIMIT) && !partition.record.has_default_time_minutes();
  const bool takes_longest = spec.has_time_limit_minutes() ? too_long && Minutes{spec.min_time_minutes()} <= *longest
                                                           : too_long || passes_partition;
  return takes_longest ? static_cast<std::uint32_t>(longest->count()) : minutes;
}

bool exceeds_time_limit(const State& state, const pb::JobRecord& job, const JobAssoc& terms,
                        const Partition& partition) {
  if (terms.has(pb::Qos::PARTITION_TIME_LIMIT)) return false;
  const pb::Partition& record = partition.record;
  const std::uint32_t limit = time_limit_in(state, job, partition);
  return record.max_time_minutes() != 0 && (limit == 0 || limit > record.max_time_minutes());
}

bool exceeds_node_limits(const pb::JobRecord& job, const JobAssoc& terms, const pb::Partition& partition) {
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
