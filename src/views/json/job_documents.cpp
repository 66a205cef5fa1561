#include <cstring>
#include <span>

#include "base/text.hpp"
#include "model/job_state.hpp"
#include "syntax/container_options.hpp"
#include "syntax/dependencies.hpp"
#include "syntax/gres.hpp"
#include "syntax/hostlist.hpp"
#include "syntax/signals.hpp"
#include "views/json/documents.hpp"
#include "views/rows/gres_lists.hpp"
#include "views/rows/job_usage.hpp"
#include "views/rows/tres.hpp"

namespace spur {
namespace {

constexpr std::uint64_t kMicrosecondsInSecond = 1'000'000;

JsonObject exit_json(const pb::ExitStatus& exit) {
  JsonObject json;
  const bool signalled = exit.signal() != 0;
  json.words("status", {signalled ? "SIGNALED" : exit.code() != 0 ? "ERROR" : "SUCCESS"});
  json.boxed("return_code", exit.code(), !signalled);
  json.boxed("signal/id", exit.signal(), signalled);
  json.text("signal/name", signal_name(static_cast<int>(exit.signal())));
  return json;
}

JsonObject extreme_json(const Measure& measure, const pb::Spread::Extreme& extreme) {
  JsonObject json = tres_item_json(measure.tres, extreme.value() * measure.scale);
  json.number("task", extreme.rank());
  json.text("node", extreme.node());
  return json;
}

void add_measures(JsonObject& json, const std::string& path, const pb::StepRecord& step,
                  std::span<const Measure> measures) {
  std::vector<JsonObject> most;
  std::vector<JsonObject> least;
  std::vector<JsonObject> means;
  std::vector<JsonObject> totals;
  for (const Measure& measure : measures.first(is_measured(step) ? measures.size() : 0)) {
    if (!measure.is_in(step.usage())) continue;
    const pb::Spread& spread = measure.in(step.usage());
    most.push_back(extreme_json(measure, spread.max()));
    least.push_back(extreme_json(measure, spread.min()));
    means.push_back(tres_item_json(measure.tres, mean_of(step.usage(), measure)));
    totals.push_back(tres_item_json(measure.tres, spread.total() * measure.scale));
  }
  json.objects(path + "/max", most);
  json.objects(path + "/min", least);
  json.objects(path + "/average", means);
  json.objects(path + "/total", totals);
}

void add_cpu_times(JsonObject& json, const pb::Usage& usage) {
  const auto add = [&](const std::string& path, std::uint64_t microseconds) {
    json.number(path + "/seconds", microseconds / kMicrosecondsInSecond);
    json.number(path + "/microseconds", microseconds % kMicrosecondsInSecond);
  };
  add("time/user", usage.user_microseconds());
  add("time/system", usage.system_microseconds());
  add("time/total", cpu_microseconds(usage));
}

void add_identity(JsonObject& json, const JobRow& row) {
  json.number("job_id", row.job.id());
  json.text("name", row.spec.name());
  json.text("account", row.spec.account());
  json.text("cluster", row.view.cluster);
  json.text("partition", row.partition());
  json.text("qos", row.spec.qos());
  json.text("licenses", row.spec.licenses());
  json.text("submit_line", row.spec.submit_line());
  json.text("extra", row.spec.extra());
  json.text("failed_node", row.job.failed_node());
  json.flag("hold", row.job.hold() != pb::NOT_HELD);
  json.boxed("priority", row.job.priority());
  json.number("restart_cnt", row.job.restarts());
  json.object("exit_code", exit_json(row.job.exit()));
  json.object("derived_exit_code", exit_json(row.job.derived_exit()));
  json.text("stdin_expanded", row.input_path(true));
  json.text("stdout_expanded", row.output_path(true));
  json.text("stderr_expanded", row.error_path(true));
}

void add_queue_place(JsonObject& json, const JobRow& row) {
  const pb::ArrayPlace& array = row.job.array();
  json.boxed("array_job_id", array.job());
  json.boxed("array_task_id", array.task(), array.has_task());
  json.boxed("array_max_tasks", array.throttle());
  json.text("array_task_string", array.has_task() ? "" : row.array_tasks());
  json.boxed("het_job_id", row.job.het().leader());
  json.boxed("het_job_offset", row.job.het().offset());
  json.text("het_job_id_set", row.het_ids());
}

void add_queue_times(JsonObject& json, const JobRow& row) {
  json.boxed("submit_time", row.job.submit_time());
  json.boxed("eligible_time", row.job.eligible_time());
  json.boxed("accrue_time", row.job.accrue_time() != 0 ? row.job.accrue_time() : row.job.eligible_time());
  json.boxed("preempt_time", row.job.preemption().time());
  json.boxed("preemptable_time", row.info.preemptible_time());
  json.boxed("pre_sus_time", row.job.state() == pb::JOB_SUSPENDED ? row.time_used().count() : 0);
  json.boxed("start_time", row.start_time());
  json.boxed("end_time", row.end_time());
  json.boxed("suspend_time", row.job.suspend_time());
  json.boxed("deadline", row.spec.deadline());
  // The scheduler looks at a waiting job after every change that could let it start.
  json.boxed("last_sched_evaluation", row.has_started() ? row.job.start_time() : to_epoch(row.view.now));
  json.limit("time_limit", row.job.time_limit_minutes());
  json.boxed("time_minimum", row.spec.min_time_minutes());
}

void add_queue_request(JsonObject& json, const JobRow& row) {
  const pb::Resources& asked = row.asked;
  json.boxed("cpus", row.cpu_count());
  json.boxed("node_count", row.node_count());
  json.boxed("max_nodes", asked.max_nodes());
  json.boxed("tasks", row.task_count());
  json.boxed("tasks_per_node", asked.tasks_per_node());
  json.boxed("cpus_per_task", row.cpus_per_task());
  json.boxed("sockets_per_node", asked.sockets_per_node(), asked.has_sockets_per_node());
  json.boxed("cores_per_socket", asked.cores_per_socket(), asked.has_cores_per_socket());
  json.boxed("threads_per_core", asked.threads_per_core(), asked.has_threads_per_core());
  json.boxed("memory_per_node", row.memory().memory_per_node_mb(), row.memory().has_memory_per_node_mb());
  json.boxed("memory_per_cpu", row.memory().memory_per_cpu_mb(), row.memory().has_memory_per_cpu_mb());
  json.text("network", row.spec.network());
  json.text("container", container_label(row.spec.container()));
  json.text("container_id", row.spec.container().id());
  json.boxed("minimum_cpus_per_node", row.min_cpus_per_node());
  json.boxed("minimum_tmp_disk_per_node", asked.tmp_disk_mb());
  json.flag("contiguous", asked.contiguous());
  json.text("features", asked.constraint());
  json.text("prefer", asked.prefer());
  json.text("required_nodes", asked.node_list());
  json.text("excluded_nodes", asked.excluded_nodes());
  json.text("cpus_per_tres", cpus_per_tres(asked));
  json.text("memory_per_tres", memory_per_tres(row.memory()));
  json.text("tres_per_job", tres_per_job(asked));
  json.text("tres_per_node", tres_per_node(asked));
  json.text("tres_per_task", tres_per_task(asked));
  json.text("tres_per_socket", asked.has_gpus_per_socket() ? "gres/gpu:" + format_gpus(asked.gpus_per_socket()) : "");
  constexpr std::array kSharingWords{"", "none", "user", "oversubscribe", "topo"};
  json.words("shared",
             split_list(pb::Resources::Sharing_IsValid(asked.sharing()) ? kSharingWords.at(asked.sharing()) : ""));
  json.text("tres_req_str", format_tres(requested_tres(row)));
}

JsonObject share_json(const pb::NodeShare& share, std::size_t index) {
  JsonObject json;
  json.number("index", index);
  json.text("name", share.node());
  json.number("cpus/count", share.cpus_size());
  json.number("memory/allocated", share.memory_mb());
  return json;
}

void add_queue_allocation(JsonObject& json, const JobRow& row) {
  json.text("nodes", row.node_list());
  json.text("batch_host", row.batch_host());
  json.text("scheduled_nodes", row.info.expected_nodes());
  json.text("tres_alloc_str", format_tres(allocated_tres(row)));
  std::vector<std::string> gres;
  std::vector<JsonObject> shares;
  for (const pb::NodeShare& share : row.job.nodes()) {
    if (std::string held = held_gres(share); !held.empty()) gres.push_back(std::move(held));
    shares.push_back(share_json(share, shares.size()));
  }
  json.words("gres_detail", gres);
  json.object("job_resources", {});
  if (!row.has_started()) return;
  json.number("job_resources/cpus", row.cpu_count());
  json.number("job_resources/nodes/count", shares.size());
  json.text("job_resources/nodes/list", fold_hosts(row.job.nodes()));
  json.objects("job_resources/nodes/allocation", shares);
}

JsonObject history_step_json(const StepRow& row) {
  const pb::StepRecord& step = row.step;
  JsonObject json;
  json.text("step/id", row.raw_step_id());
  json.text("step/name", step.name());
  json.words("state", {std::string(state_name(step.state()))});
  json.object("exit_code", exit_json(step.exit()));
  json.text("kill_request_user", step.has_cancelled_by() ? row.view.user(step.cancelled_by()) : "");
  json.text("submit_line", step.submit_line());
  std::vector<std::string> nodes;
  for (const pb::NodeShare& share : step.nodes()) nodes.push_back(share.node());
  json.number("nodes/count", nodes.size());
  json.text("nodes/range", fold_hosts(nodes));
  json.words("nodes/list", nodes);
  json.number("tasks/count", tasks_in(step.nodes()));
  json.text("task/distribution", row.distribution());
  json.boxed("time/start", step.start_time());
  json.boxed("time/end", step.end_time());
  json.number("time/elapsed", row.step_time_used().count());
  json.limit("time/limit", step.time_limit_minutes());
  add_cpu_times(json, step.usage());
  json.objects("tres/allocated", tres_json(step_tres(row)));
  // These are Slurm's names for TRESUsageIn and TRESUsageOut.
  add_measures(json, "tres/requested", step, kTakenIn);
  add_measures(json, "tres/consumed", step, kGivenOut);
  return json;
}

std::vector<std::string> history_flags_json(const pb::JobRecord& job) {
  if (job.start_time() == 0) return {};
  const char* scheduler = "STARTED_ON_SCHEDULE";
  if (job.started_by() == pb::JobRecord::ON_SUBMISSION) scheduler = "STARTED_ON_SUBMIT";
  if (job.started_by() == pb::JobRecord::BY_BACKFILL) scheduler = "STARTED_ON_BACKFILL";
  return {scheduler, "START_RECEIVED"};
}

void add_history_times(JsonObject& json, const JobRow& row) {
  json.number("time/submission", row.job.submit_time());
  json.number("time/eligible", row.job.eligible_time());
  json.number("time/start", row.job.start_time());
  json.number("time/end", has_ended(row.job.state()) ? row.job.end_time() : 0);
  json.number("time/elapsed", row.time_used().count());
  json.number("time/suspended", time_suspended(row).count());
  json.boxed("time/planned", time_planned(row).count());
  json.limit("time/limit", row.job.time_limit_minutes());
  add_cpu_times(json, total_usage(row.info));
}

}  // namespace

JsonObject tres_item_json(std::string_view tres, std::uint64_t count) {
  const std::size_t slash = tres.find('/');
  JsonObject json;
  json.text("type", tres.substr(0, slash));
  json.text("name", slash == std::string_view::npos ? "" : tres.substr(slash + 1));
  if (tres_id(tres) != 0) json.number("id", tres_id(tres));
  json.number("count", count);
  return json;
}

std::vector<JsonObject> tres_json(const TresCounts& counts) {
  std::map<std::string_view, std::uint64_t, decltype(&tres_comes_before)> in_order(counts.begin(), counts.end(),
                                                                                   tres_comes_before);
  std::vector<JsonObject> list;
  list.reserve(in_order.size());
  for (const auto& [tres, count] : in_order) list.push_back(tres_item_json(tres, count));
  return list;
}

JsonObject queue_json(const JobRow& row) {
  JsonObject json;
  add_identity(json, row);
  add_queue_place(json, row);
  add_queue_times(json, row);
  add_queue_request(json, row);
  add_queue_allocation(json, row);
  std::vector<std::string> state{std::string(state_name(row.job.state()))};
  if (!row.state_flag().empty()) state.emplace_back(row.state_flag());
  json.words("job_state", state);
  json.text("state_reason", row.reason());
  json.text("state_description", row.job.failure());
  json.number("user_id", row.job.uid());
  json.text("user_name", row.user());
  json.number("group_id", row.job.gid());
  json.text("group_name", row.view.group(row.job.gid()));
  json.flag("batch_flag", row.is_batch());
  json.flag("requeue", row.spec.requeue());
  json.number("nice", row.spec.nice());
  json.text("allocating_node", row.spec.submit_host());
  json.number("association_id", row.job.association());
  json.boxed("billable_tres", row.job.billing(), row.has_started());
  json.text("admin_comment", row.spec.admin_comment());
  json.text("cron", row.spec.cron_schedule());
  json.text("command", row.spec.command());
  json.text("comment", row.spec.comment());
  json.text("system_comment", system_comment(row.job));
  json.text("current_working_directory", row.spec.work_dir());
  json.text("dependency", format_dependencies(row.job.dependencies()));
  json.text("resv_name", row.spec.reservation());
  json.text("wckey", row.spec.wckey());
  json.text("mail_user", row.mail_user());
  json.words("mail_type", split_list(row.spec.mail_events() != 0 ? format_mail_events(row.spec.mail_events()) : ""));
  json.text("standard_input", row.input_path(row.view.expand_patterns));
  json.text("standard_output", row.output_path(row.view.expand_patterns));
  json.text("standard_error", row.error_path(row.view.expand_patterns));
  return json;
}

JsonObject queue_json(const StepRow& row) {
  const pb::StepRecord& step = row.step;
  JsonObject json;
  json.text("id", row.raw_step_id());
  json.text("name", step.name());
  json.text("cluster", row.view.cluster);
  json.text("partition", row.partition());
  json.number("user/id", row.job.uid());
  json.text("user/name", row.user());
  json.words("state", {std::string(state_name(step.state()))});
  json.text("nodes", fold_hosts(step.nodes()));
  json.number("number_cpus", cpus_in(step.nodes()));
  json.number("number_tasks", tasks_in(step.nodes()));
  json.boxed("start_time", step.start_time());
  json.number("time_running", row.step_time_used().count());
  json.limit("time_limit", step.time_limit_minutes());
  json.text("submit_line", step.submit_line());
  json.text("tres/allocation", format_tres(step_tres(row)));
  return json;
}

JsonObject history_json(const JobRow& row) {
  const pb::JobRecord& job = row.job;
  JsonObject json;
  add_identity(json, row);
  add_history_times(json, row);
  json.text("user", user_in_history(row));
  json.text("group", row.view.group(job.gid()));
  json.text("association/account", row.spec.account());
  json.text("association/cluster", row.view.cluster);
  json.text("association/user", user_in_history(row));
  json.number("association/id", job.association());
  json.words("flags", history_flags_json(job));
  json.words("state/current", {std::string(state_name(job.state()))});
  json.text("state/reason", blocking_reason(row));
  json.text("kill_request_user", job.has_cancelled_by() ? row.view.user(job.cancelled_by()) : "");
  json.number("array/job_id", job.array().job());
  json.boxed("array/task_id", job.array().task(), job.array().has_task());
  json.text("array/task", job.array().has_task() ? "" : row.array_tasks());
  json.number("array/limits/max/running/tasks", job.array().throttle());
  json.number("het/job_id", job.het().leader());
  json.boxed("het/job_offset", job.het().offset(), job.has_het());
  json.text("nodes", row.has_started() ? fold_hosts(job.nodes()) : "None assigned");
  json.number("allocation_nodes", job.nodes_size());
  json.text("comment/job", row.spec.comment());
  json.text("comment/administrator", row.spec.admin_comment());
  json.text("comment/system", system_comment(row.job));
  json.text("qosreq", row.spec.qos());
  json.text("used_gres", total_gres(job.nodes()));
  json.text("script", "");
  json.number("reservation/id", row.info.reservation_id());
  json.text("reservation/requested", row.spec.reservation());
  json.text("constraints", row.asked.constraint());
  json.text("reservation/name", row.spec.reservation());
  json.text("wckey/wckey", row.spec.wckey());
  json.text("working_directory", row.spec.work_dir());
  json.text("stdin", row.spec.input());
  json.text("stdout", row.spec.output());
  json.text("stderr", row.spec.error());
  json.number("required/CPUs", job.requested().cpus());
  json.boxed("required/memory_per_cpu", row.memory().memory_per_cpu_mb(), row.memory().has_memory_per_cpu_mb());
  json.boxed("required/memory_per_node", row.memory().memory_per_node_mb(), row.memory().has_memory_per_node_mb());
  json.objects("tres/requested", tres_json(requested_tres(row)));
  json.objects("tres/allocated", tres_json(allocated_tres(row)));
  std::vector<JsonObject> steps;
  for (const pb::StepRecord& step : row.info.steps()) steps.push_back(history_step_json({row, step}));
  json.objects("steps", steps);
  return json;
}

}  // namespace spur
