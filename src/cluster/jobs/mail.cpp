#include "cluster/jobs/mail.hpp"

#include <array>

#include "base/text.hpp"
#include "syntax/job_variables.hpp"
#include "syntax/times.hpp"

namespace spur {
namespace {

struct Threshold {
  pb::MailEvent event;
  int percent;
};

constexpr std::array kThresholds{Threshold{pb::MAIL_TIME_LIMIT_50, 50}, Threshold{pb::MAIL_TIME_LIMIT_80, 80},
                                 Threshold{pb::MAIL_TIME_LIMIT_90, 90}};

bool wants(const Job& job, pb::MailEvent event) { return (job.spec().mail_events() & event) != 0; }

bool reported_as_array(const Job& job) { return job.record().has_array() && !wants(job, pb::MAIL_ARRAY_TASKS); }

std::vector<std::string> mail_variables(const State& state, const pb::JobRecord& job, std::string_view news) {
  Environment environment = hook_variables(job, state.site.contact.cluster, job.user(), "mail");
  environment.unset("PATH");
  environment.set("SLURM_JOB_STATE", state_name(job.state()));
  environment.set("SLURM_JOB_MAIL_TYPE", news.substr(0, news.find(',')));
  if (job.start_time() != 0) {
    environment.set("SLURM_JOB_QUEUED_TIME", full_duration(Seconds{job.start_time() - job.submit_time()}));
    environment.set("SLURM_JOB_RUN_TIME", full_duration(time_used(job, state.now)));
  }
  if (has_ended(job.state())) set_outcome_variables(environment, job.exit(), job.derived_exit());
  return environment.entries();
}

void send_mail(State& state, const Job& job, std::string_view news) {
  const pb::JobRecord& record = job.record();
  if (record.het().offset() != 0) return;
  std::string about = fmt::format("Job_id={}", record.id());
  if (reported_as_array(job) || is_array_remainder(record)) {
    about = fmt::format("Array Summary Job_id={0}_* ({0})", record.array().job());
  } else if (record.has_array()) {
    about = fmt::format("Array Task Job_id={}_{} ({})", record.array().job(), record.array().task(), record.id());
  }
  Effects::Mail mail{.uid = record.uid(),
                     .subject = fmt::format("Slurm {} Name={} {}", about, printable(job.spec().name()), news),
                     .variables = mail_variables(state, record, news)};
  if (!job.spec().mail_user().empty()) mail.recipient = job.spec().mail_user();
  state.effects.mail.push_back(std::move(mail));
}

std::string run_time(const State& state, const Job& job) {
  return "Run time " + full_duration(time_used(job.record(), state.now));
}

std::optional<Time> reached_at(const Job& job, const Threshold& threshold) {
  if (!wants(job, threshold.event) || job.record().end_time() == 0 || job.state() != pb::JOB_RUNNING)
    return std::nullopt;
  return from_epoch(job.record().end_time()) -
         Duration{Minutes{job.record().time_limit_minutes()}} * (100 - threshold.percent) / 100;
}

}  // namespace

void mail_start(State& state, const Job& job) {
  if (!wants(job, pb::MAIL_BEGIN)) return;
  if (!reported_as_array(job)) {
    send_mail(state, job,
              "Began, Queued time " + full_duration(Seconds{job.record().start_time() - job.record().submit_time()}));
  } else if (!job.record().array().started()) {
    send_mail(state, job, "Began");
  }
}

void mail_end(State& state, const Job& job) {
  if (job.spec().mail_events() == 0) return;
  const pb::JobState outcome = job.state();
  bool failed = outcome != pb::JOB_COMPLETED && outcome != pb::JOB_CANCELLED;
  std::string details =
      fmt::format("{}, {}, ExitCode {}", run_time(state, job), state_name(outcome), job.record().exit().code());
  if (outcome == pb::JOB_TIMEOUT && wants(job, pb::MAIL_TIME_LIMIT))
    send_mail(state, job, "Reached time limit, " + run_time(state, job));
  if (reported_as_array(job)) {
    const Array& array = state.arrays.at(JobId{job.record().array().job()});
    if (!array.unfinished.empty()) return;
    failed = array.outcome.failed();
    details =
        fmt::format("{}, MaxExitCode {}", failed ? "FAILED" : "COMPLETED", shell_status(array.outcome.worst_exit()));
  }
  if (failed && wants(job, pb::MAIL_FAIL)) {
    send_mail(state, job, "Failed, " + details);
  } else if (wants(job, pb::MAIL_END)) {
    send_mail(state, job, "Ended, " + details);
  }
}

void mail_requeue(State& state, const Job& job) {
  if (wants(job, pb::MAIL_REQUEUE)) send_mail(state, job, "Requeued, " + run_time(state, job));
}

void mail_invalid_dependency(State& state, const Job& job) {
  if (wants(job, pb::MAIL_INVALID_DEPEND)) send_mail(state, job, "Invalid dependency");
}

void mail_time_limit(State& state, Job& job) {
  for (const Threshold& threshold : kThresholds) {
    const std::optional<Time> due = reached_at(job, threshold);
    if (due && job.activity().mailed_until < *due && *due <= state.now) {
      send_mail(state, job, fmt::format("Reached {}% of time limit, {}", threshold.percent, run_time(state, job)));
    }
  }
  job.activity().mailed_until = state.now;
}

std::optional<Time> next_time_limit_mail(const Job& job) {
  for (const Threshold& threshold : kThresholds) {
    const std::optional<Time> due = reached_at(job, threshold);
    if (due && *due > job.lazy_activity->mailed_until) return due;
  }
  return std::nullopt;
}

}  // namespace spur
