#include "cluster/explain/own_blockers.hpp"

#include <algorithm>

#include "cluster/accounting/job_assoc.hpp"
#include "cluster/jobs/arrays.hpp"
#include "cluster/jobs/obstacles.hpp"
#include "cluster/jobs/selection.hpp"
#include "syntax/job_ids.hpp"

namespace spur::explain {
namespace {

using blocker::Progress;
using Stage = Progress::Stage;

constexpr int kMostDependencies = 100;
// At most so many of an array's records, or of the jobs that share a singleton's name, are looked at.
constexpr std::size_t kMostRelatives = 1000;
constexpr std::size_t kMostSingletonsNamed = 5;

// A job or an array that a dependency names.
struct Awaited {
  Progress progress;
  // It starts and ends by these times at the latest. Each is 0 if it is not known.
  std::int64_t start = 0;
  std::int64_t end = 0;
};

Awaited awaited_job(const State& state, const Job& awaited) {
  const pb::JobRecord job = awaited.glance([](const pb::JobRecord& record) { return record; });
  if (awaited.ended())
    return {{.stage = awaited.finished() ? Stage::kFinished : Stage::kCompleting, .state = job.state()},
            job.start_time()};
  if (job.state() == pb::JOB_SUSPENDED) return {{.stage = Stage::kSuspended}, job.start_time()};
  if (awaited.active()) {
    Progress progress{.stage = Stage::kRunning};
    if (job.end_time() != 0) progress.time_left = from_epoch(job.end_time()) - state.now;
    return {progress, job.start_time(), job.end_time()};
  }
  Awaited pending{{.stage = Stage::kPending, .reason = std::string(pending_reason(state, awaited))}};
  awaited.pack();
  if (state.scheduler.is_queued(awaited.id()))
    pending.start = expected_start_of(state, state.scheduler.forecast(awaited.id(), state.now));
  if (pending.start != 0 && job.time_limit_minutes() != 0)
    pending.end = pending.start + std::int64_t{60} * job.time_limit_minutes();
  return pending;
}

Progress progress_of(const State& state, const Array& array) {
  if (array.unfinished.empty()) return {.stage = array.outcome.failed() ? Stage::kArrayFailed : Stage::kArraySucceeded};
  std::uint64_t tasks = array.unfinished.size();
  std::size_t looked_at = 0;
  for (auto id = array.shared.begin(); id != array.shared.end() && looked_at++ < kMostRelatives; ++id) {
    if (array.unfinished.contains(*id)) tasks += state.jobs.at(*id).glance(jobs_in) - 1;
  }
  return {.stage = Stage::kArrayUnderWay, .unfinished_tasks = tasks, .running_tasks = array.on_nodes.size()};
}

Awaited find_awaited(const Findings& findings, JobId id, std::optional<std::uint32_t> task) {
  const State& state = findings.state;
  if (findings.visibility.hidden().jobs && !sees_any_of(state, id, findings.visibility))
    return {{.stage = Stage::kHidden}};
  if (const auto array = state.arrays.find(id); array != state.arrays.end()) {
    if (!task) return {progress_of(state, array->second)};
    id = record_of_task(state, array->second, *task).value_or(JobId{});
  }
  const Job* job = state.find_job(id);
  return job == nullptr ? Awaited{} : awaited_job(state, *job);
}

std::vector<std::string> singletons_ahead(const State& state, const pb::JobRecord& job) {
  std::vector<std::string> ids;
  const auto namesakes = state.namesakes.find({job.uid(), job.spec().name()});
  if (namesakes == state.namesakes.end()) return ids;
  std::size_t looked_at = 0;
  for (const Namesakes::Member& member : namesakes->second.all) {
    if (++looked_at > kMostRelatives || ids.size() == kMostSingletonsNamed) break;
    state.jobs.at(member.job).glance([&](const pb::JobRecord& other) {
      const bool has_started = other.state() != pb::JOB_PENDING;
      if (submission_of(other) < submission_of(job) || (has_started && submission_of(other) != submission_of(job)))
        ids.push_back(format_job_id(other));
    });
  }
  return ids;
}

std::optional<std::uint32_t> awaited_task(const Findings& findings, const pb::Dependency& dependency) {
  if (dependency.has_array_task()) return dependency.array_task();
  if (dependency.kind() != pb::Dependency::AFTER_CORRESPONDING ||
      !findings.state.arrays.contains(JobId{dependency.job()}))
    return std::nullopt;
  const pb::ArrayPlace& own = findings.job.array();
  if (is_array_remainder(findings.job)) return own.waiting(0).first();
  return own.has_task() ? std::optional(own.task()) : std::nullopt;
}

void add_dependency(Findings& findings, const pb::Dependency& dependency, blocker::Dependency::Choice choice) {
  if (dependency.kind() == pb::Dependency::SINGLETON) {
    findings.add(blocker::Dependency{choice, dependency.kind(), findings.job.spec().name()}).jobs =
        singletons_ahead(findings.state, findings.job);
    return;
  }
  const std::optional<std::uint32_t> task = awaited_task(findings, dependency);
  const std::string id = task ? fmt::format("{}_{}", dependency.job(), *task) : std::to_string(dependency.job());
  const Awaited awaited = find_awaited(findings, JobId{dependency.job()}, task);
  const Minutes delay{dependency.delay_minutes()};
  Blocker& blocker =
      findings.add(blocker::Dependency{choice, dependency.kind(), id, delay, dependency.failed(), awaited.progress});
  blocker.jobs = {id};
  if (dependency.kind() != pb::Dependency::AFTER) {
    blocker.until = awaited.end;
  } else if (awaited.start != 0) {
    blocker.until = to_epoch(from_epoch(awaited.start) + delay);
  }
}

void add_dependencies(Findings& findings) {
  using Choice = blocker::Dependency::Choice;
  const auto& list = findings.job.dependencies().list();
  const bool any_will_do = findings.job.dependencies().any() && list.size() > 1;
  for (int i = 0; i < std::min(list.size(), kMostDependencies); ++i) {
    const Choice among_several = i == 0 ? Choice::kFirst : Choice::kFurther;
    add_dependency(findings, list[i], any_will_do ? among_several : Choice::kRequired);
  }
  if (list.size() > kMostDependencies)
    findings.add(blocker::MoreDependencies{static_cast<std::uint64_t>(list.size() - kMostDependencies)});
}

Duration time_until(const Findings& findings, Time time) {
  return std::chrono::ceil<Seconds>(time - findings.state.now);
}

void add_delay(Findings& findings, blocker::Fact fact, Time until) {
  findings.add(std::move(fact)).until = to_epoch(until);
  findings.earliest_start = std::max(findings.earliest_start, to_epoch(until));
}

void add_begin_time(Findings& findings) {
  using Origin = blocker::BeginTime::Origin;
  const pb::JobRecord& job = findings.job;
  Origin origin = job.spec().cron_schedule().empty() ? Origin::kAsked : Origin::kCrontab;
  if (job.eligible_time() > job.spec().begin_time())
    origin = job.was_preempted() ? Origin::kPreemption : Origin::kRequeue;
  add_delay(findings, blocker::BeginTime{origin, time_until(findings, begin_time_of(job))}, begin_time_of(job));
}

void add_reservation_start(Findings& findings) {
  const pb::Reservation& reservation = *reservation_of(findings.state, findings.job.spec());
  const Time start = from_epoch(reservation.start_time());
  add_delay(findings, blocker::OwnReservation{reservation.name(), time_until(findings, start)}, start);
}

void add_throttle(Findings& findings) {
  const pb::ArrayPlace& place = findings.job.array();
  const std::set<JobId>& running = findings.state.arrays.at(JobId{place.job()}).on_nodes;
  findings.add(blocker::ArrayThrottle{place.throttle(), running.size()});
  std::copy_n(running.begin(), std::min(running.size(), kMostRelatives),
              std::inserter(findings.holders, findings.holders.end()));
  findings.counts_cut_short |= running.size() > kMostRelatives;
}

}  // namespace

void add_own_blockers(Findings& findings) {
  const pb::JobRecord& job = findings.job;
  for (const Reason obstacle : own_obstacles(findings.state, job)) {
    if (job.hold() != pb::NOT_HELD && obstacle == hold_reason(job.hold())) {
      findings.add(blocker::Held{job.hold(), job.failed_launches(), job.earlier_failure()});
    } else if (obstacle == Reason::kDependency || obstacle == Reason::kDependencyNeverSatisfied) {
      add_dependencies(findings);
    } else if (obstacle == Reason::kBeginTime) {
      add_begin_time(findings);
    } else if (obstacle == Reason::kReservationDeleted) {
      findings.add(blocker::OwnReservation{job.spec().reservation()});
    } else if (obstacle == Reason::kReservation) {
      add_reservation_start(findings);
    } else if (obstacle == Reason::kJobArrayTaskLimit) {
      add_throttle(findings);
    }
  }
}

}  // namespace spur::explain
