#include "cluster/job_update.hpp"

#include <algorithm>

#include "cluster/admission.hpp"
#include "cluster/dependencies.hpp"
#include "cluster/job_life.hpp"
#include "cluster/requests.hpp"
#include "model/limits.hpp"

namespace spur {
namespace {

enum class Changer { kUser, kOperator, kJobsOwnUser };
enum class Until { kStart, kEnd };
// What a change to a pending job makes its admission look at again.
enum class Bearing { kNothing, kFit, kTime, kReservation, kPartitions };

struct JobField {
  std::string_view name;
  void (pb::JobSpec::*clear)();
  Changer changer;
  Until until;
  Bearing bearing = Bearing::kNothing;
};

// Nobody may change a field that is not listed. A user may change some of these only one way: see
// check_asks_for_less(). Whoever chooses a job's files has its user write to them, so that takes the user, or root.
constexpr JobField kJobFields[] = {
    {"Name", &pb::JobSpec::clear_name, Changer::kUser, Until::kEnd},
    {"Comment", &pb::JobSpec::clear_comment, Changer::kUser, Until::kEnd},
    {"WCKey", &pb::JobSpec::clear_wckey, Changer::kUser, Until::kEnd},
    {"Network", &pb::JobSpec::clear_network, Changer::kUser, Until::kStart},
    {"MailUser", &pb::JobSpec::clear_mail_user, Changer::kUser, Until::kEnd},
    {"MailType", &pb::JobSpec::clear_mail_events, Changer::kUser, Until::kEnd},
    {"Requeue", &pb::JobSpec::clear_requeue, Changer::kUser, Until::kEnd},
    {"Nice", &pb::JobSpec::clear_nice, Changer::kUser, Until::kEnd},
    {"Priority", &pb::JobSpec::clear_priority, Changer::kUser, Until::kEnd},
    {"TimeLimit", &pb::JobSpec::clear_time_limit_minutes, Changer::kUser, Until::kEnd, Bearing::kTime},
    {"TimeMin", &pb::JobSpec::clear_min_time_minutes, Changer::kUser, Until::kStart, Bearing::kTime},
    {"StartTime", &pb::JobSpec::clear_begin_time, Changer::kUser, Until::kStart, Bearing::kTime},
    {"its resources", &pb::JobSpec::clear_resources, Changer::kUser, Until::kStart, Bearing::kFit},
    {"Licenses", &pb::JobSpec::clear_licenses, Changer::kUser, Until::kStart, Bearing::kFit},
    {"QOS", &pb::JobSpec::clear_qos, Changer::kUser, Until::kStart, Bearing::kFit},
    {"Account", &pb::JobSpec::clear_account, Changer::kUser, Until::kStart, Bearing::kReservation},
    {"ReservationName", &pb::JobSpec::clear_reservation, Changer::kUser, Until::kStart, Bearing::kReservation},
    {"Partition", &pb::JobSpec::clear_partitions, Changer::kUser, Until::kStart, Bearing::kPartitions},
    {"WorkDir", &pb::JobSpec::clear_work_dir, Changer::kJobsOwnUser, Until::kStart},
    {"StdIn", &pb::JobSpec::clear_input, Changer::kJobsOwnUser, Until::kStart},
    {"StdOut", &pb::JobSpec::clear_output, Changer::kJobsOwnUser, Until::kStart},
    {"StdErr", &pb::JobSpec::clear_error, Changer::kJobsOwnUser, Until::kStart},
    {"Deadline", &pb::JobSpec::clear_deadline, Changer::kOperator, Until::kStart, Bearing::kTime},
    {"AdminComment", &pb::JobSpec::clear_admin_comment, Changer::kOperator, Until::kEnd},
    {"SiteFactor", &pb::JobSpec::clear_site_factor, Changer::kOperator, Until::kStart},
};

Failed no_longer_pending() {
  return fail(Error{.code = Errc::kFinished, .message = "Job is no longer pending execution"});
}

// Returns what the named fields bear on.
Result<std::set<Bearing>> check_fields(const State& state, const Caller& caller, const Job& job,
                                       const pb::JobUpdate& update) {
  std::set<Bearing> bearings;
  if (update.has_contiguous() || update.has_sharing()) bearings.insert(Bearing::kFit);
  if (!job.pending() && (!bearings.empty() || update.has_dependency() || update.reset_accrue_time()))
    return no_longer_pending();
  pb::JobSpec rest = update.spec();
  for (const JobField& field : kJobFields) {
    const std::size_t before = rest.ByteSizeLong();
    (rest.*field.clear)();
    if (rest.ByteSizeLong() == before) continue;
    if (field.until == Until::kStart && !job.pending()) return no_longer_pending();
    if (field.changer == Changer::kOperator && !is_operator(state, caller))
      return denied(fmt::format("only an administrator may set {}", field.name));
    if (field.changer == Changer::kJobsOwnUser) SPUR_CHECK(check_may_enter(state, caller, job));
    if (field.bearing != Bearing::kNothing) bearings.insert(field.bearing);
  }
  if (rest.ByteSizeLong() != 0) return denied("the update names a field that is fixed at submission");
  return bearings;
}

Result<std::optional<std::uint32_t>> new_time_limit(const Job& job, const pb::JobUpdate& update) {
  const pb::JobRecord& record = job.record();
  std::int64_t minutes = 0;
  if (update.has_time_limit_change_minutes()) {
    if (record.time_limit_minutes() == 0)
      return fail("Requested time limit is invalid (missing or exceeds some limit)");
    minutes = std::int64_t{record.time_limit_minutes()} + update.time_limit_change_minutes();
  } else if (update.has_end_time()) {
    if (!job.active()) return fail("Job is not running");
    const std::int64_t end = std::clamp<std::int64_t>(
        update.end_time(), 0, record.start_time() + std::int64_t{60} * limits::kTimeLimitMinutes);
    minutes = std::chrono::ceil<Minutes>(Seconds{end - record.start_time() - record.suspended_seconds()}).count();
  } else if (update.spec().has_time_limit_minutes()) {
    return update.spec().time_limit_minutes();
  } else {
    return std::nullopt;
  }
  if (minutes <= 0 || minutes > limits::kTimeLimitMinutes)
    return fail("Requested time limit is invalid (missing or exceeds some limit)");
  return static_cast<std::uint32_t>(minutes);
}

Status check_asks_for_less(const pb::JobRecord& job, const pb::JobUpdate& update, std::optional<std::uint32_t> limit) {
  const pb::JobSpec& changes = update.spec();
  const std::uint32_t present = job.time_limit_minutes();
  if (limit && present != 0 && (*limit == 0 || *limit > present))
    return denied("only an administrator may raise a time limit");
  if (changes.has_nice() && changes.nice() < job.spec().nice())
    return denied("only an administrator may lower a nice value");
  const pb::Resources& asked = job.spec().resources();
  if (changes.resources().tmp_disk_mb() > asked.tmp_disk_mb())
    return denied("only an administrator may raise MinTmpDiskNode");
  if ((update.contiguous() || changes.resources().contiguous()) && !asked.contiguous())
    return denied("only an administrator may turn Contiguous on");
  // A priority that is set outright no longer follows the user's fair share, so even a lower one would be a gain.
  if (changes.priority() != 0) {
    return fail(
        Error{.code = Errc::kDenied, .message = "Changes to job priority are not persistent, change nice instead"});
  }
  return {};
}

void merge_spec(pb::JobSpec& spec, const pb::JobUpdate& update) {
  const pb::JobSpec& changes = update.spec();
  if (!changes.resources().gres().empty()) {
    pb::Resources& resources = *spec.mutable_resources();
    resources.clear_gres();
    resources.clear_gpus_per_node();
  }
  if (changes.resources().has_gpus_per_node()) spec.mutable_resources()->clear_gpus_per_node();
  if (changes.resources().has_gpus()) spec.mutable_resources()->clear_gpus();
  if (changes.resources().has_gpus_per_task()) spec.mutable_resources()->clear_gpus_per_task();
  spec.MergeFrom(changes);
  if (update.has_contiguous()) spec.mutable_resources()->set_contiguous(update.contiguous());
  if (update.has_sharing()) spec.mutable_resources()->set_sharing(update.sharing());
}

void set_throttle(State& state, const Job& member, std::uint32_t throttle) {
  for (Job* job : state.family(JobId{member.record().array().job()})) {
    if (job->record().array().throttle() == throttle) continue;
    job->record().mutable_array()->set_throttle(throttle);
    state.touch(*job);
    state.review_later(job->id());
  }
}

}  // namespace

Status update_job(State& state, const Caller& caller, Job& job, const pb::JobUpdate& update) {
  if (job.ended()) return fail(Error{.code = Errc::kFinished, .message = "Job has already finished"});
  std::set<Bearing> bearings = SPUR_TRY(check_fields(state, caller, job, update));
  if (update.has_array_throttle() && !job.record().has_array()) return fail("Invalid job array specification");
  const std::optional<std::uint32_t> limit = SPUR_TRY(new_time_limit(job, update));
  if (!is_operator(state, caller)) SPUR_CHECK(check_asks_for_less(job.record(), update, limit));
  if (limit) bearings.insert(Bearing::kTime);

  pb::JobRecord changed = job.record();
  merge_spec(*changed.mutable_spec(), update);
  if (update.spec().has_qos()) changed.set_qos_is_default(false);
  if (update.reset_accrue_time()) changed.set_accrue_time(to_epoch(state.now));
  if (limit) {
    changed.mutable_spec()->set_time_limit_minutes(*limit);
    changed.set_time_limit_minutes(*limit);
    if (*limit != 0 && changed.spec().min_time_minutes() > *limit) changed.mutable_spec()->set_min_time_minutes(*limit);
  }
  if (update.spec().has_begin_time()) changed.set_eligible_time(0);
  if (update.has_dependency())
    *changed.mutable_dependencies() = SPUR_TRY(read_dependencies(state, update.dependency(), job.id()));
  const bool holds = update.spec().has_priority() && update.spec().priority() == 0;
  if (holds) changed.mutable_spec()->clear_priority();
  const bool moves = bearings.contains(Bearing::kPartitions);
  const Scrutiny scrutiny{.partitions = moves,
                          .reservation = bearings.contains(Bearing::kReservation),
                          .deadline = bearings.contains(Bearing::kTime)};
  SPUR_CHECK(job.pending() && !bearings.empty() ? admit(state, caller, changed, scrutiny) : check_spec(changed.spec()));

  if (update.spec().priority() != 0) {
    changed.set_priority(update.spec().priority());
    if (job.pending()) changed.set_hold(pb::NOT_HELD);
  }
  if (update.spec().has_reservation() && changed.hold() == pb::HELD_FOR_RESERVATION) changed.set_hold(pb::NOT_HELD);

  leave_namesakes(state, job);
  job.record() = std::move(changed);
  watch_dependencies(state, job);
  if (update.has_array_throttle()) set_throttle(state, job, update.array_throttle());
  if (limit && job.active()) refresh_clock(state, job);
  state.touch(job);
  state.review_later(job.id());
  return holds ? hold_job(state, caller, job, pb::HELD_BY_ADMIN) : Status{};
}

Status hold_job(State& state, const Caller& caller, Job& job, pb::Hold hold) {
  if (job.ended() && job.state() != pb::JOB_REQUEUED)
    return fail(Error{.code = Errc::kFinished, .message = "Job has already finished"});
  if (!is_operator(state, caller)) {
    if (is_admin_hold(job.record().hold())) return denied("an administrator has held the job");
    if (hold == pb::HELD_BY_ADMIN) hold = pb::HELD_BY_USER;
  }
  if (hold == pb::NOT_HELD && job.record().hold() != pb::NOT_HELD) {
    job.record().clear_failed_launches();
    // A release gives the priority back to the formula. A user cannot undo an administrator's figure that way.
    if (is_operator(state, caller)) job.record().mutable_spec()->clear_priority();
  }
  job.record().set_hold(hold);
  state.touch(job);
  state.review_later(job.id());
  return {};
}

}  // namespace spur
