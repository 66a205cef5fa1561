#include "cluster/steps/steps.hpp"

#include <algorithm>

#include "cluster/jobs/client_liveness.hpp"
#include "cluster/jobs/selection.hpp"
#include "cluster/nodes/nodes.hpp"
#include "cluster/nodes/run_orders.hpp"
#include "cluster/requests.hpp"
#include "model/limits.hpp"
#include "model/usage.hpp"
#include "scheduler/steps/step_layout.hpp"

namespace spur {
namespace {

void save_step(State& state, const Step& step) { *state.effects.records.add_steps() = step.record; }

Step& add_step(State& state, Job& job, pb::StepRecord record) {
  record.set_job(job.record().id());
  record.set_attempt(job.record().attempt());
  record.set_state(pb::JOB_RUNNING);
  record.set_start_time(to_epoch(state.now));
  for (int index = 0; index < record.nodes_size(); ++index) record.add_unfinished(index);
  Step& step = job.activity().steps[StepId{record.id()}];
  step.record = std::move(record);
  save_step(state, step);
  return step;
}

pb::Reply grant_of(State& state, const Job& job, const Step& step) {
  pb::Reply reply;
  pb::StepGrant& grant = *reply.mutable_step();
  *grant.mutable_step() = step.record;
  *grant.mutable_job() = job.record();
  for (const pb::NodeShare& share : step.record.nodes()) {
    const auto node = state.find_node(share.node());
    *grant.add_contacts() = node ? contact_of(state, state.node(*node)) : pb::NodeContact{};
  }
  grant.set_cluster(state.site.contact.cluster);
  grant.set_default_mpi(state.policy().default_mpi);
  grant.set_srun_prolog(state.policy().srun_prolog);
  grant.set_srun_epilog(state.policy().srun_epilog);
  grant.set_kill_on_bad_exit(state.policy().kill_on_bad_exit);
  grant.set_wait_seconds(static_cast<std::uint32_t>(state.policy().wait_time.count()));
  return reply;
}

Result<pb::Reply> try_to_grant(State& state, Job& job, const WaitingStep& asked) {
  if (job.ended()) return job_is_over();
  if (job.pending()) return fail(Error{.code = Errc::kBusy, .message = "Job is pending execution"});
  if (job.record().awaits_nodes()) return fail(Error{.code = Errc::kBusy, .message = "Nodes are still not ready"});
  if (is_configuring(job.record())) return fail(Error{.code = Errc::kBusy, .message = "Job prolog is still running"});
  if (job.state() == pb::JOB_SUSPENDED)
    return fail(Error{.code = Errc::kBusy, .message = "Job is currently suspended"});
  if (job.record().next_step() >= state.policy().max_step_count) return fail("Step limit reached for this job");

  std::vector<const pb::StepRecord*> running;
  for (const auto& [id, step] : job.activity().steps) {
    if (!step.record.overlaps()) running.push_back(&step.record);
  }
  const auto hardware_of = [&](const std::string& name) -> const pb::Hardware* {
    const std::optional<NodeId> node = state.find_node(name);
    return node ? &state.sched_node(*node).hardware : nullptr;
  };
  pb::CreateStep request = asked.request;
  if (state.policy().pack_nodes && !request.resources().distribution().has_pack() &&
      !job.spec().resources().has_distribution())
    request.mutable_resources()->mutable_distribution()->set_pack(true);
  pb::StepRecord record = SPUR_TRY(lay_out_step(job.record(), request, running, hardware_of));
  for (const pb::NodeShare& share : record.nodes()) {
    if (share.tasks() <= state.policy().max_tasks_per_node.value_or(share.tasks())) continue;
    return fail(Error{.message = "Task count specification invalid",
                      .cause = fmt::format("{} would have {} tasks, and MaxTasksPerNode is {}", share.node(),
                                           share.tasks(), *state.policy().max_tasks_per_node)});
  }
  // An id serves once, so a second interactive step is an ordinary one. A batch job has its script in that place.
  const bool is_interactive = request.interactive() && request.external_launcher() &&
                              !job.record().had_interactive_step() && job.spec().kind() != pb::JobSpec::BATCH;
  record.set_id(is_interactive ? number(kInteractiveStep) : job.record().next_step());
  record.set_name(is_interactive ? "interactive" : asked.request.name());
  record.set_time_limit_minutes(std::min(asked.request.time_limit_minutes(), limits::kTimeLimitMinutes));
  record.set_submit_line(asked.request.submit_line());
  record.set_key(asked.key);
  record.set_request_id(asked.request_id);
  record.set_fills_job(asked.request.fills_job());
  is_interactive ? state.edit(job).set_had_interactive_step(true) : state.edit(job).set_next_step(record.id() + 1);

  Step& step = add_step(state, job, std::move(record));
  attend(state, job, step.client_liveness, asked.asker.session);
  for (const std::uint32_t index : step.record.unfinished()) send_step(state, job, step, index);
  return grant_of(state, job, step);
}

pb::JobState outcome_of(const pb::StepRecord& step) {
  if (step.state() != pb::JOB_RUNNING) return step.state();
  if (step.has_cancelled_by() || step.exit().signal() != 0) return pb::JOB_CANCELLED;
  return step.exit().code() == 0 ? pb::JOB_COMPLETED : pb::JOB_FAILED;
}

// Returns false if the node's part had already been accounted for.
bool cross_off(pb::StepRecord& step, const std::string& node) {
  auto& unfinished = *step.mutable_unfinished();
  const auto entry = std::find_if(unfinished.begin(), unfinished.end(), [&](std::uint32_t index) {
    return step.nodes(static_cast<int>(index)).node() == node;
  });
  if (entry == unfinished.end()) return false;
  unfinished.erase(entry);
  return true;
}

void conclude_step_part(State& state, Job& job, Step& step, std::int64_t time) {
  pb::StepRecord& record = step.record;
  if (!record.unfinished().empty()) {
    save_step(state, step);
  } else {
    record.set_state(outcome_of(record));
    if (record.state() == pb::JOB_OUT_OF_MEMORY) *record.mutable_exit() = out_of_memory_exit();
    record.set_end_time(std::max(record.start_time(), std::min(time, to_epoch(state.now))));
    record = public_record(step);
    save_step(state, step);
    if (StepId{record.id()} != kBatchStep && shell_status(record.exit()) > shell_status(job.record().derived_exit())) {
      *state.edit(job).mutable_derived_exit() = record.exit();
    }
    for (const Asker asker : step.waiters) {
      pb::JobInfo& info = *state.reply_to(asker).mutable_jobs()->add_jobs();
      *info.mutable_record() = job.record();
      *info.add_steps() = record;
      state.effects.replies.back().is_early = record.state() == pb::JOB_COMPLETED || record.state() == pb::JOB_FAILED;
    }
    job.activity().steps.erase(StepId{record.id()});
  }
  start_waiting_steps(state, job);
}

Result<Job*> job_for_step(State& state, const Caller& caller, const pb::JobSelector& selector) {
  std::vector<Job*> named = select_jobs(state, selector);
  // A step runs in one record: of all that the id stands for, the one that has it as its own.
  const bool bare = selector.tasks().empty() && !selector.has_het_offset();
  std::erase_if(named, [&](const Job* job) { return bare && job->record().id() != selector.job(); });
  if (named.empty()) return unknown_job();
  SPUR_CHECK(check_may_enter(state, caller, *named.front()));
  // A step's key lets its holder run anything as the job's user, which of all others only root could do anyway.
  if (caller.uid != 0 && caller.uid != named.front()->uid()) return denied("only the job's user may run its steps");
  return named.front();
}

// The step that fills a job may have come with its submission, whose answer was then lost.
bool was_asked_for(const pb::StepRecord& step, const pb::Request& request) {
  return (!request.id().empty() && step.request_id() == request.id()) ||
         (step.fills_job() && request.create_step().fills_job());
}

}  // namespace

std::optional<pb::StepGrant> grant_first_step(State& state, Job& job, WaitingStep asked) {
  pb::CreateStep& request = asked.request;
  request.set_job(job.record().id());
  request.set_fills_job(true);
  *request.mutable_resources() = job.spec().resources();
  if (request.ByteSizeLong() > limits::kSpecBytes) return std::nullopt;
  Result<pb::Reply> reply = try_to_grant(state, job, asked);
  if (!reply) return std::nullopt;
  return std::move(*reply->mutable_step());
}

Answer create_step(State& state, const Call& call) {
  const pb::CreateStep& request = call.request.create_step();
  if (request.ByteSizeLong() > limits::kSpecBytes)
    return fail("Pathname of a file, directory or other parameter too long");
  pb::JobSelector selector;
  selector.set_job(request.job());
  if (request.has_het_offset()) selector.set_het_offset(request.het_offset());
  Job& job = *SPUR_TRY(job_for_step(state, call.caller, selector));
  if (job.ended()) return job_is_over();

  for (auto& [id, step] : job.activity().steps) {
    if (!was_asked_for(step.record, call.request)) continue;
    attend(state, job, step.client_liveness, call.caller.session);
    return grant_of(state, job, step);
  }
  std::deque<WaitingStep>& waiting = job.activity().waiting_steps;
  std::erase_if(waiting, [&](const WaitingStep& other) {
    return !other.request_id.empty() && other.request_id == call.request.id();
  });

  WaitingStep asked{call.asker(), call.request.id(), request, call.caller.key};
  Result<pb::Reply> grant = try_to_grant(state, job, asked);
  if (grant) return std::move(*grant);
  if (grant.error().code != Errc::kBusy || request.immediate() || job.pending()) return fail(grant.error());
  state.watched_jobs[call.caller.session].insert(job.id());
  waiting.push_back(std::move(asked));
  return std::nullopt;
}

Answer join_step(State& state, const Call& call) {
  const pb::JobSelector& selector = call.request.join_step().step();
  Job& job = *SPUR_TRY(job_for_step(state, call.caller, selector));
  if (!job.active()) return job_is_over();
  const auto step = job.activity().steps.find(StepId{selector.step()});
  if (step == job.activity().steps.end() || step->first == kBatchStep) return unknown_job();
  return grant_of(state, job, step->second);
}

void add_batch_step(State& state, Job& job) {
  pb::StepRecord record;
  record.set_id(number(kBatchStep));
  record.set_name("batch");
  record.set_overlaps(true);
  pb::NodeShare& share = *record.add_nodes() = job.record().nodes(0);
  share.set_tasks(1);
  share.add_ranks(0);
  add_step(state, job, std::move(record));
}

void start_waiting_steps(State& state, Job& job) {
  if (!job.lazy_activity) return;
  // Requests that are alike fail alike, and a script may have thousands of them waiting.
  std::set<std::string> too_large;
  std::erase_if(job.activity().waiting_steps, [&](const WaitingStep& asked) {
    const pb::CreateStep& request = asked.request;
    std::string size = fmt::format("{}{}{}{}{}", request.exact(), request.overlap(), request.no_gres(),
                                   request.relative(), request.resources().SerializeAsString());
    if (too_large.contains(size)) return false;
    Result<pb::Reply> grant = try_to_grant(state, job, asked);
    if (!grant && grant.error().code == Errc::kBusy) {
      too_large.insert(std::move(size));
      return false;
    }
    if (!grant) state.refuse(asked.asker, grant.error());
    if (grant) state.reply_to(asked.asker).MergeFrom(*grant);
    return true;
  });
}

void stop_step(State& state, Job& job, Step& step, std::optional<uid_t> by) {
  step.client_liveness = {};
  step.abandoned = !by;
  if (by) {
    step.record.set_cancelled_by(*by);
    save_step(state, step);
  }
  for (const std::uint32_t index : step.record.unfinished()) send_step(state, job, step, index);
}

void change_step_time_limit(State& state, const Job& job, Step& step, std::uint32_t minutes) {
  step.record.set_time_limit_minutes(minutes);
  save_step(state, step);
  for (const std::uint32_t index : step.record.unfinished()) send_step_clock(state, job, step, index);
}

void note_step_end(State& state, Job& job, const std::string& node, const pb::StepEnd& end) {
  const auto entry = job.activity().steps.find(StepId{end.step()});
  if (entry == job.activity().steps.end() || !cross_off(entry->second.record, node)) return;
  pb::StepRecord& record = entry->second.record;
  *record.mutable_exit() = pb::ExitStatus(worse_exit(record.exit(), end.exit()));
  add_usage(*record.mutable_usage(), end.usage());
  if (end.has_first_failure() &&
      (!record.has_first_failure() || end.first_failure().time_ms() < record.first_failure().time_ms())) {
    *record.mutable_first_failure() = end.first_failure();
  }
  if (end.timed_out()) record.set_state(pb::JOB_TIMEOUT);
  if (end.out_of_memory()) record.set_state(pb::JOB_OUT_OF_MEMORY);
  conclude_step_part(state, job, entry->second, end.time());
}

void end_steps_on(State& state, Job& job, const std::string& node) {
  std::vector<StepId> affected;
  for (auto& [id, step] : job.activity().steps) {
    if (cross_off(step.record, node)) affected.push_back(id);
  }
  for (const StepId id : affected) {
    Step& step = job.activity().steps.at(id);
    step.record.set_state(job.state() == pb::JOB_FAILED ? pb::JOB_FAILED : pb::JOB_CANCELLED);
    conclude_step_part(state, job, step, to_epoch(state.now));
  }
}

pb::NodeContact contact_of(const State& state, const Node& node) {
  pb::NodeContact contact;
  contact.set_host(node.record.host());
  contact.set_port(node.record.port());
  contact.set_runs_containers(node.record.survey().runs_containers());
  contact.set_address(address_of(node));
  if (contact.address().empty()) contact.set_address(state.identity.host);
  return contact;
}

pb::StepRecord public_record(const Step& step) {
  pb::StepRecord record = step.record;
  record.clear_key();
  record.clear_request_id();
  return record;
}

}  // namespace spur
