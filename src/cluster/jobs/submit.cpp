#include "cluster/jobs/submit.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "cluster/accounting/job_assoc.hpp"
#include "cluster/accounting/known_users.hpp"
#include "cluster/jobs/admission.hpp"
#include "cluster/jobs/arrays.hpp"
#include "cluster/jobs/client_liveness.hpp"
#include "cluster/jobs/dependencies.hpp"
#include "cluster/jobs/job_end.hpp"
#include "cluster/jobs/job_start.hpp"
#include "cluster/jobs/obstacles.hpp"
#include "cluster/jobs/partition_limits.hpp"
#include "cluster/jobs/queueing.hpp"
#include "cluster/nodes/reboots.hpp"
#include "cluster/queries/statistics.hpp"
#include "cluster/requests.hpp"
#include "cluster/steps/steps.hpp"
#include "model/failure.hpp"
#include "model/limits.hpp"
#include "syntax/gres.hpp"
#include "syntax/times.hpp"

namespace spur {
namespace {

// Far enough below the type's limit that no array which was let in can pass it.
constexpr std::uint32_t kLastJobId = 4'000'000'000;

}  // namespace

Status keep_to_rights(const State& state, const Caller& caller, pb::JobSpec& spec) {
  if ((spec.nice() < 0 || spec.priority() != 0) && !is_operator(state, caller))
    return denied("only an administrator may give --priority, or a --nice below zero");
  if (spec.reboot()) SPUR_CHECK(check_may_reboot(state, caller));
  spec.clear_admin_comment();
  spec.clear_site_factor();
  return {};
}

Status check_submission(const State& state, const Caller& caller, const pb::Submit& request) {
  if (request.components().empty() || request.components_size() > static_cast<int>(limits::kHetComponents)) {
    return fail("Invalid number of heterogeneous job components");
  }
  const bool other_identity =
      (request.has_uid() && request.uid() != caller.uid) || (request.has_gid() && request.gid() != caller.gid);
  if (other_identity && caller.uid != 0) return denied("only root may give --uid or --gid");
  const pb::Payload& payload = request.payload();
  if (payload.script().size() > limits::kScriptBytes || payload.process().ByteSizeLong() > limits::kEnvironmentBytes) {
    const bool script = payload.script().size() > limits::kScriptBytes;
    return fail(
        Error{.message = "Batch script or environment is too large",
              .cause = fmt::format("{} may have {} bytes", script ? "a script" : "the environment with the arguments",
                                   script ? limits::kScriptBytes : limits::kEnvironmentBytes)});
  }
  if (request.components(0).spec().kind() == pb::JobSpec::BATCH && payload.script().empty() && !request.test_only()) {
    return fail("Job script not specified");
  }
  if (state.counters.last_job() >= kLastJobId) return fail("No job ids are left");
  if (const auto most = state.policy().max_job_count; most && state.jobs.size() >= *most) {
    return fail(Error{.code = Errc::kBusy,
                      .message = "Resource temporarily unavailable",
                      .cause = fmt::format("the queue has reached MaxJobCount, which is {}", *most)});
  }
  const auto own = state.unfinished_by_user.find(request.has_uid() ? request.uid() : caller.uid);
  if (own != state.unfinished_by_user.end() && own->second.size() >= state.policy().max_user_job_count) {
    return fail(Error{
        .message = "Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)",
        .cause = fmt::format("a user may have {} unfinished jobs (MaxUserJobCount)", state.policy().max_user_job_count),
        .cure = "wait for some to end, or submit them as an array, which counts as one"});
  }
  return {};
}

namespace {

Result<pb::JobRecord> make_record(State& state, const Caller& caller, const pb::Submit& request,
                                  const pb::Submit::Component& component) {
  pb::JobRecord job;
  *job.mutable_spec() = component.spec();
  job.mutable_spec()->set_kind(request.components(0).spec().kind());
  job.mutable_spec()->clear_reservation_choices();
  job.set_uid(request.has_uid() ? request.uid() : caller.uid);
  job.set_user(job.uid() == caller.uid ? caller.user : known_name(state, job.uid(), caller.other_user));
  SPUR_CHECK(check_user_is_named(state, job));
  job.set_gid(request.has_gid() ? request.gid() : caller.gid);
  job.set_submit_time(to_epoch(state.now));
  if (component.hold()) job.set_hold(pb::HELD_BY_USER);
  if (job.spec().has_priority() && job.spec().priority() == 0) {
    job.mutable_spec()->clear_priority();
    job.set_hold(pb::HELD_BY_USER);
  }
  if (!caller.passed_submit_script) SPUR_CHECK(keep_to_rights(state, caller, *job.mutable_spec()));
  if (job.spec().reboot()) job.mutable_spec()->mutable_resources()->set_sharing(pb::Resources::EXCLUSIVE);
  SPUR_CHECK(count_gres_per_node(*job.mutable_spec()->mutable_resources()));
  if (!component.array().empty()) {
    if (job.spec().kind() != pb::JobSpec::BATCH || request.components_size() > 1) {
      return fail(Error{.message = "Invalid job array specification",
                        .cause = "only a batch job of one component can be an array"});
    }
    *job.mutable_array() = SPUR_TRY(read_array(state.policy(), component.array()));
  }
  if (!component.dependency().empty()) {
    *job.mutable_dependencies() = SPUR_TRY(read_dependencies(state, component.dependency(), std::nullopt));
  }
  SPUR_CHECK(admit(state, caller, job));
  return job;
}

Result<ShapeQueueRef> shape_queue_of(const State& state, const std::vector<pb::JobRecord>& records) {
  std::vector<const pb::JobRecord*> components;
  components.reserve(records.size());
  for (const pb::JobRecord& record : records) components.push_back(&record);
  return joint_shape_queue(state, components);
}

Answer forecast_start(const State& state, const std::vector<pb::JobRecord>& records, const pb::Submitted& begun) {
  ShapeQueueRef shape_queue = SPUR_TRY(shape_queue_of(state, records));
  std::optional<Slot> slot = state.scheduler.forecast(shape_queue->shape(), state.now);
  for (const ShapeQueueRef& other :
       records.size() == 1 ? shape_queues_of(state, records.front()) : ShapeQueuesOfJob{}) {
    std::optional<Slot> sooner = state.scheduler.forecast(other->shape(), state.now);
    if (!sooner || (slot && slot->start <= sooner->start)) continue;
    slot = std::move(sooner);
    shape_queue = other;
  }
  if (!slot) return fail("Required node not available (down, drained or reserved)");
  pb::Reply reply;
  *reply.mutable_submitted() = begun;
  reply.mutable_submitted()->set_job(std::max(state.counters.last_job() + 1, state.policy().first_job_id));
  reply.mutable_submitted()->set_cluster(state.site.contact.cluster);
  pb::JobInfo& forecast = *reply.mutable_submitted()->mutable_forecast();
  forecast.set_expected_start(std::max(to_epoch(slot->start), records.front().spec().begin_time()));
  pb::JobRecord& record = *forecast.mutable_record() = records.front();
  record.set_partition(shape_queue->first_component().partition);
  for (const Placed& placed : slot->allocation.front()) *record.add_nodes() = placed.node_alloc.share;
  return reply;
}

void add_hints(const State& state, const pb::JobRecord& job, pb::Submitted& answer) {
  const pb::Resources& asked = job.spec().resources();
  if (asked.has_tasks() && asked.min_nodes() > asked.tasks()) {
    answer.add_hints(fmt::format("{} tasks cannot use {} nodes, so the job gets {}", asked.tasks(), asked.min_nodes(),
                                 asked.tasks()));
  }
  const Partition* own = asked.switches() + asked.segment_size() != 0 ? own_partition(state, job) : nullptr;
  if (own != nullptr && !state.scheduler.sched_nodes().find_topology(own->record.topology())) {
    answer.add_hints(fmt::format("--{} is met by any nodes: partition '{}' has no topology",
                                 asked.switches() != 0 ? "switches" : "segment", own->record.name()));
  }
  if (const Partition* partition = state.find_partition(job.spec().partitions());
      partition != nullptr && exceeds_time_limit(state, job, assoc_of(state, job, partition), *partition)) {
    answer.add_hints(fmt::format("the job will wait until its time limit is within the {} that partition '{}' allows",
                                 short_duration(Minutes{partition->record.max_time_minutes()}),
                                 partition->record.name()));
  }
}

void add_default_command(const Policy& policy, pb::Submitted& answer) {
  if (policy.uses_interactive_step) {
    answer.mutable_default_command()->set_srun_options(policy.interactive_step_options);
  } else if (!policy.salloc_default_command.empty()) {
    answer.mutable_default_command()->set_command(policy.salloc_default_command);
  }
}

Job& add_components(State& state, std::vector<pb::JobRecord> records) {
  const auto count = static_cast<std::uint32_t>(records.size());
  std::uint32_t leader = 0;
  for (pb::JobRecord& record : records) {
    record.set_id(number(next_job_id(state)));
    if (leader == 0) leader = record.id();
    record.set_payload(leader);
    if (record.has_array()) record.mutable_array()->set_job(leader);
    if (count > 1) {
      record.mutable_het()->set_leader(leader);
      record.mutable_het()->set_offset(record.id() - leader);
      record.mutable_het()->set_size(count);
    }
    count_submission(state, add_job(state, std::move(record)));
  }
  return state.jobs.at(JobId{leader});
}

void save_payload(State& state, const Job& job, pb::Payload payload) {
  pb::StoredPayload& stored = *state.effects.records.add_payloads();
  stored.set_id(job.record().payload());
  *stored.mutable_payload() = std::move(payload);
}

pb::Reply reply_with(const pb::Submitted& answer) {
  pb::Reply reply;
  *reply.mutable_submitted() = answer;
  return reply;
}

}  // namespace

Result<pb::JobRecord> admit_submission(State& state, const Caller& caller, const pb::Submit& request) {
  SPUR_CHECK(check_submission(state, caller, request));
  return make_record(state, caller, request, request.components(0));
}

Job& add_batch_job(State& state, pb::JobRecord record, pb::Payload payload) {
  Job& job = add_components(state, {std::move(record)});
  save_payload(state, job, std::move(payload));
  return job;
}

Answer submit_job(State& state, const Call& call) {
  pb::Submit& request = *call.request.mutable_submit();
  SPUR_CHECK(check_submission(state, call.caller, request));
  std::vector<pb::JobRecord> records;
  for (pb::Submit::Component& component : *request.mutable_components()) {
    component.mutable_spec()->clear_cron_schedule();
    records.push_back(SPUR_TRY(make_record(state, call.caller, request, component)));
  }
  if (records.size() > 1) SPUR_CHECK(check_component_limits(state, records));
  pb::Submitted answer;
  if (call.filtering != nullptr)
    *answer.mutable_messages() = {call.filtering->messages.begin(), call.filtering->messages.end()};
  if (request.test_only()) return forecast_start(state, records, answer);
  if (records.size() > 1) {
    if (const auto shape_queue = shape_queue_of(state, records);
        !shape_queue && shape_queue.error().code != Errc::kBusy)
      return fail(shape_queue.error());
  }

  remember_user(state, call.caller, records.front());
  Job& job = add_components(state, std::move(records));
  if (job.spec().kind() == pb::JobSpec::BATCH) {
    save_payload(state, job, std::move(*request.mutable_payload()));
  } else if (job.spec().kind() == pb::JobSpec::ATTENDED) {
    attend(state, job, job.activity().client_liveness, call.caller.session);
  }
  Submission submission{call.asker(), call.request.id(), call.caller.uid, request.immediate(), std::move(answer)};
  submission.answer.set_job(job.record().id());
  submission.answer.set_cluster(state.site.contact.cluster);
  add_hints(state, job.record(), submission.answer);
  if (job.spec().kind() == pb::JobSpec::ATTENDED && !request.has_first_step())
    add_default_command(state.policy(), submission.answer);
  if (request.has_first_step() && request.components_size() == 1) {
    submission.first_step = request.first_step();
    submission.step_key = call.caller.key;
  }
  state.reply_cache.keep_in_memory(submission.request_id, submission.uid, reply_with(submission.answer), state.now);
  state.submissions.push_back(std::move(submission));
  return std::nullopt;
}

void answer_submissions(State& state) {
  for (const Submission& submission : std::exchange(state.submissions, {})) {
    Job& job = state.jobs.at(JobId{submission.answer.job()});
    pb::Reply reply = reply_with(submission.answer);
    if (submission.immediate && job.pending()) {
      *reply.mutable_failure() =
          to_failure({.code = Errc::kBusy,
                      .message = "Requested nodes are busy",
                      .cause = fmt::format("the job would have to wait ({})", pending_reason(state, job))});
      end_job(state, job, {.state = pb::JOB_CANCELLED, .cancelled_by = submission.uid});
    }
    state.reply_cache.keep(submission.request_id, submission.uid, reply, state.now, state.effects.records);
    if (job.active() && !is_configuring(job.record()) && job.spec().kind() != pb::JobSpec::BATCH) {
      pb::Submitted& answer = *reply.mutable_submitted();
      for (const Job* component : state.components(job)) *answer.add_started()->mutable_record() = component->record();
      auto grant = submission.first_step
                       ? grant_first_step(
                             state, job,
                             {.asker = submission.asker, .request = *submission.first_step, .key = submission.step_key})
                       : std::nullopt;
      if (grant) *answer.mutable_first_step() = std::move(*grant);
    }
    reply.set_tag(submission.asker.tag);
    state.reply_to(submission.asker) = std::move(reply);
  }
}

}  // namespace spur
