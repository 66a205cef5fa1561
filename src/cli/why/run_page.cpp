#include "cli/why/run_page.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "base/text.hpp"
#include "cli/terminal/page.hpp"
#include "cli/terminal/progress_line.hpp"
#include "model/job_state.hpp"
#include "syntax/hostlist.hpp"
#include "syntax/job_ids.hpp"
#include "syntax/plain_words.hpp"
#include "views/rows/job_row.hpp"

namespace spur::cli {
namespace {

constexpr std::size_t kMostFailedSteps = 5;
constexpr std::size_t kUseBarWidth = 22;

std::string exit_in_words(const pb::ExitStatus& exit) {
  if (exit.signal() == 0) return fmt::format("exit code {}", exit.code());
  return fmt::format("signal {} ({})", exit.signal(), ::strsignal(static_cast<int>(exit.signal())));
}

std::string failure_in_words(const pb::JobRecord& job) {
  if (ended_for(job, Reason::kJobLaunchFailure)) return "could not be launched";
  if (shell_status(job.exit()) == 0) return fmt::format("failed ({})", job.end_reason());
  return (job.exit().signal() != 0 ? "was killed by " : "failed with ") + exit_in_words(job.exit());
}

std::string cancellation_in_words(const pb::JobRecord& job, const View& view) {
  if (ended_for(job, Reason::kDependencyNeverSatisfied))
    return "was cancelled, because its dependency could never be met";
  if (job.has_cancelled_by()) return "was cancelled by " + view.user(job.cancelled_by());
  if (!job.end_reason().empty()) return fmt::format("was cancelled ({})", job.end_reason());
  return job.spec().kind() == pb::JobSpec::ATTENDED ? "was cancelled when its srun or salloc went away"
                                                    : "was cancelled";
}

Tone tone_of(pb::JobState state) {
  if (state == pb::JOB_RUNNING || state == pb::JOB_COMPLETED) return Tone::kGood;
  return has_ended(state) && state != pb::JOB_CANCELLED && state != pb::JOB_REQUEUED ? Tone::kBad : Tone::kWarning;
}

void tell_parking(const pb::JobRecord& job, const View& view, Page& page) {
  const pb::Parking& parking = job.parking();
  const std::string since = spoken_duration(view.now - from_epoch(parking.time()));
  if (!is_parked(job)) {
    return page.sentence(fmt::format("Its GPU memory has been on its way {} for {}.",
                                     parking.stage() == pb::Parking::PARKING ? "into host memory" : "back", since));
  }
  const std::uint64_t megabytes =
      std::accumulate(parking.memory_mb().begin(), parking.memory_mb().end(), std::uint64_t{0});
  page.sentence(fmt::format("{} from its GPUs has been in host memory for {}, and its time limit stands still.",
                            spoken_size(megabytes), since));
  if (!parking.wants_gpus()) return page.sentence(fmt::format("`spur unpark {}` lets it go on.", format_job_id(job)));
  page.sentence(parking.overdue() ? "It has waited for MaxParkTime, so it is the next to get its GPUs."
                                  : "It goes on from where it was as soon as its GPUs and CPUs are free.");
}

void tell_whereabouts(const pb::JobRecord& job, const View& view, Page& page) {
  const std::string ago = spoken_duration(view.now - from_epoch(job.end_time()));
  if (job.nodes().empty()) {
    if (has_ended(job.state())) page.sentence(fmt::format("It never started, and ended {} ago.", ago));
    return;
  }
  const std::string place = fmt::format("{} on {}, in partition {}", spoken_duration(time_used(job, view.now)),
                                        fold_hosts(job.nodes()), job.partition());
  if (has_ended(job.state())) {
    page.sentence(fmt::format("It ran for {}, and ended {} ago.", place, ago));
    if (is_completing(job))
      page.sentence(fmt::format("It has yet to leave {}.", spoken_count(job.unreleased_size(), "node")));
    return;
  }
  const bool has_end = job.state() == pb::JOB_RUNNING && job.end_time() != 0;
  page.sentence(fmt::format(
      "It has run for {}{}.", place,
      has_end ? fmt::format(", and has {} left", spoken_duration(from_epoch(job.end_time()) - view.now)) : ""));
  if (job.has_parking()) return tell_parking(job, view, page);
  page.sentence(fmt::format("It holds {}.", amounts_in_words(allocated_counts(job))));
  if (job.awaits_nodes()) page.sentence("It begins once its nodes have booted, and its time limit counts from then.");
  if (job.in_prolog()) page.sentence("It begins once the controller's prolog has ended.");
  if (job.state() == pb::JOB_RUNNING && job.has_preemption()) {
    page.sentence(fmt::format("It is being preempted for job {}, and has {} of grace left.", job.preemption().by_job(),
                              spoken_duration(from_epoch(job.preemption().deadline()) - view.now)),
                  Tone::kWarning);
  }
}

void tell_failures(const JobRun& run, Page& page) {
  const pb::JobRecord& job = run.job();
  if (!job.failure().empty()) page.sentence(job.failure(), Tone::kWarning);
  if (job.failure().empty() && !job.notice().empty()) page.sentence(job.notice() + '.', Tone::kWarning);
  for (std::size_t i = 0; i < std::min(run.failed_steps.size(), kMostFailedSteps); ++i) {
    const pb::StepRecord& step = run.failed_steps[i];
    const pb::FirstFailure& first = step.first_failure();
    page.sentence(fmt::format("In step {}.{} ({}), rank {} failed first, on {}, with {}.", format_job_id(job),
                              format_step_id(StepId{step.id()}), step.name(), first.rank(), first.node(),
                              exit_in_words(first.exit())),
                  Tone::kStrong);
  }
  if (run.failed_steps.size() > kMostFailedSteps)
    page.sentence(fmt::format("Tasks failed in {} after those.",
                              spoken_count(run.failed_steps.size() - kMostFailedSteps, "step")));
}

void tell_use(const JobRun& run, Page& page) {
  Grid grid{.columns = {{""},
                        {.header = "USED", .right = true},
                        {.header = "ASKED", .right = true},
                        {.right = true},
                        {.spare = 1}},
            .indent = 2};
  const auto add = [&](std::string_view name, const JobRun::Use& use, std::string (*in_words)(double)) {
    if (!use.used && !use.asked) return;
    std::vector<Styled>& row = grid.rows.emplace_back();
    row = {{std::string(name)}, {use.used ? in_words(*use.used) : "-"}, {use.asked ? in_words(*use.asked) : "-"}};
    if (!use.used || !use.asked) return;
    const auto percent = static_cast<std::uint64_t>(std::llrint(100 * *use.used / *use.asked));
    row.push_back({fmt::format("{}%", percent)});
    row.push_back({progress_bar(percent, 100, kUseBarWidth), Tone::kFaint});
  };
  const auto as_count = [](double count) { return fmt::format("{:.{}f}", count, count == std::floor(count) ? 0 : 2); };
  const auto as_size = [](double megabytes) { return spoken_size(static_cast<std::uint64_t>(megabytes)); };
  add("Time", run.seconds, [](double seconds) { return spoken_duration(Seconds{std::llrint(seconds)}); });
  add("CPUs", run.cpus, as_count);
  add("Memory", run.memory_mb, as_size);
  add("GPUs", run.gpus, as_count);
  add("GPU memory", run.gpu_memory_mb, as_size);
  if (run.gpu_joules)
    add("GPU energy", {.used = *run.gpu_joules}, [](double joules) { return fmt::format("{:.1f} Wh", joules / 3600); });
  page.gap();
  page.table(grid);
}

// As a terminal would have left it: a progress bar redraws its line, and a tab is a gap.
std::string as_last_seen(std::string_view line) {
  while (line.ends_with('\r')) line.remove_suffix(1);
  return join(split(line.substr(line.rfind('\r') + 1), '\t'), "    ");
}

void tell_error_output(const JobRun& run, const View& view, Page& page) {
  const Result<std::string>& output = *run.error_output;
  // A launch that fails may leave no file, and its failure has been told.
  if (output ? trim(*output).empty() : ended_for(run.job(), Reason::kJobLaunchFailure)) return;
  page.gap();
  if (!output)
    return page.sentence(fmt::format("Its error output cannot be shown: {}", describe(output.error())), Tone::kFaint);
  page.sentence(fmt::format("The end of {}:", JobRow(run.info, view).error_path(true)), Tone::kStrong);
  std::vector<std::string_view> lines = split(*output, '\n');
  if (lines.back().empty()) lines.pop_back();
  for (const std::string_view line : lines) page.verbatim(as_last_seen(line), Tone::kPlain, 2);
}

}  // namespace

std::string outcome_in_words(const pb::JobRecord& job, const View& view) {
  const std::string preemptor = job.has_preemption() ? fmt::format(" for job {}", job.preemption().by_job()) : "";
  switch (job.state()) {
    case pb::JOB_RUNNING:
      return "is running";
    case pb::JOB_SUSPENDED:
      if (job.parking().has_by_uid()) return "is suspended, because it was parked by hand";
      return (job.has_parking() ? "is suspended, because it was parked" : "is suspended") + preemptor;
    case pb::JOB_COMPLETED:
      return "completed, with exit code 0";
    case pb::JOB_CANCELLED:
      return cancellation_in_words(job, view);
    case pb::JOB_FAILED:
      return failure_in_words(job);
    case pb::JOB_TIMEOUT:
      if (!ended_for(job, Reason::kTimeLimit)) return fmt::format("was stopped at a limit ({})", job.end_reason());
      if (job.time_limit_minutes() == 0 || time_used(job, view.now) + Seconds{2} < Minutes{job.time_limit_minutes()})
        return "ran out of time, at its deadline or the end of its reservation";
      return "reached its time limit of " + spoken_duration(Minutes{job.time_limit_minutes()});
    case pb::JOB_NODE_FAIL:
      return job.failed_node().empty() ? "was ended by a node's failure"
                                       : "was ended by a failure of node " + job.failed_node();
    case pb::JOB_DEADLINE:
      return "could no longer finish by its deadline";
    case pb::JOB_OUT_OF_MEMORY:
      return "ran out of memory";
    case pb::JOB_REQUEUED:
      return "is going back to the queue";
    case pb::JOB_PREEMPTED:
      return "was preempted" + preemptor;
    default:
      return "is waiting";
  }
}

std::string amounts_in_words(const TresCounts& counts) {
  std::vector<std::string> words;
  for (auto entry = counts.begin(); entry != counts.end(); ++entry) {
    // What has a type is counted twice.
    const bool has_types = std::next(entry) != counts.end() && std::next(entry)->first.starts_with(entry->first + ':');
    if (entry->first.find('/') != std::string::npos && !has_types && !entry->first.starts_with(kFractionPrefix))
      words.push_back(spoken_amount(entry->first, entry->second));
  }
  words.push_back(spoken_amount(kCpuTres, amount_of(counts, kCpuTres)));
  if (const std::uint64_t memory = amount_of(counts, kMemoryTres); memory != 0) words.push_back(spoken_size(memory));
  return join(words, ", ");
}

std::string job_title(const pb::JobRecord& job) {
  return fmt::format("Job {}{}", plain_id(job), job.spec().name().empty() ? "" : " (" + job.spec().name() + ')');
}

void tell_attempts(const pb::JobRecord& job, Page& page) {
  if (job.restarts() == 0 && job.earlier_failure().empty()) return;
  const std::string times = job.restarts() > 1 ? fmt::format(" {} times", job.restarts()) : "";
  std::string cause = job.earlier_failure();
  if (job.was_preempted()) cause = "its last run was preempted." + (cause.empty() ? "" : ' ' + cause);
  page.sentence(fmt::format("It was requeued{}{}", times, cause.empty() ? "." : ": " + cause));
}

void tell_run(const JobRun& run, const View& view, Page& page) {
  const pb::JobRecord& job = run.job();
  page.gap();
  page.sentence(fmt::format("{} {}.", job_title(job), outcome_in_words(job, view)), tone_of(job.state()));
  tell_whereabouts(job, view, page);
  tell_attempts(job, page);
  tell_failures(run, page);
  if (!job.nodes().empty()) tell_use(run, page);
  if (run.error_output) tell_error_output(run, view, page);
}

void tell_tasks(const Story& story, Page& page) {
  std::vector<std::string> counts;
  std::uint64_t all = 0;
  for (const auto& [state, count] : story.tasks) {
    counts.push_back(fmt::format("{} {}", count, state_name(state)));
    all += count;
  }
  page.sentence(fmt::format("Array {} has {}: {}.", story.id, spoken_count(all, "task"), join(counts, ", ")),
                Tone::kStrong);
  if (story.failed_tasks.size() < 2) return;
  Grid grid{.columns = {{"FIRST TO FAIL"},
                        {.header = "NODES", .shortest = 8},
                        {.header = "RAN", .right = true, .spare = 1},
                        {.shortest = 16}},
            .indent = 2};
  for (const pb::JobRecord& task : story.failed_tasks) {
    grid.rows.push_back({{format_job_id(task)},
                         {fold_hosts(task.nodes())},
                         {spoken_duration(time_used(task, story.view.now))},
                         {outcome_in_words(task, story.view)}});
  }
  page.gap();
  page.table(grid);
}

}  // namespace spur::cli
