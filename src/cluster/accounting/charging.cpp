#include "cluster/accounting/charging.hpp"

#include <algorithm>
#include <ctime>

#include "cluster/accounting/job_assoc.hpp"
#include "cluster/jobs/job_end.hpp"
#include "syntax/times.hpp"

namespace spur {
namespace {

// Equal for two times of the same day, week, month, quarter or year, by the local calendar.
std::int64_t reset_period_of(PriorityRules::Reset reset, std::int64_t time) {
  constexpr int kSecondsPerDay = 86'400;
  constexpr int kMonthsPerYear = 12;
  const std::tm local = local_calendar(from_epoch(time));
  const std::int64_t day = (time + local.tm_gmtoff) / kSecondsPerDay;
  const int month = local.tm_year * kMonthsPerYear + local.tm_mon;
  switch (reset) {
    case PriorityRules::Reset::kDaily:
      return day;
    case PriorityRules::Reset::kWeekly:
      return day - local.tm_wday;
    case PriorityRules::Reset::kMonthly:
      return month;
    case PriorityRules::Reset::kQuarterly:
      return month / 3;
    case PriorityRules::Reset::kYearly:
      return local.tm_year;
    default:
      return 0;
  }
}

void save_usage_table(State& state) {
  state.usage_table.save(state.effects.records);
  *state.effects.records.mutable_counters() = state.counters;
}

void stop_if_out_of_budget(State& state, Job& job) {
  const TresCharge charge = charge_of(state, job.record());
  const std::optional<LimitViolation> violation =
      state.scheduler.limits().assoc_limits().spent_budget(charge.assoc, charge.tres);
  if (!violation) return;
  state.edit(job).set_failure(violation->cause);
  end_job(state, job, {.state = pb::JOB_TIMEOUT, .limit = violation->reason});
}

}  // namespace

double usage_rate(const State& state, const pb::JobRecord& job) {
  if (const Partition* partition = own_partition(state, job);
      partition != nullptr && !partition->record.billing_weights().empty()) {
    return BillingWeights(partition->record, state.policy().priority).billing(allocated_counts(job));
  }
  double rate = 0;
  for (const pb::NodeShare& share : job.nodes()) {
    const std::optional<NodeId> node = state.find_node(share.node());
    rate += dominant_cpus(share, node ? state.sched_node(*node).hardware : pb::Hardware::default_instance());
  }
  return rate;
}

void charge_job(State& state, const pb::JobRecord& job, Time until) {
  const std::int64_t from = std::max({job.start_time(), job.suspend_time(), state.counters.charged_until()});
  if (job.state() != pb::JOB_RUNNING || job.awaits_nodes() || to_epoch(until) <= from) return;
  const Partition* partition = own_partition(state, job);
  state.usage_table.charge(state.assoc_table, {.association = job.association(),
                                               .qos = job.spec().qos(),
                                               .partition_qos = partition == nullptr ? "" : partition->record.qos(),
                                               .from = from_epoch(from),
                                               .until = from_epoch(to_epoch(until)),
                                               .rate = usage_rate(state, job),
                                               .tres = allocated_counts(job)});
}

void charge_running_jobs(State& state) {
  if (to_epoch(state.now) <= state.counters.charged_until()) return;
  const std::vector<Job*> jobs = state.jobs_on_nodes();
  for (const Job* job : jobs) charge_job(state, job->record(), state.now);
  state.counters.set_charged_until(to_epoch(state.now));
  if (!jobs.empty()) save_usage_table(state);
}

// With root's two associations alone, usage decides nothing, and is not worth a write for every job.
void save_charges(State& state) {
  if (state.assoc_table.associations().size() > 2) state.usage_table.save(state.effects.records);
}

void tend_usage(State& state) {
  const PriorityRules& rules = state.policy().priority;
  const std::int64_t before = std::exchange(state.usage_tended_at, to_epoch(state.now));
  charge_running_jobs(state);
  if (reset_period_of(rules.usage_reset, before) != reset_period_of(rules.usage_reset, state.usage_tended_at)) {
    state.usage_table.forget_all_usage(state.assoc_table);
    save_usage_table(state);
  }
  state.usage_table.save(state.effects.records);
  state.usage_table.recalculate(state.assoc_table, state.now);
  if (state.policy().accounting.limits) {
    for (Job* job : state.jobs_on_nodes()) {
      if (job->active()) stop_if_out_of_budget(state, *job);
    }
  }
  state.scheduler.reorder(state.now);
  state.remind(Chore::kChargeUsage, state.now + std::max(rules.period, Seconds{1}));
}

void recover_usage(State& state, const pb::Records& stored) {
  state.usage_table.restore(stored);
  state.usage_tended_at = state.counters.charged_until() != 0 ? state.counters.charged_until() : to_epoch(state.now);
  follow_usage_rules(state);
}

void follow_usage_rules(State& state) {
  const PriorityRules& rules = state.policy().priority;
  state.usage_table.set_half_life(rules.half_life);
  if (rules.usage_reset == PriorityRules::Reset::kNow) state.usage_table.forget_all_usage(state.assoc_table);
  state.usage_table.recalculate(state.assoc_table, state.now);
  // Not at once: nodes have yet to report the jobs that ended while the controller was away.
  state.remind(Chore::kChargeUsage, state.now + std::max(rules.period, Seconds{1}));
}

}  // namespace spur
