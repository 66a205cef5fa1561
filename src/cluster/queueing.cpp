#include "cluster/queueing.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "cluster/dependencies.hpp"
#include "cluster/job_life.hpp"
#include "cluster/mail.hpp"

namespace spur {
namespace {

using Obstacle = std::optional<std::string_view>;

std::uint32_t priority_of(const pb::JobRecord& job) {
  constexpr std::int64_t kOrdinaryPriority = 1'000'000'000;  // With room for any --nice on either side.
  if (job.hold() != pb::NOT_HELD) return 0;
  if (job.spec().has_priority()) return job.spec().priority();
  return static_cast<std::uint32_t>(std::max<std::int64_t>(kOrdinaryPriority - job.spec().nice(), 1));
}

std::optional<Minutes> as_limit(std::uint32_t minutes) {
  if (minutes == 0) return std::nullopt;
  return Minutes{minutes};
}

Obstacle partition_obstacle(const pb::JobRecord& job, const Pool* pool) {
  if (pool == nullptr) return "PartitionConfig";
  if (pool->partition.state() == pb::Partition::DOWN) return "PartitionDown";
  if (pool->partition.state() == pb::Partition::INACTIVE) return "PartitionInactive";
  if (exceeds_time_limit(job, pool->partition)) return "PartitionTimeLimit";
  if (exceeds_node_limits(job, pool->partition)) return "PartitionNodeLimit";
  return std::nullopt;
}

std::vector<const Pool*> open_pools(State& state, const pb::JobRecord& job) {
  std::vector<const Pool*> pools;
  for (const std::string_view name : split(job.spec().partitions(), ',')) {
    const Pool* pool = state.find_pool(name);
    if (!partition_obstacle(job, pool)) pools.push_back(pool);
  }
  return pools;
}

Obstacle own_obstacle(State& state, const Job& job) {
  const pb::JobRecord& record = job.record();
  if (!job.pending()) return "Cleaning";  // A component whose last attempt has not yet left its nodes.
  if (record.hold() == pb::HELD_BY_USER) return "JobHeldUser";
  if (record.hold() == pb::HELD_BY_ADMIN) return "JobHeldAdmin";
  if (never_satisfied(record.dependencies())) return "DependencyNeverSatisfied";
  if (!record.dependencies().list().empty()) return "Dependency";
  if (from_epoch(record.eligible_time()) > state.now) return "BeginTime";
  if (open_pools(state, record).empty()) {
    return partition_obstacle(record, state.find_pool(split(record.spec().partitions(), ',').front()));
  }
  if (const std::uint32_t throttle = record.array().throttle(); throttle != 0) {
    if (state.arrays.at(JobId{record.array().job()}).holding_nodes.size() >= throttle) return "JobArrayTaskLimit";
  }
  return std::nullopt;
}

Obstacle obstacle_of(State& state, const std::vector<Job*>& components) {
  for (const Job* component : components) {
    if (const Obstacle obstacle = own_obstacle(state, *component)) return obstacle;
  }
  return std::nullopt;
}

std::vector<Scheduler::LineRef> lines_of(State& state, const std::vector<Job*>& components) {
  std::vector<Scheduler::LineRef> lines;
  const auto add = [&](Result<Scheduler::LineRef> line) {
    if (line) lines.push_back(std::move(*line));
  };
  if (components.size() == 1) {
    const pb::JobRecord& job = components.front()->record();
    for (const Pool* pool : open_pools(state, job)) add(state.scheduler.line_for(ask_of(job, *pool)));
  } else {
    std::vector<const pb::JobRecord*> records;
    records.reserve(components.size());
    for (const Job* component : components) records.push_back(&component->record());
    add(joint_line(state, records));
  }
  return lines;
}

void update_standing(State& state, Job& job) {
  pb::JobRecord& record = job.record();
  std::int64_t eligible = 0;
  if (record.hold() == pb::NOT_HELD && record.dependencies().list().empty()) {
    eligible = record.eligible_time() != 0 ? record.eligible_time()
                                           : std::max(to_epoch(state.now), record.spec().begin_time());
  }
  if (eligible == record.eligible_time() && priority_of(record) == record.priority()) return;
  record.set_eligible_time(eligible);
  record.set_priority(priority_of(record));
  state.touch(job);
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
  std::vector<Scheduler::LineRef> lines;
  if (!obstacle_of(state, components)) lines = lines_of(state, components);
  if (lines.empty()) {
    state.scheduler.dequeue(leader.id());
  } else {
    state.scheduler.enqueue(rank_of(leader), std::move(lines));
  }
}

std::string_view pending_reason(State& state, Job& job) {
  JobId leader = job.id();
  if (!state.scheduler.is_queued(leader)) {
    const std::vector<Job*> components = state.components(job);
    leader = components.front()->id();
    if (!state.scheduler.is_queued(leader)) return obstacle_of(state, components).value_or("BadConstraints");
  }
  switch (state.scheduler.why_waiting(leader)) {
    case Scheduler::Wait::kResources:
      return "Resources";
    case Scheduler::Wait::kPriority:
      return "Priority";
    case Scheduler::Wait::kNodesUnavailable:
      break;
  }
  return "ReqNodeNotAvail";
}

std::optional<Time> next_review(const State& state, const Job& job) {
  Time next = delayed_dependency_due(state, job).value_or(Time::max());
  if (const Time eligible = from_epoch(job.record().eligible_time()); eligible > state.now)
    next = std::min(next, eligible);
  if (job.spec().deadline() != 0) next = std::min(next, latest_start(job.record()) + Duration{1});
  if (next == Time::max()) return std::nullopt;
  return next;
}

Rank rank_of(const Job& job) {
  const pb::ArrayPlace& array = job.record().array();
  return {.minus_priority = -std::int64_t{job.record().priority()},
          .submission = job.record().has_array() ? JobId{array.job()} : job.id(),
          .task = array.waiting().empty() ? array.task() : array.waiting(0).first(),
          .job = job.id()};
}

Ask ask_of(const pb::JobRecord& job, const Pool& pool) {
  return {.components = {{&job.spec().resources(), &pool}},
          .user = job.uid(),
          .time_limit = as_limit(time_limit_in(job.spec(), pool.partition)),
          .min_time = as_limit(job.spec().min_time_minutes())};
}

Result<Scheduler::LineRef> joint_line(State& state, std::span<const pb::JobRecord* const> components) {
  Ask joint{.user = components.front()->uid(), .time_limit = Minutes{1}};
  for (const pb::JobRecord* component : components) {
    const std::vector<const Pool*> pools = open_pools(state, *component);
    const auto pool = std::find_if(pools.begin(), pools.end(), [&](const Pool* p) {
      return state.scheduler.line_for(ask_of(*component, *p)).has_value();
    });
    if (pool == pools.end())
      return fail(Error{.code = Errc::kBusy, .message = "Requested partition configuration not available now"});
    const Ask own = ask_of(*component, **pool);
    joint.components.push_back(own.components.front());
    joint.time_limit = joint.time_limit && own.time_limit ? std::max(joint.time_limit, own.time_limit) : std::nullopt;
  }
  return state.scheduler.line_for(joint);
}

std::uint32_t time_limit_in(const pb::JobSpec& spec, const pb::Partition& partition) {
  const std::uint32_t most = partition.max_time_minutes();
  if (!spec.has_time_limit_minutes())
    return partition.has_default_time_minutes() ? partition.default_time_minutes() : most;
  const std::uint32_t asked = spec.time_limit_minutes();
  const bool may_be_cut = most != 0 && spec.min_time_minutes() != 0 && spec.min_time_minutes() <= most;
  return may_be_cut && (asked == 0 || asked > most) ? most : asked;
}

bool exceeds_time_limit(const pb::JobRecord& job, const pb::Partition& partition) {
  const std::uint32_t limit = time_limit_in(job.spec(), partition);
  return partition.max_time_minutes() != 0 && (limit == 0 || limit > partition.max_time_minutes());
}

bool exceeds_node_limits(const pb::JobRecord& job, const pb::Partition& partition) {
  const pb::Resources& asked = job.spec().resources();
  return (partition.has_max_nodes() && job.requested().nodes() > partition.max_nodes()) ||
         (asked.has_max_nodes() && asked.max_nodes() < partition.min_nodes());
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
