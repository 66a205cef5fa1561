#include "views/records/records.hpp"

#include <fmt/compile.h>

#include <numeric>
#include "base/text.hpp"
#include "model/capacity.hpp"
#include "model/job_state.hpp"
#include "model/power_rules.hpp"
#include "syntax/container_options.hpp"
#include "syntax/dependencies.hpp"
#include "syntax/hostlist.hpp"
#include "syntax/job_ids.hpp"
#include "syntax/job_variables.hpp"
#include "syntax/signals.hpp"
#include "syntax/times.hpp"
#include "views/rows/gres_lists.hpp"
#include "views/rows/job_usage.hpp"
#include "views/rows/node_state.hpp"
#include "views/rows/tres.hpp"
#include "views/table/cell.hpp"

namespace spur {
namespace {

constexpr std::size_t kUsualJobLines = 32;

// The formats are compiled, because reading them anew for each job took a third of the time of a long listing.
template <class Format, class... Args>
void add_line(Record& record, Format format, const Args&... args) {
  fmt::memory_buffer line;
  fmt::format_to(fmt::appender(line), format, args...);
  record.emplace_back(line.data(), line.size());
}

void add_if_any(Record& record, std::string_view key, std::string_view value) {
  if (!value.empty()) add_line(record, FMT_COMPILE("{}={}"), key, value);
}

std::string shown_date(const View& view, std::int64_t epoch, std::string_view absent = "Unknown") {
  return date_or(epoch, absent).text(view);
}

std::string shown_limit(std::uint32_t minutes) { return minutes == 0 ? "UNLIMITED" : full_duration(Minutes{minutes}); }
std::string or_star(std::uint32_t count) { return count == 0 ? "*" : std::to_string(count); }
std::string_view yes_or_no(bool value) { return value ? "YES" : "NO"; }

void add_job_heading(Record& record, const JobRow& row) {
  const pb::JobRecord& job = row.job;
  std::string place;
  if (job.has_array()) place = fmt::format(" ArrayJobId={} ArrayTaskId={}", job.array().job(), row.array_tasks());
  if (job.array().throttle() != 0) place += fmt::format(" ArrayTaskThrottle={}", job.array().throttle());
  if (job.has_het()) place = fmt::format(" HetJobId={} HetJobOffset={}", job.het().leader(), job.het().offset());
  add_line(record, FMT_COMPILE("JobId={}{} JobName={}"), job.id(), place, row.spec.name());
  add_if_any(record, "HetJobIdSet", row.het_ids());
  add_line(record, FMT_COMPILE("UserId={}({}) GroupId={}({}) MCS_label=N/A"), row.user(), job.uid(),
           row.view.group(job.gid()), job.gid());
  add_line(record, FMT_COMPILE("Priority={} Nice={} Account={} QOS={}{}"), job.priority(), row.spec.nice(),
           text_or(row.spec.account()), text_or(row.spec.qos()),
           row.spec.wckey().empty() ? "" : " WCKey=" + row.spec.wckey());
  std::string reason(row.reason());
  std::replace(reason.begin(), reason.end(), ' ', '_');
  add_line(record, FMT_COMPILE("JobState={} Reason={} Dependency={}"), row.state(), reason,
           text_or(format_dependencies(job.dependencies())));
  add_line(record, FMT_COMPILE("Requeue={:d} Restarts={} BatchFlag={:d} Reboot={:d} ExitCode={}"), row.spec.requeue(),
           job.restarts(), row.is_batch(), row.spec.reboot(), format_exit(job.exit()));
}

void add_job_times(Record& record, const JobRow& row) {
  const pb::JobRecord& job = row.job;
  const View& view = row.view;
  const std::uint32_t least = row.spec.min_time_minutes();
  add_line(record, FMT_COMPILE("RunTime={} TimeLimit={} TimeMin={}"), full_duration(row.time_used()),
           shown_limit(job.time_limit_minutes()), least == 0 ? "N/A" : shown_limit(least));
  add_line(record, FMT_COMPILE("SubmitTime={} EligibleTime={}"), shown_date(view, job.submit_time()),
           shown_date(view, job.eligible_time()));
  add_line(record, FMT_COMPILE("AccrueTime={}"), shown_date(view, row.accrue_time()));
  add_line(record, FMT_COMPILE("StartTime={} EndTime={} Deadline={}"), shown_date(view, row.start_time()),
           shown_date(view, row.end_time()), shown_date(view, row.spec.deadline(), "N/A"));
  if (row.info.preemptible_time() != 0 || job.has_preemption()) {
    add_line(record, FMT_COMPILE("PreemptEligibleTime={} PreemptTime={}"),
             shown_date(view, row.info.preemptible_time(), "None"), shown_date(view, job.preemption().time(), "None"));
  }
  if (!row.spec.cron_schedule().empty())
    add_line(record, FMT_COMPILE("CronJob=Yes CrontabSpec=\"{}\""), row.spec.cron_schedule());
  add_line(record, FMT_COMPILE("SuspendTime={} SecsPreSuspend={}"), shown_date(view, job.suspend_time(), "None"),
           job.state() == pb::JOB_SUSPENDED ? row.time_used().count() : 0);
}

void add_job_size(Record& record, const JobRow& row) {
  const pb::Resources& asked = row.asked;
  add_line(record, FMT_COMPILE("Partition={} AllocNode:Sid={}:0"), row.partition(), row.spec.submit_host());
  add_line(record, FMT_COMPILE("ReqNodeList={} ExcNodeList={}"), text_or(asked.node_list()),
           text_or(asked.excluded_nodes()));
  const std::string& expected = row.info.expected_nodes();
  add_line(record, FMT_COMPILE("NodeList={}{}"), row.node_list(), expected.empty() ? "" : " SchedNodeList=" + expected);
  add_if_any(record, "BatchHost", row.batch_host());
  const bool has_range = !row.has_started() && asked.has_max_nodes();
  add_line(record, FMT_COMPILE("NumNodes={}{} NumCPUs={} NumTasks={} CPUs/Task={} ReqB:S:C:T=0:0:{}:{}"),
           row.node_count(), has_range ? fmt::format("-{}", asked.max_nodes()) : "", row.cpu_count(), row.task_count(),
           row.cpus_per_task(), or_star(asked.cores_per_socket()), or_star(asked.threads_per_core()));
  add_line(record, FMT_COMPILE("ReqTRES={}"), text_or(format_tres(requested_tres(row))));
  add_line(record, FMT_COMPILE("AllocTRES={}"), text_or(format_tres(allocated_tres(row))));
  add_line(record, FMT_COMPILE("Socks/Node={} NtasksPerN:B:S:C={}:0:{}:{} CoreSpec=*"),
           or_star(asked.sockets_per_node()), asked.tasks_per_node(), or_star(asked.tasks_per_socket()),
           or_star(asked.tasks_per_core()));
}

// Neighbouring nodes on which the job holds the same share a line.
void add_job_shares(Record& record, const JobRow& row) {
  add_line(record, FMT_COMPILE("JOB_GRES={}"), text_or(total_gres(row.job.nodes())));
  std::vector<std::pair<std::vector<std::string>, std::string>> runs;
  for (const pb::NodeShare& share : row.job.nodes()) {
    std::string held =
        fmt::format("CPU_IDs={} Mem={} GRES={}", format_ranges(std::span(share.cpus().data(), share.cpus().size())),
                    share.memory_mb(), held_gres(share));
    if (runs.empty() || runs.back().second != held) runs.emplace_back(std::vector<std::string>(), std::move(held));
    runs.back().first.push_back(share.node());
  }
  for (const auto& [nodes, held] : runs) add_line(record, FMT_COMPILE("  Nodes={} {}"), fold_hosts(nodes), held);
}

void add_job_wishes(Record& record, const JobRow& row) {
  const pb::Resources& asked = row.asked;
  add_line(record, FMT_COMPILE("MinCPUsNode={} MinMemory{}={} MinTmpDiskNode={}"), row.min_cpus_per_node(),
           row.memory().has_memory_per_cpu_mb() ? "CPU" : "Node", row.view.megabytes(row.min_memory_mb()),
           row.view.megabytes(asked.tmp_disk_mb()));
  add_line(record, FMT_COMPILE("Features={} DelayBoot=00:00:00"), text_or(asked.constraint()));
  add_if_any(record, "Prefer", asked.prefer());
  add_if_any(record, "Reservation", row.spec.reservation());
  add_line(record, FMT_COMPILE("OverSubscribe={} Exclusive={} Contiguous={:d} Licenses={} LicensesAlloc={} Network={}"),
           row.oversubscribe(), row.exclusive(), asked.contiguous(), text_or(row.spec.licenses()),
           text_or(row.held_licenses()), text_or(row.spec.network()));
  add_line(record, FMT_COMPILE("Command={}"), text_or(row.spec.command()));
  add_line(record, FMT_COMPILE("WorkDir={}"), row.spec.work_dir());
  add_if_any(record, "AdminComment", row.spec.admin_comment());
  add_if_any(record, "SystemComment", system_comment(row.job));
  add_if_any(record, "Comment", row.spec.comment());
  add_if_any(record, "Extra", row.spec.extra());
  add_if_any(record, "StdErr", row.error_path(true));
  add_if_any(record, "StdIn", row.input_path(true));
  add_if_any(record, "StdOut", row.output_path(true));
  if (asked.switches() != 0)
    add_line(record, FMT_COMPILE("Switches={}@{}"), asked.switches(),
             full_duration(Seconds{row.spec.switch_wait_seconds()}));
  if (asked.has_segment_size()) add_line(record, FMT_COMPILE("SegmentSize={}"), asked.segment_size());
  if (asked.enforce_binding()) add_line(record, FMT_COMPILE("GresEnforceBind=Yes"));
  add_if_any(record, "CpusPerTres", cpus_per_tres(asked));
  add_if_any(record, "MemPerTres", memory_per_tres(row.memory()));
  if (asked.has_gpu_memory_mb())
    add_line(record, FMT_COMPILE("GpuMemory={}"), row.view.megabytes(asked.gpu_memory_mb()));
  add_if_any(record, "TresPerJob", tres_per_job(asked));
  add_if_any(record, "TresPerNode", tres_per_node(asked));
  add_if_any(record, "TresPerTask", tres_per_task(asked));
  if (asked.has_tasks_per_gpu()) add_line(record, FMT_COMPILE("NtasksPerTRES={}"), asked.tasks_per_gpu());
  add_if_any(record, "Container", container_label(row.spec.container()));
  add_if_any(record, "ContainerID", row.spec.container().id());
  if (row.spec.mail_events() != 0) {
    add_line(record, FMT_COMPILE("MailUser={} MailType={}"), row.mail_user(),
             format_mail_events(row.spec.mail_events()));
  }
}

void add_set_aside(Record& record, const pb::Hardware& hardware) {
  std::vector<std::string> terms;
  if (const auto& cpus = hardware.system_cpus(); !cpus.empty()) {
    terms.push_back(fmt::format("CoreSpecCount={} CPUSpecList={}", system_cores(hardware),
                                format_ranges(std::span(cpus.data(), cpus.size()))));
  }
  if (hardware.system_memory_mb() != 0) terms.push_back(fmt::format("MemSpecLimit={}", hardware.system_memory_mb()));
  if (!terms.empty()) record.push_back(join(terms, " "));
}

using Names = google::protobuf::RepeatedPtrField<std::string>;

std::string admission(std::string_view kind, const Names& allowed, const Names& denied) {
  if (allowed.empty() && !denied.empty()) return fmt::format("Deny{}={}", kind, join(denied, ","));
  return fmt::format("Allow{}={}", kind, text_or(join(allowed, ","), "ALL"));
}

std::string memory_rule(std::string_view kind, std::uint64_t per_cpu, std::uint64_t per_node) {
  if (per_cpu != 0) return fmt::format("{}MemPerCPU={}", kind, per_cpu);
  return fmt::format("{}MemPerNode={}", kind, per_node != 0 ? std::to_string(per_node) : "UNLIMITED");
}

void add_power_times(Record& record, const pb::Partition& partition) {
  const pb::PowerTimes& times = partition.power_times();
  if (times.ByteSizeLong() == 0 && !partition.power_down_on_idle()) return;
  const auto shown = [](bool is_given, std::uint32_t seconds) {
    if (!is_given) return std::string("GLOBAL");
    return seconds == kNeverSuspend ? "INFINITE" : std::to_string(seconds);
  };
  add_line(record, FMT_COMPILE("ResumeTimeout={} SuspendTimeout={} SuspendTime={} PowerDownOnIdle={}"),
           shown(times.has_resume_timeout_seconds(), times.resume_timeout_seconds()),
           shown(times.has_suspend_timeout_seconds(), times.suspend_timeout_seconds()),
           shown(times.has_suspend_seconds(), times.suspend_seconds()), yes_or_no(partition.power_down_on_idle()));
}

std::string job_defaults(const pb::Partition& partition) {
  std::vector<std::string> terms;
  if (partition.has_default_cpus_per_gpu())
    terms.push_back(fmt::format("DefCpuPerGPU={}", partition.default_cpus_per_gpu()));
  if (partition.memory().has_default_per_gpu_mb()) {
    terms.push_back(fmt::format("DefMemPerGPU={}", partition.memory().default_per_gpu_mb()));
  }
  return text_or(join(terms, ","));
}

}  // namespace

Record job_record(const JobRow& row, bool details) {
  Record record;
  record.reserve(kUsualJobLines);
  add_job_heading(record, row);
  if (details) add_line(record, FMT_COMPILE("DerivedExitCode={}"), format_exit(row.job.derived_exit()));
  if (details) add_line(record, FMT_COMPILE("SLUID={}"), format_sluid(row.job.id(), row.job.attempt()));
  add_job_times(record, row);
  add_job_size(record, row);
  if (details && row.has_started()) add_job_shares(record, row);
  add_job_wishes(record, row);
  return record;
}

Record step_record(const StepRow& row) {
  const pb::StepRecord& step = row.step;
  Record record;
  add_line(record, FMT_COMPILE("StepId={} UserId={} StartTime={} TimeLimit={}"), row.step_id(), row.job.uid(),
           shown_date(row.view, step.start_time()), shown_limit(step.time_limit_minutes()));
  add_line(record, FMT_COMPILE("State={} Partition={} NodeList={}"), state_name(step.state()), row.partition(),
           fold_hosts(step.nodes()));
  add_line(record, FMT_COMPILE("Nodes={} CPUs={} Tasks={} Name={} Network=(null)"), step.nodes_size(),
           cpus_in(step.nodes()), tasks_in(step.nodes()), step.name());
  add_line(record, FMT_COMPILE("TRES={}"), format_tres_sorted(step_tres(row), row.view.unit));
  add_line(record, FMT_COMPILE("ResvPorts=(null)"));
  record.emplace_back("CPUFreqReq=Default");
  if (StepId{step.id()} != kBatchStep) record.back() += fmt::format(" Dist={}", row.distribution());
  add_if_any(record, "TresPerStep", tres_per_job(step.resources()));
  add_if_any(record, "TresPerNode", tres_per_node(step.resources()));
  add_if_any(record, "TresPerTask", tres_per_task(step.resources()));
  return record;
}

Record node_record(const pb::NodeInfo& node, const std::vector<std::string>& partitions, const pb::NodeList& cluster,
                   const View& view, bool details) {
  const pb::NodeRecord& stored = node.record();
  const pb::Survey& survey = stored.survey();
  const pb::Hardware& hardware = node.hardware();
  Record record;
  add_line(record, FMT_COMPILE("NodeName={}{} CoresPerSocket={} "), stored.name(),
           survey.architecture().empty() ? "" : " Arch=" + survey.architecture(), hardware.cores_per_socket());
  add_line(record, FMT_COMPILE("CPUAlloc={} CPUEfctv={} CPUTot={} CPULoad={}"), node.used_cpus(),
           effective_cpus(hardware), hardware.cpus(), format_load(node.load_hundredths()));
  add_line(record, FMT_COMPILE("AvailableFeatures={}"), text_or(stored.features()));
  add_line(record, FMT_COMPILE("ActiveFeatures={}"), text_or(stored.features()));
  add_line(record, FMT_COMPILE("Gres={}"), text_or(configured_gres(hardware)));
  if (details)
    record.insert(record.end(),
                  {"GresDrain=" + text_or(faulty_gres(node), "N/A"), "GresUsed=" + text_or(used_gres(node))});
  add_line(record, FMT_COMPILE("NodeAddr={} NodeHostName={}{}"), address_of(node), host_of(node),
           survey.version().empty() ? "" : " Version=" + survey.version());
  if (!survey.operating_system().empty()) add_line(record, FMT_COMPILE("OS={} "), survey.operating_system());
  add_line(record, FMT_COMPILE("RealMemory={} AllocMem={} FreeMem={} Sockets={} Boards=1"), hardware.memory_mb(),
           node.used_memory_mb(), node.registered() ? std::to_string(node.free_memory_mb()) : "N/A",
           hardware.sockets());
  add_set_aside(record, hardware);
  add_line(record, FMT_COMPILE("State={} ThreadsPerCore={} TmpDisk={} Weight={} Owner={} MCS_label=N/A"),
           join(NodeState(node).words(), "+"), hardware.threads_per_core(), hardware.tmp_disk_mb(), stored.weight(),
           node.has_owner() ? fmt::format("{}({})", view.user(node.owner()), node.owner()) : "N/A");
  if (!partitions.empty()) add_line(record, FMT_COMPILE("Partitions={} "), join(partitions, ","));
  add_line(record, FMT_COMPILE("BootTime={} SlurmdStartTime={}"), shown_date(view, survey.boot_time(), "None"),
           shown_date(view, node.agent_start_time(), "None"));
  add_line(record, FMT_COMPILE("LastBusyTime={} ResumeAfterTime={}"), shown_date(view, node.last_busy_time()),
           shown_date(view, stored.resume_time(), "None"));
  add_line(record, FMT_COMPILE("CfgTRES={}"), format_tres(configured_tres(node, cluster)));
  add_line(record, FMT_COMPILE("AllocTRES={}"), format_tres(used_tres(node, cluster)));
  add_line(record, FMT_COMPILE("CurrentWatts=0 AveWatts=0"));
  if (has_outage(node)) {
    add_line(record, FMT_COMPILE("Reason={} [{}@{}]"), stored.outage().reason(), view.user(stored.outage().uid()),
             shown_date(view, stored.outage().time()));
  }
  add_if_any(record, "Comment", stored.comment());
  add_if_any(record, "Extra", stored.extra());
  if (!stored.instance_id().empty() || !stored.instance_type().empty())
    add_line(record, FMT_COMPILE("InstanceId={} InstanceType={}"), text_or(stored.instance_id()),
             text_or(stored.instance_type()));
  if (stored.reboot().next_state() != pb::Reboot::AS_BEFORE)
    add_line(record, FMT_COMPILE("NextState={}"), pb::Reboot::NextState_Name(stored.reboot().next_state()));
  add_if_any(record, "Topology", node.topology());
  add_if_any(record, "ReservationName", join(node.reservations(), ","));
  for (const pb::GpuFault& fault : stored.gpu_faults().faults())
    add_line(record, FMT_COMPILE("GpuFault={}: {}"), fault.index(), fault.cause());
  for (const std::string& note : node.hardware_notes()) add_if_any(record, "HardwareNote", note);
  if (details) {
    for (const std::string& shortfall : node.shortfalls()) add_if_any(record, "NotConfined", shortfall);
  }
  return record;
}

Record partition_record(const pb::PartitionInfo& info, const pb::NodeList& cluster) {
  const pb::Partition& partition = info.partition();
  const pb::MemoryRules& memory = partition.memory();
  const TresCounts tres = partition_tres(info, cluster);
  Record record;
  add_line(record, FMT_COMPILE("PartitionName={}"), partition.name());
  add_line(record, FMT_COMPILE("{} {} {}"), admission("Groups", partition.allow_groups(), {}),
           admission("Accounts", partition.allow_accounts(), partition.deny_accounts()),
           admission("Qos", partition.allow_qos(), partition.deny_qos()));
  add_line(record, FMT_COMPILE("AllocNodes={} Default={} QoS={}"), text_or(partition.alloc_nodes(), "ALL"),
           yes_or_no(partition.is_default()), text_or(partition.qos(), "N/A"));
  add_line(record, FMT_COMPILE("DefaultTime={} DisableRootJobs={} ExclusiveUser={} GraceTime={} Hidden={}"),
           partition.has_default_time_minutes() ? shown_limit(partition.default_time_minutes()) : "NONE",
           yes_or_no(partition.disable_root_jobs()), yes_or_no(partition.exclusive_user()), partition.grace_seconds(),
           yes_or_no(partition.hidden()));
  add_line(record,
           FMT_COMPILE("MaxNodes={} MaxTime={} MinNodes={} LLN={} MaxCPUsPerNode={} MaxCPUsPerSocket=UNLIMITED"),
           partition.has_max_nodes() ? std::to_string(partition.max_nodes()) : "UNLIMITED",
           shown_limit(partition.max_time_minutes()), partition.min_nodes(), yes_or_no(partition.least_loaded_nodes()),
           partition.has_max_cpus_per_node() ? std::to_string(partition.max_cpus_per_node()) : "UNLIMITED");
  add_line(record, FMT_COMPILE("Nodes={}"), text_or(nodes_of(info, cluster)));
  add_line(record, FMT_COMPILE("PriorityJobFactor={} PriorityTier={} RootOnly={} ReqResv={} OverSubscribe={}"),
           partition.priority_job_factor(), partition.priority_tier(), yes_or_no(partition.root_only()),
           yes_or_no(partition.requires_reservation()), oversubscription_of(partition));
  add_line(record, FMT_COMPILE("OverTimeLimit=NONE PreemptMode={}"), preempt_mode_of(partition, cluster));
  add_line(record, FMT_COMPILE("State={} TotalCPUs={} TotalNodes={} SelectTypeParameters=NONE"),
           pb::Partition::State_Name(partition.state()), amount_of(tres, kCpuTres), amount_of(tres, kNodeTres));
  add_line(record, FMT_COMPILE("JobDefaults={}"), job_defaults(partition));
  add_line(record, FMT_COMPILE("{} {}"), memory_rule("Def", memory.default_per_cpu_mb(), memory.default_per_node_mb()),
           memory_rule("Max", memory.max_per_cpu_mb(), memory.max_per_node_mb()));
  add_line(record, FMT_COMPILE("TRES={}"), text_or(format_tres(tres)));
  add_if_any(record, "TRESBillingWeights", partition.billing_weights_text());
  add_if_any(record, "Topology", partition.topology());
  if (partition.exclusive_topology()) add_line(record, FMT_COMPILE("ExclusiveTopo=YES"));
  add_power_times(record, partition);
  const pb::GpuRules& gpus = partition.gpu_rules();
  if (gpus.has_sharing()) add_line(record, FMT_COMPILE("GpuSharing={}"), yes_or_no(gpus.sharing()));
  if (gpus.has_idle_seconds())
    add_line(record, FMT_COMPILE("IdleGpuTime={}"),
             gpus.idle_seconds() == 0 ? "NONE" : full_duration(Seconds{gpus.idle_seconds()}));
  if (gpus.has_cancels_idle())
    add_line(record, FMT_COMPILE("IdleGpuAction={}"), gpus.cancels_idle() ? "cancel" : "warn");
  return record;
}

std::string format_record(const Record& record, bool one_line) {
  const std::string_view between = one_line ? " " : "\n   ";
  std::string text;
  text.reserve(
      std::accumulate(record.begin(), record.end(), between.size(),
                      [&](std::size_t size, const std::string& line) { return size + line.size() + between.size(); }));
  for (const std::string& line : record) {
    if (!text.empty()) text += between;
    append_printable(text, line);
  }
  text += one_line ? "\n" : "\n\n";
  return text;
}

}  // namespace spur
