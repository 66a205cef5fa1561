#include "cluster/jobs/backlog.hpp"

#include "cluster/accounting/scheduler_rules.hpp"
#include "cluster/jobs/job_alarms.hpp"
#include "cluster/jobs/job_start.hpp"
#include "cluster/jobs/queueing.hpp"
#include "cluster/state.hpp"

namespace spur {
namespace {

// Work is counted in about microseconds.
constexpr std::uint64_t kWorkOfSlice = 2000;
constexpr std::uint64_t kWorkOfStep = 4;
constexpr std::uint64_t kWorkOfForm = 20;

void refresh_job(State& state, Job& job) {
  refresh_allocs(state, job);
  if (state.scheduler.limits().in_use()) recount(state, job.record());
  job.pending() ? review(state, job) : set_alarm(state, job);
  if (!state.edited.contains(job.id())) job.pack();
}

// The scheduler's own part comes first, because it cannot say why a job waits until its shape has been made again.
void take_in_hand(State& state) {
  Backlog& backlog = state.backlog;
  if (!state.scheduler.queue().is_settled()) {
    backlog.in_hand = state.scheduler.settle_one();
    std::reverse(backlog.in_hand.begin(), backlog.in_hand.end());
  } else if (!backlog.jobs.empty()) {
    backlog.in_hand.push_back(backlog.jobs.extract(backlog.jobs.begin()).value());
  } else {
    const JobIds& own = state.unfinished_by_user[backlog.users.extract(backlog.users.begin()).value()];
    backlog.in_hand = {own.rbegin(), own.rend()};
  }
}

}  // namespace

void refresh_jobs(State& state, std::set<JobId> jobs) {
  if (jobs.size() > state.backlog.jobs.size()) jobs.swap(state.backlog.jobs);
  state.backlog.jobs.merge(jobs);
  state.backlog.has_grown = true;
}

void refresh_jobs_of(State& state, std::set<uid_t> users) {
  state.backlog.users.merge(users);
  state.backlog.has_grown = true;
}

void refresh_jobs_on_nodes(State& state) {
  std::set<JobId> jobs;
  for (const SchedNode& node : state.scheduler.sched_nodes()) {
    for (const auto& [id, alloc] : node.allocs) jobs.insert(id);
  }
  refresh_jobs(state, std::move(jobs));
}

void refresh_shut_out_jobs(State& state) { refresh_jobs(state, std::exchange(state.shut_out, {})); }

void refresh_all_jobs(State& state) {
  std::set<uid_t> users;
  for (const auto& [user, jobs] : state.unfinished_by_user) {
    if (!jobs.empty()) users.insert(user);
  }
  refresh_jobs_of(state, std::move(users));
}

bool has_backlog(const State& state) {
  const Backlog& backlog = state.backlog;
  return !backlog.in_hand.empty() || !backlog.jobs.empty() || !backlog.users.empty() ||
         !state.scheduler.queue().is_settled();
}

void work_off_a_slice(State& state) {
  Backlog& backlog = state.backlog;
  backlog.has_had_slice = true;
  const Queue& queue = state.scheduler.queue();
  const std::uint64_t forms_before = queue.forms_made();
  for (std::uint64_t work = 0; has_backlog(state); work += kWorkOfStep) {
    if (work + kWorkOfForm * (queue.forms_made() - forms_before) >= kWorkOfSlice) return;
    if (backlog.in_hand.empty()) {
      take_in_hand(state);
      continue;
    }
    Job* job = state.find_job(backlog.in_hand.back());
    backlog.in_hand.pop_back();
    if (job != nullptr) refresh_job(state, *job);
  }
  backlog = {};
}

}  // namespace spur
