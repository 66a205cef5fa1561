#include "cluster/jobs/singletons.hpp"

#include <algorithm>

#include "cluster/state.hpp"

namespace spur {
namespace {

Namesakes::Member member_of(const pb::JobRecord& job) {
  return {.submission = submission_of(job), .job = JobId{job.id()}};
}

bool waits_as_singleton(const pb::JobRecord& job) {
  const auto& list = job.dependencies().list();
  return std::any_of(list.begin(), list.end(), [](const auto& it) { return it.kind() == pb::Dependency::SINGLETON; });
}

bool has_namesakes_of(const State& state, uid_t user) {
  const auto first = state.namesakes.lower_bound({user, ""});
  return first != state.namesakes.end() && first->first.first == user;
}

void add_namesake(State& state, const pb::JobRecord& job) {
  if (is_finished(job)) return;
  Namesakes& namesakes = state.namesakes[{job.uid(), job.spec().name()}];
  namesakes.all.insert(member_of(job));
  if (job.state() != pb::JOB_PENDING) namesakes.started.insert(member_of(job));
  if (waits_as_singleton(job)) namesakes.singletons.insert(member_of(job));
}

}  // namespace

void join_namesakes(State& state, const Job& job) {
  leave_namesakes(state, job);
  if (has_namesakes_of(state, job.uid())) return add_namesake(state, job.record());
  if (job.finished() || !waits_as_singleton(job.record())) return;
  for (const JobId id : state.unfinished_by_user.at(job.uid()))
    state.jobs.at(id).glance([&](const pb::JobRecord& record) { add_namesake(state, record); });
}

void leave_namesakes(State& state, const Job& job) {
  if (!has_namesakes_of(state, job.uid())) return;
  const auto found = state.namesakes.find({job.uid(), job.spec().name()});
  const Namesakes::Member member = member_of(job.record());
  if (found == state.namesakes.end() || found->second.all.erase(member) == 0) return;
  Namesakes& namesakes = found->second;
  if (namesakes.all.empty()) {
    state.namesakes.erase(found);
    return;
  }
  namesakes.started.erase(member);
  namesakes.singletons.erase(member);

  // Only the first submission in line can have become free to go.
  const JobId first = namesakes.all.begin()->submission;
  if (first == member.submission) return;
  for (auto next = namesakes.singletons.begin(); next != namesakes.singletons.end() && next->submission == first;
       ++next)
    state.review_later(next->job);
}

bool has_namesake_ahead(const State& state, const pb::JobRecord& job) {
  const auto found = state.namesakes.find({job.uid(), job.spec().name()});
  if (found == state.namesakes.end()) return false;
  const JobId own = member_of(job).submission;
  const std::set<Namesakes::Member>& started = found->second.started;
  return found->second.all.begin()->submission < own || (!started.empty() && started.rbegin()->submission != own);
}

}  // namespace spur
