// What keeps a job out of the scheduler's queue, whichever partition it is for.
#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "cluster/accounting/job_assoc.hpp"
#include "cluster/explain/inquiry.hpp"
#include "cluster/jobs/arrays.hpp"
#include "cluster/jobs/queueing.hpp"
#include "cluster/jobs/selection.hpp"
#include "syntax/job_ids.hpp"
#include "syntax/plain_words.hpp"

namespace spur::answers {
namespace {

constexpr int kMostDependencies = 100;
// At most so many of an array's records, or of the jobs that share a singleton's name, are looked at.
constexpr std::size_t kMostRelatives = 1000;
constexpr int kMostSingletonsNamed = 5;

// By pb::Dependency::Kind.
constexpr std::array<std::string_view, 5> kAwaitedEvents{"end (afterany)", "start (after)", "succeed (afterok)",
                                                         "fail (afternotok)", "succeed (aftercorr)"};

// How far an awaited job has got.
struct Standing {
  std::string words = "it has left the queue";
  std::int64_t start = 0;  // Both at the latest, and 0 if that is not known.
  std::int64_t end = 0;
};

void add_hold(Inquiry& inquiry) {
  const pb::JobRecord& job = inquiry.job();
  if (job.hold() == pb::HELD_BY_USER) inquiry.add_blocker(pb::Blocker::HOLD, "it is held by its user");
  if (job.hold() == pb::HELD_BY_ADMIN)
    inquiry.add_blocker(pb::Blocker::HOLD, "it is held by an administrator", "only one of them can release it");
  if (job.hold() == pb::HELD_FOR_PROLOG)
    inquiry.add_blocker(pb::Blocker::HOLD, "it is held, because a node's prolog failed for it");
  if (job.hold() == pb::HELD_FOR_EXIT_CODE)
    inquiry.add_blocker(pb::Blocker::HOLD, "it is held after a special exit (RequeueExitHold)");
  if (job.hold() == pb::HELD_FOR_LAUNCHES) {
    inquiry.add_blocker(pb::Blocker::HOLD,
                        fmt::format("it is held, because its launch failed {} in a row: {}",
                                    spoken_count(job.failed_launches(), "time"), job.earlier_failure()),
                        "only an administrator can release it");
  }
  if (job.hold() == pb::HELD_FOR_RESERVATION) {
    inquiry.add_blocker(pb::Blocker::HOLD, "it is held, because its reservation was deleted",
                        "give it another with `scontrol update ReservationName=`, or none");
  }
}

Standing standing_of(State& state, Job& awaited) {
  const pb::JobRecord job = awaited.glance([](const pb::JobRecord& record) { return record; });
  if (awaited.ended()) {
    return {fmt::format("it has ended as {}{}", state_name(job.state()),
                        awaited.finished() ? "" : ", and is still leaving its nodes"),
            job.start_time()};
  }
  if (job.state() == pb::JOB_SUSPENDED) return {"it is suspended", job.start_time()};
  if (awaited.active()) {
    const std::string left = job.end_time() == 0
                                 ? "with no time limit"
                                 : "for at most another " + spoken_duration(from_epoch(job.end_time()) - state.now);
    return {"it is running, " + left, job.start_time(), job.end_time()};
  }
  Standing standing{fmt::format("it is itself waiting ({})", pending_reason(state, awaited))};
  awaited.pack();
  if (state.scheduler.is_queued(awaited.id()))
    standing.start = expected_start_of(state, state.scheduler.forecast(awaited.id(), state.now));
  if (standing.start != 0 && job.time_limit_minutes() != 0)
    standing.end = standing.start + std::int64_t{60} * job.time_limit_minutes();
  return standing;
}

Standing standing_of(const State& state, const Array& array) {
  if (array.unfinished.empty())
    return {array.outcome.failed() ? "some of its tasks have failed" : "all its tasks have succeeded"};
  std::uint64_t tasks = array.unfinished.size();
  std::size_t looked_at = 0;
  for (auto id = array.shared.begin(); id != array.shared.end() && looked_at++ < kMostRelatives; ++id) {
    if (array.unfinished.contains(*id)) tasks += state.jobs.at(*id).glance(jobs_in) - 1;
  }
  return {
      fmt::format("it has {} to finish, {} of them running", spoken_count(tasks, "task"), array.holding_nodes.size())};
}

Standing standing_of(State& state, JobId id, std::optional<std::uint32_t> task) {
  if (const auto array = state.arrays.find(id); array != state.arrays.end()) {
    if (!task) return standing_of(state, array->second);
    id = record_of_task(state, array->second, *task).value_or(JobId{});
  }
  Job* job = state.find_job(id);
  return job == nullptr ? Standing{} : standing_of(state, *job);
}

void add_singleton(Inquiry& inquiry) {
  const pb::JobRecord& job = inquiry.job();
  const auto submission_of = [](const pb::JobRecord& it) { return it.has_array() ? it.array().job() : it.id(); };
  pb::Blocker& blocker = inquiry.add_blocker(
      pb::Blocker::DEPENDENCY,
      fmt::format("its user's earlier jobs named '{}' have to end first (singleton)", job.spec().name()));
  const auto singletons = inquiry.state.singletons.find({job.uid(), job.spec().name()});
  if (singletons == inquiry.state.singletons.end()) return;
  std::size_t looked_at = 0;
  for (const JobId id : singletons->second) {
    if (++looked_at > kMostRelatives || blocker.jobs_size() == kMostSingletonsNamed) break;
    inquiry.state.jobs.at(id).glance([&](const pb::JobRecord& other) {
      const bool has_started = other.state() != pb::JOB_PENDING;
      if (submission_of(other) < submission_of(job) || (has_started && submission_of(other) != submission_of(job)))
        blocker.add_jobs(format_job_id(other));
    });
  }
  blocker.mutable_text()->append(": " + join(blocker.jobs(), ", "));
}

void add_dependency(Inquiry& inquiry, const pb::Dependency& dependency) {
  if (dependency.kind() == pb::Dependency::SINGLETON) return add_singleton(inquiry);
  const pb::JobRecord& job = inquiry.job();
  std::optional<std::uint32_t> task;
  if (dependency.kind() == pb::Dependency::AFTER_CORRESPONDING &&
      inquiry.state.arrays.contains(JobId{dependency.job()})) {
    if (job.array().has_task()) task = job.array().task();
    if (is_array_remainder(job)) task = job.array().waiting(0).first();
  }
  if (dependency.has_array_task()) task = dependency.array_task();
  const std::string id = task ? fmt::format("{}_{}", dependency.job(), *task) : std::to_string(dependency.job());
  const JobId awaited{dependency.job()};
  const bool is_hidden = inquiry.visibility.hidden().jobs && !sees_any_of(inquiry.state, awaited, inquiry.visibility);
  const Standing standing = is_hidden ? Standing{"it is not among the jobs that you can see in the queue"}
                                      : standing_of(inquiry.state, awaited, task);
  const std::string_view event = kAwaitedEvents.at(dependency.kind());
  const Minutes delay{dependency.delay_minutes()};
  const std::string lead = delay == Minutes{0} ? "first" : spoken_duration(delay) + " before it";
  const std::string text = dependency.failed()
                               ? fmt::format("job {} had to {}, and now never can: {}", id, event, standing.words)
                               : fmt::format("job {} has to {} {}: {}", id, event, lead, standing.words);
  pb::Blocker& blocker = inquiry.add_blocker(pb::Blocker::DEPENDENCY, text);
  blocker.add_jobs(id);
  if (dependency.kind() != pb::Dependency::AFTER) {
    blocker.set_until(standing.end);
  } else if (standing.start != 0) {
    blocker.set_until(to_epoch(from_epoch(standing.start) + delay));
  }
}

void add_dependencies(Inquiry& inquiry) {
  const auto& list = inquiry.job().dependencies().list();
  for (int i = 0; i < std::min(list.size(), kMostDependencies); ++i) {
    add_dependency(inquiry, list[i]);
    std::string& text = *inquiry.wait.mutable_blockers()->rbegin()->mutable_text();
    if (inquiry.job().dependencies().any() && list.size() > 1) text.insert(0, i == 0 ? "either " : "or ");
  }
  if (list.size() > kMostDependencies)
    inquiry.add_blocker(pb::Blocker::DEPENDENCY,
                        fmt::format("and {} more dependencies", list.size() - kMostDependencies));
}

// `text` is to be followed by how long that is from now.
void add_delay(Inquiry& inquiry, pb::Blocker::Kind kind, std::string_view text, std::int64_t until) {
  const Duration left = std::chrono::ceil<Seconds>(from_epoch(until) - inquiry.state.now);
  if (left <= Duration{0}) return;
  inquiry.add_blocker(kind, fmt::format("{} {}", text, spoken_duration(left))).set_until(until);
  inquiry.wait.set_earliest_start(std::max(inquiry.wait.earliest_start(), until));
}

void add_begin_time(Inquiry& inquiry) {
  const pb::JobRecord& job = inquiry.job();
  if (job.eligible_time() > job.spec().begin_time())
    return add_delay(inquiry, pb::Blocker::BEGIN_TIME,
                     fmt::format("it was {}, and may start again in", job.was_preempted() ? "preempted" : "requeued"),
                     job.eligible_time());
  add_delay(inquiry, pb::Blocker::BEGIN_TIME,
            job.spec().cron_schedule().empty() ? "its begin time is in" : "its crontab has it run next in",
            job.spec().begin_time());
}

void add_reservation(Inquiry& inquiry) {
  const std::string& name = inquiry.job().spec().reservation();
  if (name.empty() || inquiry.job().hold() == pb::HELD_FOR_RESERVATION) return;
  const pb::Reservation* reservation = reservation_of(inquiry.state, inquiry.job().spec());
  if (reservation == nullptr) {
    inquiry.add_blocker(pb::Blocker::RESERVATION, fmt::format("its reservation '{}' is gone", name));
  } else if (!reservation->flexible()) {
    add_delay(inquiry, pb::Blocker::RESERVATION, fmt::format("its reservation '{}' begins in", name),
              reservation->start_time());
  }
}

void add_throttle(Inquiry& inquiry) {
  const pb::ArrayPlace& place = inquiry.job().array();
  if (place.throttle() == 0) return;
  const std::set<JobId>& running = inquiry.state.arrays.at(JobId{place.job()}).holding_nodes;
  if (running.size() < place.throttle()) return;
  pb::Blocker& blocker = inquiry.add_blocker(pb::Blocker::ARRAY_THROTTLE,
                                             fmt::format("its array may run {} at a time, and has {} running",
                                                         spoken_count(place.throttle(), "task"), running.size()));
  blocker.set_wanted(running.size() + 1);
  blocker.set_available(place.throttle());
  std::copy_n(running.begin(), std::min(running.size(), kMostRelatives),
              std::inserter(inquiry.holders, inquiry.holders.end()));
  if (running.size() > kMostRelatives) inquiry.wait.set_counts_cut_short(true);
}

}  // namespace

void add_own_blockers(Inquiry& inquiry) {
  add_hold(inquiry);
  add_dependencies(inquiry);
  add_begin_time(inquiry);
  add_reservation(inquiry);
  add_throttle(inquiry);
}

}  // namespace spur::answers
