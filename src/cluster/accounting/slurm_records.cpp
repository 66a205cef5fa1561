// Takes in what `spur migrate` has read from Slurm: finished jobs, usage, and the last job id.
#include <algorithm>

#include "cluster/accounting/charging.hpp"
#include "cluster/requests.hpp"
#include "model/failure.hpp"

namespace spur {
namespace {

bool is_own_job(const pb::Counters& counters, std::uint32_t id) {
  return std::any_of(counters.own_jobs().begin(), counters.own_jobs().end(),
                     [&](const pb::IndexRange& own) { return own.first() <= id && id <= own.last(); });
}

// The ids that this controller has given out since the last migration must never be written over by a later one.
void take_last_job(State& state, std::uint32_t last_of_slurm) {
  pb::Counters& counters = state.counters;
  if (counters.last_job() > counters.last_imported_job()) {
    pb::IndexRange& own = *counters.add_own_jobs();
    own.set_first(
        std::max(counters.last_imported_job() + 1, std::min(state.policy().first_job_id, counters.last_job())));
    own.set_last(counters.last_job());
  }
  counters.set_last_job(std::max(counters.last_job(), last_of_slurm));
  counters.set_last_imported_job(counters.last_job());
  *state.effects.records.mutable_counters() = counters;
}

void take_jobs(State& state, pb::Migrate& request, pb::Acted& outcome) {
  pb::Records& records = state.effects.records;
  for (pb::JobRecord& job : *request.mutable_jobs()) {
    if (is_own_job(state.counters, job.id()) || job.id() > state.counters.last_job() || !is_finished(job)) {
      pb::Acted::Refusal& refusal = *outcome.add_refusals();
      refusal.mutable_job()->set_job(job.id());
      *refusal.mutable_failure() = to_failure({.message = "Spur has given its id to another job"});
      continue;
    }
    const pb::Association* association = state.assoc_table.find(job.user(), job.spec().account(), job.partition());
    job.set_association(association != nullptr ? association->id() : 0);
    if (records.history_start() == 0 || job.submit_time() < records.history_start())
      records.set_history_start(job.submit_time());
    *records.add_jobs() = std::move(job);
  }
  for (pb::StepRecord& step : *request.mutable_steps()) {
    if (!is_own_job(state.counters, step.job()) && step.job() <= state.counters.last_job())
      *records.add_steps() = std::move(step);
  }
}

void subtract_consumption(pb::Consumption& whole, const pb::Consumption& part) {
  whole.set_usage(std::max(whole.usage() - part.usage(), 0.0));
  for (auto& of_whole : *whole.mutable_tres()) {
    for (const auto& of_part : part.tres()) {
      if (of_part.tres() == of_whole.tres())
        of_whole.set_seconds(std::max(of_whole.seconds() - of_part.seconds(), 0.0));
    }
  }
}

// An account's own usage is what its children do not explain, such as that of users who have left it.
void take_usage(State& state, const pb::Migrate& request) {
  std::map<std::uint32_t, pb::Consumption> totals;
  for (const pb::Migrate::Usage& usage : request.usage()) {
    const pb::Consumption& used = usage.consumption();
    if (used.has_qos()) {
      if (state.assoc_table.qos(used.qos()) != nullptr) state.usage_table.raise_to(used, state.now);
    } else if (const auto* association =
                   state.assoc_table.find_exactly(usage.user(), usage.account(), usage.partition())) {
      (totals[association->id()] = used).set_association(association->id());
    }
  }
  std::map<std::uint32_t, pb::Consumption> own = totals;
  for (const auto& [id, total] : totals) {
    const auto parent = own.find(state.assoc_table.association(id)->parent());
    if (parent != own.end()) subtract_consumption(parent->second, total);
  }
  for (const auto& [id, used] : own) state.usage_table.raise_to(used, state.now);
  state.usage_table.recalculate(state.assoc_table, state.now);
  state.usage_table.save(state.effects.records);
  state.scheduler.reorder(state.now);
}

}  // namespace

Answer take_over_from_slurm(State& state, const Call& call) {
  pb::Migrate& request = *call.request.mutable_migrate();
  pb::Reply reply;
  take_last_job(state, request.last_job());
  take_jobs(state, request, *reply.mutable_acted());
  if (!request.usage().empty()) take_usage(state, request);
  return reply;
}

}  // namespace spur
