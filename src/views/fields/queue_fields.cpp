#include <algorithm>

#include "model/job_state.hpp"
#include "syntax/container_options.hpp"
#include "syntax/dependencies.hpp"
#include "syntax/job_ids.hpp"
#include "views/fields/queue_fields.hpp"
#include "views/rows/job_choice.hpp"
#include "views/rows/job_usage.hpp"
#include "views/rows/tres.hpp"

namespace spur {
namespace {

using Job = const JobRow&;

Cell count_or(std::uint32_t count, std::string_view absent) { return count != 0 ? Cell(count) : Cell(absent); }

Cell reason_or_nodes(Job row) {
  const pb::JobState state = row.job.state();
  const bool has_reason = state == pb::JOB_PENDING || state == pb::JOB_FAILED || state == pb::JOB_TIMEOUT ||
                          state == pb::JOB_OUT_OF_MEMORY || state == pb::JOB_DEADLINE;
  if (has_reason && !is_completing(row.job)) return '(' + std::string(row.reason()) + ')';
  return row.node_list();
}

Cell executing_host(Job row) {
  if (!row.has_started()) return "n/a";
  return row.is_batch() ? row.batch_host() : row.spec.submit_host();
}

Cell time_left(Job row) {
  const std::optional<Seconds> limit = row.time_limit();
  return limit_cell(limit ? std::max(*limit - row.time_used(), Seconds{0}) : limit);
}

Cell end_time_cell(Job row) {
  const bool endless = row.job.state() == pb::JOB_RUNNING && !row.time_limit();
  return date_or(row.end_time(), endless ? "NONE" : "N/A");
}

Cell pending_time(Job row) {
  return (row.job.state() == pb::JOB_PENDING ? to_epoch(row.view.now) : row.start_time()) - row.job.submit_time();
}

Cell sockets_cores_threads(Job row) {
  const auto part = [&](std::uint32_t count) { return count_or(count, "*").text(row.view); };
  return fmt::format("{}:{}:{}", part(row.asked.sockets_per_node()), part(row.asked.cores_per_socket()),
                     part(row.asked.threads_per_core()));
}

Cell not_federated(Job /*row*/) { return "NA"; }
Cell no_wait(Job /*row*/) { return Seconds{0}; }

constexpr Field<JobRow> kJobFields[] = {
    {"Account",
     {'a', "ACCOUNT"},
     "the account that is charged",
     [](Job row) -> Cell { return text_or(row.spec.account()); }},
    {"AccrueTime",
     {0, "ACCRUE_TIME"},
     "when its wait began to count",
     [](Job row) { return date_or(row.accrue_time(), "N/A"); }},
    {"admin_comment",
     {0, "ADMIN_COMMENT"},
     "an operator's note on it",
     [](Job row) -> Cell { return text_or(row.spec.admin_comment()); }},
    {"AllocNodes",
     {0, "ALLOC_NODES"},
     "the host that it was submitted from",
     [](Job row) -> Cell { return row.spec.submit_host(); }},
    {"ArrayJobID", {'F', "ARRAY_JOB_ID"}, "the id of its array, or else its own", array_job_cell},
    {"ArrayTaskID", {'K', "ARRAY_TASK_ID"}, "its index in its array", array_task_cell},
    {"AssocID", {0, "ASSOC_ID"}, "the id of its association", [](Job row) -> Cell { return row.job.association(); }},
    {"BatchFlag", {0, "BATCH_FLAG"}, "1 for a batch job", [](Job row) -> Cell { return row.is_batch(); }},
    {"BatchHost", {'B', "EXEC_HOST"}, "where its script runs, or its srun or salloc", executing_host},
    {"Cluster", {0, "CLUSTER"}, "the cluster's name", [](Job row) -> Cell { return row.view.cluster; }},
    {"Command", {'o', "COMMAND"}, "its script or program", [](Job row) -> Cell { return text_or(row.spec.command()); }},
    {"Comment", {'k', "COMMENT"}, "its --comment", [](Job row) -> Cell { return text_or(row.spec.comment()); }},
    {"Contiguous",
     {'O', "CONTIGUOUS"},
     "1 if its nodes must be neighbours",
     [](Job row) -> Cell { return row.asked.contiguous(); }},
    {"Cores",
     {'I', "CORES_PER_SOCKET"},
     "its --cores-per-socket",
     [](Job row) { return count_or(row.asked.cores_per_socket(), "*"); }},
    {"cpus-per-task", {0, "CPUS_PER_TASK"}, "CPUs for each task", [](Job row) -> Cell { return row.cpus_per_task(); }},
    {"cpus-per-tres",
     {0, "CPUS_PER_TRES"},
     "its --cpus-per-gpu",
     [](Job row) -> Cell { return text_or(cpus_per_tres(row.asked), "N/A"); }},
    {"CronJob",
     {0, "CRON_JOB"},
     "whether it comes from scrontab",
     [](Job row) -> Cell { return row.spec.cron_schedule().empty() ? "No" : "Yes"; }},
    {"Deadline", {0, "DEADLINE"}, "its --deadline", [](Job row) { return date_or(row.spec.deadline(), "N/A"); }},
    {"Dependency",
     {'E', "DEPENDENCY"},
     "the dependencies that are not yet met",
     [](Job row) -> Cell { return text_or(format_dependencies(row.job.dependencies())); }},
    {"DerivedEC",
     {0, "DERIVED_EC"},
     "the worst exit of its steps",
     [](Job row) -> Cell { return format_exit(row.job.derived_exit()); }},
    {"EligibleTime",
     {0, "ELIGIBLE_TIME"},
     "from when it may start",
     [](Job row) { return date_or(row.job.eligible_time(), "N/A"); }},
    {"EndTime", {'e', "END_TIME"}, "when it ended, or its limit will", end_time_cell, Trait::kForecast},
    {"ExcNodes", {'x', "EXC_NODES"}, "its --exclude", [](Job row) -> Cell { return row.asked.excluded_nodes(); }},
    {"Exclusive", {0, "EXCLUSIVE"}, "whom it keeps off its nodes", [](Job row) -> Cell { return row.exclusive(); }},
    {"exit_code",
     {0, "EXIT_CODE"},
     "its exit code and signal",
     [](Job row) -> Cell { return format_exit(row.job.exit()); }},
    {"Feature", {'f', "FEATURES"}, "its --constraint", [](Job row) -> Cell { return text_or(row.asked.constraint()); }},
    {"Gres",
     {0, "TRES_PER_NODE"},
     "the same as tres-per-node",
     [](Job row) -> Cell { return text_or(tres_per_node(row.asked), "N/A"); }},
    {"GroupID", {'G', "GROUP"}, "its group's number", [](Job row) -> Cell { return row.job.gid(); }},
    {"GroupName", {'g', "GROUP"}, "its group's name", [](Job row) -> Cell { return row.view.group(row.job.gid()); }},
    {"HetJobID",
     {0, "HET_JOB_ID"},
     "the id of its heterogeneous job",
     [](Job row) { return count_or(row.job.het().leader(), "N/A"); }},
    {"HetJobIDSet",
     {0, "HET_JOB_ID_SET"},
     "the ids of all its components",
     [](Job row) -> Cell { return text_or(row.het_ids(), "N/A"); }},
    {"HetJobOffset",
     {0, "HET_JOB_OFFSET"},
     "which component it is, from 0",
     [](Job row) { return row.job.has_het() ? Cell(row.job.het().offset()) : Cell("N/A"); }},
    {"JobArrayID",
     {'i', "JOBID"},
     "its id as in 12, 12_3 or 12+1",
     [](Job row) -> Cell {
       return Cell::Ranked{row.id_rank(), format_job_id(row.job)};
     }},
    {"JobID", {'A', "JOBID"}, "its own number, even in an array", [](Job row) -> Cell { return row.job.id(); }},
    {"Licenses", {'W', "LICENSES"}, "its --licenses", [](Job row) -> Cell { return text_or(row.spec.licenses()); }},
    {"LicensesAlloc",
     {0, "LICENSES_ALLOC"},
     "those of them that it holds",
     [](Job row) -> Cell { return text_or(row.held_licenses()); }},
    {"MaxCPUs", {0, "MAX_CPUS"}, "the same as NumCPUs", [](Job row) -> Cell { return row.cpu_count(); }},
    {"MaxNodes",
     {0, "MAX_NODES"},
     "the most nodes that it may get",
     [](Job row) -> Cell {
       return std::max<std::uint64_t>(row.node_count(), row.has_started() ? 0 : row.asked.max_nodes());
     }},
    {"mem-per-tres",
     {0, "MEM_PER_TRES"},
     "its --mem-per-gpu",
     [](Job row) -> Cell { return text_or(memory_per_tres(row.memory()), "N/A"); }},
    {"MinCpus",
     {'c', "MIN_CPUS"},
     "the CPUs that it needs on each node",
     [](Job row) -> Cell { return row.min_cpus_per_node(); }},
    {"MinMemory",
     {'m', "MIN_MEMORY"},
     "its --mem or --mem-per-cpu",
     [](Job row) -> Cell { return Cell::Megabytes{row.min_memory_mb()}; }},
    {"MinTime",
     {0, "TIME_MIN"},
     "its --time-min",
     [](Job row) -> Cell { return Seconds{Minutes{row.spec.min_time_minutes()}}; },
     Trait::kWholeQuantity},
    {"MinTmpDisk",
     {'d', "MIN_TMP_DISK"},
     "its --tmp",
     [](Job row) -> Cell { return Cell::Megabytes{row.asked.tmp_disk_mb()}; }},
    {"Name", {'j', "NAME"}, "its name", [](Job row) -> Cell { return std::string_view(row.spec.name()); }},
    {"Nice", {'y', "NICE"}, "its --nice", [](Job row) -> Cell { return row.spec.nice(); }},
    {"NodeList", {'N', "NODELIST"}, "the nodes that it holds", [](Job row) -> Cell { return row.node_list(); }},
    {"NTPerCore",
     {0, "NTASKS_PER_CORE"},
     "its --ntasks-per-core",
     [](Job row) { return count_or(row.asked.tasks_per_core(), "N/A"); }},
    {"NTPerNode",
     {0, "NTASKS_PER_NODE"},
     "its --ntasks-per-node",
     [](Job row) -> Cell { return row.asked.tasks_per_node(); }},
    {"NTPerSocket",
     {0, "NTASKS_PER_SOCKET"},
     "its --ntasks-per-socket",
     [](Job row) { return count_or(row.asked.tasks_per_socket(), "N/A"); }},
    {"NumCPUs", {'C', "CPUS"}, "the CPUs that it holds or asks for", [](Job row) -> Cell { return row.cpu_count(); }},
    {"NumNodes",
     {'D', "NODES"},
     "how many nodes it holds or asks for",
     [](Job row) -> Cell { return row.node_count(); }},
    {"NumTasks", {0, "TASKS"}, "how many tasks it is for", [](Job row) -> Cell { return row.task_count(); }},
    {"OverSubscribe",
     {'h', "OVER_SUBSCRIBE"},
     "whether it asked to share its CPUs",
     [](Job row) -> Cell { return row.oversubscribe(); }},
    {"Partition",
     {'P', "PARTITION"},
     "where it runs, or may",
     [](Job row) -> Cell { return std::string_view(row.partition()); }},
    {"PendingTime", {0, "PENDING_TIME"}, "the seconds that it has waited", pending_time},
    {"PreemptTime",
     {0, "PREEMPT_TIME"},
     "when it was told to give way",
     [](Job row) { return date_or(row.job.preemption().time(), "N/A"); }},
    {"Prefer", {0, "PREFER"}, "its --prefer", [](Job row) -> Cell { return text_or(row.asked.prefer()); }},
    {"Priority",
     {'p', "PRIORITY"},
     "its priority, from 0 to 1",
     [](Job row) -> Cell { return Cell::Fraction{row.job.priority()}; }},
    {"PriorityLong",
     {'Q', "PRIORITY"},
     "its priority as a whole number",
     [](Job row) -> Cell { return row.job.priority(); }},
    {"QOS", {'q', "QOS"}, "its quality of service", [](Job row) -> Cell { return text_or(row.spec.qos()); }},
    {"Reason", {'r', "REASON"}, "why it waits, or why it ended", [](Job row) -> Cell { return row.reason(); }},
    {"ReasonList",
     {'R', "NODELIST(REASON)"},
     "its nodes, or why it waits or failed",
     reason_or_nodes,
     Trait::kWholeHeader},
    {"ReqNodes", {'n', "REQ_NODES"}, "its --nodelist", [](Job row) -> Cell { return row.asked.node_list(); }},
    {"Requeue", {0, "REQUEUE"}, "1 if it may be requeued", [](Job row) -> Cell { return row.spec.requeue(); }},
    {"Reservation",
     {'v', "RESERVATION"},
     "its --reservation",
     [](Job row) -> Cell { return text_or(row.spec.reservation()); }},
    {"RestartCnt",
     {0, "RESTART_COUNT"},
     "how often it was requeued",
     [](Job row) -> Cell { return row.job.restarts(); }},
    {"SchedNodes",
     {'Y', "SCHEDNODES"},
     "the nodes that it is expected to get",
     [](Job row) -> Cell { return text_or(row.info.expected_nodes()); },
     Trait::kForecast},
    {"SCT", {'z', "S:C:T"}, "Sockets, Cores and Threads together", sockets_cores_threads},
    {"Sockets",
     {'H', "SOCKETS_PER_NODE"},
     "its --sockets-per-node",
     [](Job row) { return count_or(row.asked.sockets_per_node(), "*"); }},
    {"StartTime",
     {'S', "START_TIME"},
     "when it started, or is expected to",
     [](Job row) { return date_or(row.start_time(), "N/A"); },
     Trait::kForecast},
    {"State", {'T', "STATE"}, "its state", [](Job row) -> Cell { return row.state(); }},
    {"StateCompact", {'t', "ST"}, "its state's code", [](Job row) -> Cell { return state_code(row.state()); }},
    {"StdErr",
     {0, "STDERR"},
     "where its errors go",
     [](Job row) -> Cell { return row.error_path(row.view.expand_patterns); }},
    {"StdIn",
     {0, "STDIN"},
     "where its input comes from",
     [](Job row) -> Cell { return row.input_path(row.view.expand_patterns); }},
    {"StdOut",
     {0, "STDOUT"},
     "where its output goes",
     [](Job row) -> Cell { return row.output_path(row.view.expand_patterns); }},
    {"SubmitTime",
     {'V', "SUBMIT_TIME"},
     "when it was submitted",
     [](Job row) { return date_or(row.job.submit_time(), "N/A"); }},
    {"system_comment",
     {0, "SYSTEM_COMMENT"},
     "why it could not be launched",
     [](Job row) -> Cell { return text_or(system_comment(row.job)); }},
    {"Threads",
     {'J', "THREADS_PER_CORE"},
     "its --threads-per-core",
     [](Job row) { return count_or(row.asked.threads_per_core(), "*"); }},
    {"TimeLeft", {'L', "TIME_LEFT"}, "its limit less the time used", time_left},
    {"TimeLimit",
     {'l', "TIME_LIMIT"},
     "its time limit",
     [](Job row) { return limit_cell(row.time_limit()); },
     Trait::kWholeQuantity},
    {"TimeUsed", {'M', "TIME"}, "how long it has run", [](Job row) -> Cell { return row.time_used(); }},
    {"tres-alloc",
     {0, "TRES_ALLOC"},
     "all that it holds or asks for",
     [](Job row) -> Cell { return format_tres(row.has_started() ? allocated_tres(row) : requested_tres(row)); }},
    {"tres-per-job",
     {0, "TRES_PER_JOB"},
     "its --gpus",
     [](Job row) -> Cell { return text_or(tres_per_job(row.asked), "N/A"); }},
    {"tres-per-node",
     {'b', "TRES_PER_NODE"},
     "its --gres and --gpus-per-node",
     [](Job row) -> Cell { return text_or(tres_per_node(row.asked), "N/A"); }},
    {"tres-per-task",
     {0, "TRES_PER_TASK"},
     "its --cpus-per-task and --gpus-per-task",
     [](Job row) -> Cell { return text_or(tres_per_task(row.asked), "N/A"); }},
    {"UserID", {'U', "UID"}, "its user's number", [](Job row) -> Cell { return row.job.uid(); }},
    {"UserName", {'u', "USER"}, "its user's name", [](Job row) -> Cell { return std::string_view(row.user()); }},
    {"WCKey", {'w', "WCKEY"}, "its --wckey", [](Job row) -> Cell { return text_or(row.spec.wckey()); }},
    {"WorkDir", {'Z', "WORK_DIR"}, "its working folder", [](Job row) -> Cell { return row.spec.work_dir(); }},

    {"AllocSID", {0, "ALLOC_SID"}, "", kAlwaysZero},
    {"BoardsPerNode", {0, "BOARDS_PER_NODE"}, "", kAlwaysZero},
    {"BurstBuffer", {0, "BURST_BUFFER"}, "", kAlwaysNull},
    {"BurstBufferState", {0, "BURST_BUFFER_STATE"}, "", kAlwaysNull},
    {"ClusterFeature", {0, "CLUSTER_FEATURES"}, "", kAlwaysNull},
    {"Container",
     {0, "CONTAINER"},
     "its image or bundle",
     [](Job row) -> Cell { return text_or(container_label(row.spec.container())); }},
    {"ContainerID",
     {0, "CONTAINERID"},
     "its --container-id",
     [](Job row) -> Cell { return text_or(row.spec.container().id()); }},
    {"CoreSpec", {'X', "CORE_SPEC"}, "", kAlwaysNotApplicable},
    {"DelayBoot", {0, "DELAY_BOOT"}, "", no_wait},
    {"LastSchedEval", {0, "LAST_SCHED_EVAL"}, "", kAlwaysNotApplicable},
    {"MCSLabel", {0, "MCSLABEL"}, "", kAlwaysNull},
    {"Network", {0, "NETWORK"}, "its --network", [](Job row) -> Cell { return text_or(row.spec.network()); }},
    {"NTPerBoard", {0, "NTASKS_PER_BOARD"}, "", kAlwaysZero},
    {"Origin", {0, "ORIGIN"}, "", not_federated},
    {"OriginRaw", {0, "ORIGIN_RAW"}, "", not_federated},
    {"Profile", {0, "PROFILE"}, "", [](Job /*row*/) -> Cell { return "NotSet"; }},
    {"Reboot", {0, "REBOOT"}, "", kAlwaysZero},
    {"ReqSwitch", {0, "REQ_SWITCH"}, "", kAlwaysZero},
    {"ResizeTime", {0, "RESIZE_TIME"}, "", kAlwaysNotApplicable},
    {"SegmentSize", {0, "SEGMENT_SIZE"}, "", kAlwaysZero},
    {"SiblingsActive", {0, "ACTIVE_SIBLINGS"}, "", not_federated},
    {"SiblingsActiveRaw", {0, "ACTIVE_SIBLINGS_RAW"}, "", not_federated},
    {"SiblingsViable", {0, "VIABLE_SIBLINGS"}, "", not_federated},
    {"SiblingsViableRaw", {0, "VIABLE_SIBLINGS_RAW"}, "", not_federated},
    {"Sluid",
     {'s', "SLUID"},
     "a name for this attempt of the job",
     [](Job row) -> Cell { return format_sluid(row.job.id(), row.job.attempt()); }},
    {"SPerBoard", {0, "SOCKETS_PER_BOARD"}, "", kAlwaysZero},
    {"tres-bind", {0, "TRES_BIND"}, "", kAlwaysNotApplicable},
    {"tres-freq", {0, "TRES_FREQ"}, "", kAlwaysNotApplicable},
    {"tres-per-socket", {0, "TRES_PER_SOCKET"}, "", kAlwaysNotApplicable},
    {"Wait4Switch", {0, "WAIT4SWITCH"}, "", no_wait},
};

}  // namespace

Fields<JobRow> queue_fields() { return kJobFields; }

Cell limit_cell(std::optional<Seconds> limit) { return limit ? Cell(*limit) : Cell("UNLIMITED"); }

Cell array_job_cell(const JobRow& row) { return number(submission_of(row.job)); }

Cell array_task_cell(const JobRow& row) {
  return row.job.array().has_task() ? Cell(row.job.array().task()) : Cell(text_or(row.array_tasks(), "N/A"));
}

}  // namespace spur
