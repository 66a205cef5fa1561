#include "cluster/jobs/job_alarms.hpp"

#include <algorithm>

#include "cluster/jobs/arrays.hpp"
#include "cluster/jobs/client_liveness.hpp"
#include "cluster/jobs/job_end.hpp"
#include "cluster/jobs/job_start.hpp"
#include "cluster/jobs/mail.hpp"
#include "cluster/jobs/parking.hpp"
#include "cluster/jobs/preempt.hpp"
#include "cluster/jobs/queueing.hpp"

namespace spur {
namespace {

std::optional<Time> time_to_leave(const State& state, const Job& job) {
  if (state.policy().min_job_age == Seconds{0}) return std::nullopt;
  return std::max(from_epoch(job.record().end_time() + 1) + state.policy().min_job_age, state.now + Seconds{1});
}

void remove_job(State& state, Job& job) {
  const JobId id = job.id();
  const JobId array{job.record().array().job()};
  const JobId payload{job.record().environment_expires() ? job.record().payload() : 0};
  const std::int64_t end_time = job.record().end_time();
  remove_from_array(state, job);
  state.in_reservations.erase(id);
  state.jobs.erase(id);
  if (payload != JobId{0} && !state.jobs.contains(payload) && !state.arrays.contains(payload))
    state.effects.records.add_expired_environments(number(payload));
  // It is saved with the next commit. Until then a load would only take this job again.
  if (state.counters.queue_since() != 0)
    state.counters.set_queue_since(std::max(state.counters.queue_since(), end_time));
  for (const JobId named : {id, array}) {
    if (!state.jobs.contains(named) && !state.arrays.contains(named)) state.dependents.erase(named);
  }
}

}  // namespace

bool remove_if_old(State& state, Job& job) {
  const Seconds age = state.policy().min_job_age;
  if (!job.finished() || age == Seconds{0} || from_epoch(job.record().end_time() + 1) + age > state.now) return false;
  const std::vector<Job*> components = state.components(job);
  const auto is_finished = [](const Job* component) { return component->finished(); };
  if (state.edited.contains(job.id()) || !std::all_of(components.begin(), components.end(), is_finished)) return false;
  state.alarms.erase({job.alarm, job.id()});
  remove_job(state, job);
  return true;
}

void set_alarm(State& state, Job& job) {
  Time next = Time::max();
  const auto consider = [&](std::optional<Time> time) {
    if (time) next = std::min(next, *time);
  };
  if (job.pending()) consider(next_review(state, job));
  if (job.active()) consider(next_time_limit_mail(job));
  if (job.active()) consider(next_preemption_alarm(state, job.record()));
  if (job.active()) consider(next_parking_alarm(state, job));
  if (!job.ended()) consider(next_absence(job));
  if (job.finished()) consider(time_to_leave(state, job));
  if (job.ended() && !job.finished() && overdue_at(state, job.record()) > state.now)
    consider(overdue_at(state, job.record()));
  if (next == job.alarm) return;
  state.alarms.erase({job.alarm, job.id()});
  if (next != Time::max()) state.alarms.emplace(next, job.id());
  job.alarm = next;
}

void ring_alarm(State& state, Job& job) {
  job.alarm = Time::max();
  if (remove_if_old(state, job)) return;
  if (job.ended()) refresh_allocs(state, job);
  if (!job.ended()) end_if_unattended(state, job);
  if (job.active()) ring_preemption_alarm(state, job);
  if (job.active()) ring_parking_alarm(state, job);
  if (job.active()) mail_time_limit(state, job);
  review(state, job);
  set_alarm(state, job);
}

}  // namespace spur
