#include "cluster/jobs/job_priority.hpp"

#include <algorithm>
#include <limits>

#include "base/text.hpp"
#include "cluster/accounting/job_assoc.hpp"
#include "cluster/jobs/partition_limits.hpp"
#include "cluster/requests.hpp"

namespace spur {
namespace {

template <class Visit>
void for_each_subject(const State& state, const pb::JobRecord& job, Visit visit) {
  for (const std::string_view name : partitions_open_to(job)) {
    const Partition* partition = state.find_partition(name);
    const std::uint32_t minutes =
        partition == nullptr ? job.time_limit_minutes() : time_limit_in(state, job, *partition);
    visit(Priorities::Subject{assoc_of(state, job, partition), std::string(name), job.requested(), as_limit(minutes)});
  }
}

}  // namespace

std::int64_t aged_since(const State& state, const pb::JobRecord& job) {
  if (!state.scheduler.priorities().counts_age() || job.spec().has_priority()) return 0;
  const std::int64_t since = state.policy().priority.accrue_always ? job.submit_time() : job.eligible_time();
  return since == 0 ? 0 : std::max(since, job.accrue_time());
}

std::uint32_t priority_of(const State& state, const pb::JobRecord& job) {
  if (job.hold() != pb::NOT_HELD) return 0;
  const Priorities& priorities = state.scheduler.priorities();
  std::uint32_t highest = 0;
  for_each_subject(state, job, [&](const Priorities::Subject& subject) {
    highest = std::max(highest, priorities.total(priorities.without_age(subject), aged_since(state, job)));
  });
  return highest;
}

void add_priority_parts(const State& state, const Job& job, pb::JobInfo& info) {
  const auto add = [&](const Priorities::Subject& subject, std::int64_t since) {
    state.scheduler.priorities().fill_parts(subject, since, *info.add_priorities());
  };
  // A job that is queued in each of its partitions has its subjects there, and need not be unpacked.
  const Queue::Entry* entry = state.scheduler.queue().find(job.id());
  if (entry != nullptr && !state.shut_out.contains(job.id())) {
    for (const ShapeQueueRef& shape_queue : entry->shape_queues) add(shape_queue->subject(), entry->rank.since);
    return;
  }
  const pb::JobRecord& record = job.record();
  if (record.eligible_time() == 0 || from_epoch(record.eligible_time()) > state.now) return;
  for_each_subject(state, record, [&](const Priorities::Subject& subject) { add(subject, aged_since(state, record)); });
}

Status move_to_top(State& state, const Caller& caller, Job& job) {
  if (!state.policy().users_may_top && !is_operator(state, caller)) {
    return denied("that takes an operator, or SchedulerParameters=enable_user_top");
  }
  const pb::JobSpec& own = job.spec();
  const std::int64_t top = job.pending() ? priority_of(state, job.record()) : 0;
  if (top == 0) return fail(Error{.code = Errc::kBusy, .message = "Job is not pending, or is held"});
  const auto lead_of = [&](const pb::JobRecord& other) -> std::int64_t {
    const pb::JobSpec& spec = other.spec();
    const bool rival = spec.partitions() == own.partitions() && spec.account() == own.account() &&
                       spec.qos() == own.qos() && !spec.has_priority();
    return rival ? priority_of(state, other) - top + 1 : 0;
  };
  std::vector<Job*> rivals;
  std::int64_t lead = 0;
  for (auto& [id, other] : state.jobs) {
    if (id == job.id() || !other.pending() || other.uid() != job.uid()) continue;
    if (const std::int64_t ahead = other.glance(lead_of); ahead > 0) {
      rivals.push_back(&other);
      lead = std::max(lead, ahead);
    }
  }
  for (Job* rival : rivals) {
    const std::int64_t nice =
        std::min<std::int64_t>(rival->spec().nice() + lead, std::numeric_limits<std::int32_t>::max());
    state.edit(*rival).mutable_spec()->set_nice(static_cast<std::int32_t>(nice));
    state.review_later(rival->id());
  }
  return {};
}

}  // namespace spur
