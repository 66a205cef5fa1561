#include "model/job_state.hpp"
#include "syntax/hostlist.hpp"
#include "views/fields/queue_fields.hpp"
#include "views/rows/tres.hpp"

namespace spur {
namespace {

using Step = const StepRow&;

template <std::string (*Describe)(const pb::Resources&)>
Cell step_request(Step row) {
  return text_or(Describe(row.step.resources()), "N/A");
}

Cell step_id_cell(Step row) { return Cell::Ranked{std::int64_t{row.job.id()} << 32U | row.step.id(), row.step_id()}; }

constexpr Field<StepRow> kStepFields[] = {
    {"ArrayJobID", {0, "ARRAY_JOB_ID"}, "the id of its job's array", [](Step row) { return array_job_cell(row); }},
    {"ArrayTaskID",
     {0, "ARRAY_TASK_ID"},
     "its job's index in the array",
     [](Step row) { return array_task_cell(row); }},
    {"Cluster", {0, "CLUSTER"}, "the cluster's name", [](Step row) -> Cell { return row.view.cluster; }},
    {"cpus-per-tres", {0, "CPUS_PER_TRES"}, "its --cpus-per-gpu", step_request<cpus_per_tres>},
    {"JobID", {0, "JOB_ID"}, "its job's number", [](Step row) -> Cell { return row.job.id(); }},
    {"mem-per-tres", {0, "MEM_PER_TRES"}, "its --mem-per-gpu", step_request<memory_per_tres>},
    {"Nodes", {'N', "NODELIST"}, "its nodes", [](Step row) -> Cell { return fold_hosts(row.step.nodes()); }},
    {"NumCPUs", {0, "NUM_CPUS"}, "the CPUs that it holds", [](Step row) -> Cell { return cpus_in(row.step.nodes()); }},
    {"NumTasks", {'A', "TASKS"}, "how many tasks it has", [](Step row) -> Cell { return tasks_in(row.step.nodes()); }},
    {"Partition", {'P', "PARTITION"}, "its job's partition", [](Step row) -> Cell { return row.partition(); }},
    {"StartTime",
     {'S', "START_TIME"},
     "when it started",
     [](Step row) { return date_or(row.step.start_time(), "N/A"); }},
    {"StepID", {'i', "STEPID"}, "its id as in 12.0", step_id_cell},
    {"StepName", {'j', "NAME"}, "its name", [](Step row) -> Cell { return row.step.name(); }},
    {"StepState", {0, "STATE"}, "its state", [](Step row) -> Cell { return state_name(row.step.state()); }},
    {"TimeLimit",
     {'l', "TIME_LIMIT"},
     "its own time limit",
     [](Step row) { return limit_cell(row.step_time_limit()); },
     Trait::kWholeQuantity},
    {"TimeUsed", {'M', "TIME"}, "how long it has run", [](Step row) -> Cell { return row.step_time_used(); }},
    {"tres-per-job",
     {0, "TRES_PER_JOB"},
     "its job's --gpus",
     [](Step row) -> Cell { return text_or(tres_per_job(row.asked), "N/A"); }},
    {"tres-per-node", {'b', "TRES_PER_NODE"}, "its --gres and --gpus-per-node", step_request<tres_per_node>},
    {"tres-per-step", {0, "TRES_PER_STEP"}, "its --gpus", step_request<tres_per_job>},
    {"tres-per-task", {0, "TRES_PER_TASK"}, "its --cpus-per-task and --gpus-per-task", step_request<tres_per_task>},
    {"UserID", {'U', "UID"}, "its user's number", [](Step row) -> Cell { return row.job.uid(); }},
    {"UserName", {'u', "USER"}, "its user's name", [](Step row) -> Cell { return row.user(); }},

    {"Container", {0, "CONTAINER"}, "", kAlwaysNull},
    {"ContainerID", {0, "CONTAINERID"}, "", kAlwaysNull},
    {"CPUFreq", {0, "CPU_FREQ"}, "", kAlwaysNotApplicable},
    {"Network", {0, "NETWORK"}, "", kAlwaysNull},
    {"ResvPorts", {0, "RESERVED_PORTS"}, "", kAlwaysNull},
    {"tres-bind", {0, "TRES_BIND"}, "", kAlwaysNotApplicable},
    {"tres-freq", {0, "TRES_FREQ"}, "", kAlwaysNotApplicable},
    {"tres-per-socket", {0, "TRES_PER_SOCKET"}, "", kAlwaysNotApplicable},
};

}  // namespace

Fields<StepRow> step_fields() { return kStepFields; }

}  // namespace spur
