#include "cli/why/why_json.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "cli/why/run_page.hpp"
#include "model/job_state.hpp"
#include "syntax/hostlist.hpp"
#include "syntax/job_ids.hpp"
#include "syntax/tres.hpp"
#include "views/json/json_object.hpp"

namespace spur::cli {
namespace {

template <class List, class Make>
std::vector<JsonObject> each_as_json(const List& list, Make make) {
  std::vector<JsonObject> objects;
  objects.reserve(list.size());
  for (const auto& item : list) objects.push_back(make(item));
  return objects;
}

JsonObject blocker_json(const pb::Blocker& blocker) {
  JsonObject json;
  json.text("kind", to_lower(pb::Blocker::Kind_Name(blocker.kind())));
  json.text("text", blocker.text());
  json.words("partitions", split_list(blocker.partition()));
  json.words("jobs", {blocker.jobs().begin(), blocker.jobs().end()});
  json.number("until", blocker.until());
  if (!blocker.resource().empty()) json.text("resource", blocker.resource());
  if (blocker.has_wanted()) json.number("wanted", blocker.wanted());
  if (blocker.has_available()) json.number("available", blocker.available());
  return json;
}

JsonObject competitor_json(const pb::CompetingJob& competitor) {
  JsonObject json;
  json.text("id", competitor.id());
  json.text("user", competitor.user());
  json.text("name", competitor.name());
  json.text("state", state_name(competitor.state()));
  json.text("tres", format_tres(amounts_of(competitor)));
  json.text("node_list", competitor.nodes());
  json.number("priority", competitor.priority());
  json.number(competitor.state() == pb::JOB_PENDING ? "expected_start" : "end_time", competitor.time());
  return json;
}

JsonObject alternative_json(const pb::Alternative& alternative) {
  std::vector<std::string> kinds;
  for (const int kind : alternative.kinds()) kinds.push_back(to_lower(pb::Alternative::Kind_Name(kind)));
  JsonObject json;
  json.words("changes", kinds);
  json.text("text", alternative.text());
  json.text("command", alternative.command());
  json.words("options", {alternative.options().begin(), alternative.options().end()});
  json.text("partition", alternative.partition());
  json.text("node_list", alternative.nodes());
  return json;
}

JsonObject record_json(const pb::JobRecord& job, const View& view) {
  JsonObject json;
  json.text("id", plain_id(job));
  json.text("name", job.spec().name());
  json.text("user", job.user());
  json.text("state", state_name(job.state()));
  json.text("reason", job.end_reason());
  json.text("summary", outcome_in_words(job, view));
  json.text("partition", job.partition().empty() ? job.spec().partitions() : job.partition());
  json.text("node_list", fold_hosts(job.nodes()));
  json.number("submit_time", job.submit_time());
  json.number("start_time", job.start_time());
  json.number("end_time", job.end_time());
  json.number("restarts", job.restarts());
  json.text("failure", job.failure());
  json.text("earlier_failure", job.earlier_failure());
  if (!has_ended(job.state())) return json;
  json.number("exit_code", job.exit().code());
  json.number("signal", job.exit().signal());
  return json;
}

JsonObject wait_json(const pb::Wait& wait, const View& view) {
  JsonObject json = record_json(wait.job(), view);
  json.text("reason", wait.reason());
  json.objects("blockers", each_as_json(wait.blockers(), blocker_json));
  json.objects("holders", each_as_json(wait.holders(), competitor_json));
  json.number("holder_count", wait.holder_count());
  json.objects("ahead", each_as_json(wait.ahead(), competitor_json));
  json.number("ahead_count", wait.ahead_count());
  json.number("expected_start", wait.expected_start());
  json.text("expected_nodes", wait.expected_nodes());
  json.number("earliest_start", wait.earliest_start());
  json.objects("alternatives", each_as_json(wait.alternatives(), alternative_json));
  return json;
}

JsonObject failed_step_json(const pb::StepRecord& step) {
  JsonObject json;
  json.text("step", format_step_id(StepId{step.id()}));
  json.text("name", step.name());
  json.number("rank", step.first_failure().rank());
  json.text("node", step.first_failure().node());
  json.number("exit_code", step.first_failure().exit().code());
  json.number("signal", step.first_failure().exit().signal());
  return json;
}

JsonObject run_json(const JobRun& run, const View& view) {
  JsonObject json = record_json(run.job(), view);
  const auto put_use = [&](const std::string& name, const JobRun::Use& use, double scale) {
    if (use.used) json.number("used/" + name, std::llrint(*use.used * scale));
    if (use.asked) json.number("asked/" + name, std::llrint(*use.asked * scale));
  };
  put_use("seconds", run.seconds, 1);
  put_use("cpu_percent", run.cpus, 100);
  put_use("memory_mb", run.memory_mb, 1);
  put_use("gpu_percent", run.gpus, 100);
  put_use("gpu_memory_mb", run.gpu_memory_mb, 1);
  if (run.gpu_joules) json.number("used/gpu_joules", *run.gpu_joules);
  if (!run.job().notice().empty()) json.text("notice", run.job().notice());
  if (run.job().state() == pb::JOB_SUSPENDED && run.job().has_parking())
    json.text("parking", pb::Parking::Stage_Name(run.job().parking().stage()));
  json.objects("failed_steps", each_as_json(run.failed_steps, failed_step_json));
  if (run.error_output && *run.error_output) json.text("error_output", **run.error_output);
  return json;
}

}  // namespace

JsonObject story_json(const Story& story) {
  const auto& waits = story.explanation.waits();
  std::vector<JsonObject> jobs = each_as_json(waits, [&](const pb::Wait& wait) { return wait_json(wait, story.view); });
  for (const JobRun& run : story.runs) jobs.push_back(run_json(run, story.view));
  JsonObject json;
  json.objects("jobs", jobs);
  json.flag("cut_short",
            story.explanation.cut_short() ||
                std::any_of(waits.begin(), waits.end(), [](const pb::Wait& it) { return it.counts_cut_short(); }));
  if (story.tasks.empty()) return json;
  for (const auto& [state, count] : story.tasks) json.number(fmt::format("tasks/{}", state_name(state)), count);
  json.objects("failed_tasks", each_as_json(story.failed_tasks,
                                            [&](const pb::JobRecord& task) { return record_json(task, story.view); }));
  return json;
}

}  // namespace spur::cli
