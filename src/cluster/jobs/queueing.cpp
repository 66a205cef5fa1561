#include "cluster/jobs/queueing.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "cluster/accounting/job_assoc.hpp"
#include "cluster/jobs/dependencies.hpp"
#include "cluster/jobs/job_alarms.hpp"
#include "cluster/jobs/job_end.hpp"
#include "cluster/jobs/job_priority.hpp"
#include "cluster/jobs/mail.hpp"
#include "cluster/jobs/obstacles.hpp"
#include "cluster/jobs/partition_limits.hpp"
#include "cluster/reservations/reservations.hpp"

namespace spur {
namespace {

// An array's throttle does not count, because the scheduler's queue keeps to that by itself.
bool has_own_obstacle(const State& state, const std::vector<Job*>& components) {
  return std::any_of(components.begin(), components.end(), [&](const Job* component) {
    const std::vector<Reason> obstacles = own_obstacles(state, component->record());
    return !obstacles.empty() && obstacles.front() != Reason::kJobArrayTaskLimit;
  });
}

ShapeQueuesOfJob shape_queues_of_components(const State& state, const std::vector<Job*>& components) {
  if (components.size() == 1) return shape_queues_of(state, components.front()->record());
  std::vector<const pb::JobRecord*> records;
  records.reserve(components.size());
  for (const Job* component : components) records.push_back(&component->record());
  const Result<ShapeQueueRef> shape_queue = joint_shape_queue(state, records);
  return shape_queue ? ShapeQueuesOfJob{*shape_queue} : ShapeQueuesOfJob{};
}

void enqueue(State& state, const pb::JobRecord& job, ShapeQueuesOfJob shape_queues) {
  const pb::ArrayPlace& array = job.array();
  Queue::Entry entry{.rank = {.since = static_cast<std::uint32_t>(aged_since(state, job)),
                              .submission = submission_of(job),
                              .task = array.waiting().empty() ? array.task() : array.waiting(0).first(),
                              .job = JobId{job.id()}},
                     .tasks = jobs_in(job),
                     .shape_queues = std::move(shape_queues)};
  if (array.throttle() == 0) return state.scheduler.enqueue(std::move(entry));
  const auto running = static_cast<std::uint32_t>(state.arrays.at(JobId{array.job()}).on_nodes.size());
  entry.tasks = std::clamp(array.throttle() - std::min(running, array.throttle()), 1U, entry.tasks);
  state.scheduler.enqueue(std::move(entry));
  state.scheduler.count_running_tasks(JobId{array.job()}, running);
}

// A priority that drifts with age and usage is not worth a write. Listings take it from the queue.
void update_eligibility(State& state, Job& job) {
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
  state.uids_by_user[job.record().user()].insert(job.uid());
  const bool was_hopeless = never_satisfied(job.record().dependencies());
  settle_dependencies(state, job);
  if (end_if_hopeless(state, job, !was_hopeless && never_satisfied(job.record().dependencies()))) return;
  update_eligibility(state, job);
  set_alarm(state, job);

  const std::vector<Job*> components = state.components(job);
  const Job& leader = *components.front();
  state.shut_out.erase(leader.id());
  if (has_own_obstacle(state, components)) return state.scheduler.dequeue(leader.id());
  ShapeQueuesOfJob shape_queues = shape_queues_of_components(state, components);
  // A job with components or with several reservations has too many choices to count.
  const bool has_every_choice = components.size() == 1 && leader.spec().reservation_choices().empty() &&
                                shape_queues.size() == partitions_open_to(leader.record()).size();
  if (!has_every_choice || shape_queues.empty()) state.shut_out.insert(leader.id());
  if (shape_queues.empty()) {
    state.scheduler.dequeue(leader.id());
  } else {
    enqueue(state, leader.record(), std::move(shape_queues));
  }
}

std::optional<Time> next_review(const State& state, const Job& job) {
  Time next = delayed_dependency_due(state, job).value_or(Time::max());
  if (const Time eligible = from_epoch(job.record().eligible_time()); eligible > state.now)
    next = std::min(next, eligible);
  if (const Time end = switch_wait_end(job.record()); end > state.now) next = std::min(next, end);
  if (job.spec().deadline() != 0) next = std::min(next, latest_start(job.record()) + Duration{1});
  if (next == Time::max()) return std::nullopt;
  return next;
}

void rerank(State& state, const Job& job) {
  if (const Queue::Entry* entry = state.scheduler.queue().find(job.id()))
    enqueue(state, job.record(), entry->shape_queues);
}

QueueRequest queue_request_of(const State& state, const pb::JobRecord& job, const Partition& partition) {
  JobAssoc assoc = assoc_of(state, job, &partition);
  const MemoryCeiling ceiling = state.scheduler.limits().assoc_limits().memory_ceiling(assoc);
  return {.components = {{&job.spec().resources(), &partition, std::move(assoc), ceiling,
                          switch_wait_end(job) > state.now}},
          .time_limit = as_limit(time_limit_in(state, job, partition)),
          .min_time = as_limit(job.spec().min_time_minutes()),
          .throttle =
              job.array().throttle() == 0 ? Throttle{} : Throttle{JobId{job.array().job()}, job.array().throttle()}};
}

ShapeQueuesOfJob shape_queues_of(const State& state, const pb::JobRecord& job) {
  ShapeQueuesOfJob shape_queues;
  const auto add_partitions = [&](const pb::JobRecord& variant) {
    for (const Partition* partition : open_partitions(state, variant)) {
      if (Result<ShapeQueueRef> shape_queue =
              state.scheduler.shape_queue_for(queue_request_of(state, variant, *partition)))
        shape_queues.push_back(std::move(*shape_queue));
    }
  };
  const std::vector<std::string> reservations = open_reservation_choices(state, job);
  if (reservations.empty()) add_partitions(job);
  for (const std::string& reservation : reservations) {
    pb::JobRecord variant = job;
    variant.mutable_spec()->set_reservation(reservation);
    add_partitions(variant);
  }
  return shape_queues;
}

Result<ShapeQueueRef> joint_shape_queue(const State& state, std::span<const pb::JobRecord* const> components) {
  QueueRequest joint{.time_limit = Minutes{1}};
  for (const pb::JobRecord* component : components) {
    const std::vector<const Partition*> partitions = open_partitions(state, *component);
    const auto partition = std::find_if(partitions.begin(), partitions.end(), [&](const Partition* p) {
      return state.scheduler.shape_queue_for(queue_request_of(state, *component, *p)).has_value();
    });
    if (partition == partitions.end())
      return fail(Error{.code = Errc::kBusy, .message = "Requested partition configuration not available now"});
    const QueueRequest own = queue_request_of(state, *component, **partition);
    joint.components.push_back(own.components.front());
    joint.time_limit = joint.time_limit && own.time_limit ? std::max(joint.time_limit, own.time_limit) : std::nullopt;
  }
  return state.scheduler.shape_queue_for(joint);
}

Time switch_wait_end(const pb::JobRecord& job) {
  if (job.spec().resources().switches() == 0 || job.spec().switch_wait_seconds() == 0) return {};
  if (job.eligible_time() == 0) return Time::max();
  return from_epoch(job.eligible_time() + 1) + Seconds{job.spec().switch_wait_seconds()};
}

Time latest_start(const pb::JobRecord& job) {
  // A job that named no time is simply stopped at its deadline.
  const pb::JobSpec& spec = job.spec();
  return from_epoch(spec.deadline()) -
         Minutes{spec.min_time_minutes() != 0 ? spec.min_time_minutes() : std::max(spec.time_limit_minutes(), 1U)};
}

}  // namespace spur
