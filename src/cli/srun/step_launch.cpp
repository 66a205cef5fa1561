#include "cli/srun/step_launch.hpp"

#include <filesystem>

#include "base/file.hpp"
#include "cli/srun/task_binding.hpp"
#include "config/controller_identity.hpp"
#include "model/limits.hpp"
#include "model/mpi_helper.hpp"
#include "net/socket.hpp"
#include "syntax/file_pattern.hpp"
#include "views/table/view.hpp"

namespace spur::cli {
namespace {

Result<MultiProg> read_multi_prog(const std::string& path) {
  Result<MultiProg> programs = MultiProg::parse(SPUR_TRY(read_file(path, limits::kScriptBytes)));
  if (!programs) return fail_in(path, programs.error());
  return programs;
}

// This machine's, as other nodes would see it. Training scripts take it for their rendezvous.
std::string own_address(const StepLayout& layout) {
  for (const StepLayout::Node& node : layout.nodes()) {
    const pb::NodeContact& contact = layout.parts()[node.part].grant.contacts(node.index);
    const auto found = net::resolve(contact.address(), static_cast<std::uint16_t>(contact.port()));
    if (!found || found->empty()) continue;
    // Connecting a datagram socket picks a route, and sends nothing.
    const UniqueFd probe(::socket(found->front().storage.ss_family, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    net::Address own;
    if (::connect(probe.get(), found->front().get(), found->front().size) == 0 &&
        ::getsockname(probe.get(), own.get(), &own.size) == 0 && !is_loopback(net::host_of(own))) {
      return net::host_of(own);
    }
  }
  return "127.0.0.1";
}

// Inside the job its variables are there already, and the user may have changed some on purpose.
void describe_job(Environment& environment, const StepLayout& layout, const pb::StepGrant& grant) {
  const pb::JobRecord& job = grant.job();
  if (runs_inside(job.id()) && environment.variables().contains("SLURM_JOB_NODELIST")) return;
  const std::string user = View().user(job.uid(), job.user());
  if (!job.has_het() || !runs_inside(job.het().leader())) {
    remove_allocation_variables(environment);
    std::vector<pb::JobRecord> components;
    for (const StepLayout::Part& part : layout.parts()) components.push_back(part.grant.job());
    if (job.has_het() && components.size() == job.het().size()) {
      set_het_variables(environment, components, grant.cluster(), user);
    }
  }
  set_job_variables(environment, job, grant.cluster(), user);
}

void describe_step_shape(Environment& environment, const SrunOptions& options, const StepLayout& layout) {
  std::vector<std::uint32_t> tasks;
  for (const StepLayout::Node& node : layout.nodes()) tasks.push_back(static_cast<std::uint32_t>(node.ranks.size()));
  const std::string tasks_per_node = format_repeats(tasks);
  const pb::StepRecord& step = layout.first().step();
  environment.set("SLURM_STEP_ID", step.id());
  environment.set("SLURM_STEPID", step.id());
  environment.set("SLURM_STEP_NODELIST", layout.node_list());
  environment.set("SLURM_STEP_NUM_NODES", tasks.size());
  environment.set("SLURM_STEP_NUM_TASKS", layout.ranks());
  environment.set("SLURM_STEP_TASKS_PER_NODE", tasks_per_node);
  if (layout.parts().size() > 1) {  // To its tasks, a heterogeneous step looks like one job.
    for (const char* name : {"SLURM_JOB_ID", "SLURM_JOBID"}) environment.set(name, step.job());
    for (const char* name : {"SLURM_JOB_NODELIST", "SLURM_NODELIST"}) environment.set(name, layout.node_list());
    environment.set("SLURM_JOB_NUM_NODES", tasks.size());
  }
  if (options.preserve_env) return;
  environment.set("SLURM_NTASKS", layout.ranks());
  environment.set("SLURM_NPROCS", layout.ranks());
  environment.set("SLURM_NNODES", tasks.size());
  environment.set("SLURM_TASKS_PER_NODE", tasks_per_node);
}

void describe_step_request(Environment& environment, const SrunOptions& options) {
  const pb::Resources& asked = options.asked().resources();
  if (options.typed("cpus-per-task")) environment.set("SLURM_CPUS_PER_TASK", asked.cpus_per_task());
  if (options.typed("ntasks-per-node")) environment.set("SLURM_NTASKS_PER_NODE", asked.tasks_per_node());
  if (options.typed("distribution")) set_distribution_variables(environment, asked.distribution());
  if (options.typed("cpus-per-task") || options.typed("gpus-per-task") || options.typed("tres-per-task"))
    set_tres_per_task_variable(environment, asked);
  // Its daemons' own srun commands are not launchers too.
  environment.unset("SLURM_EXTERNAL_LAUNCHER");
  set_cpu_binding_variables(environment, options.cpu_binding);
}

// The nodes add each task's ranks, and RunningStep the port.
void describe_world_to_torch(Environment& environment, const StepLayout& layout) {
  const StepLayout::Node& first = layout.nodes()[layout.node_of(0)];
  environment.set("MASTER_ADDR", layout.parts()[first.part].grant.contacts(first.index).address());
  environment.set("WORLD_SIZE", layout.ranks());
}

}  // namespace

bool runs_inside(std::uint32_t job) { return environment_variable("SLURM_JOB_ID") == std::to_string(job); }

Environment environment_for_hooks(const SrunOptions& options, const StepLayout& layout) {
  Environment environment = own_context().environment();
  describe_job(environment, layout, layout.first());
  describe_step_shape(environment, options, layout);
  return environment;
}

Result<TaskRecipe> prepare_tasks(const SrunComponent& component) {
  const SrunOptions& options = component.settings;
  TaskRecipe recipe;
  pb::StepLaunch& launch = recipe.launch;
  *launch.mutable_process() = SPUR_TRY(capture_process(options, JobCommand::kSrun, own_context()));
  if (options.multi_prog) recipe.programs = SPUR_TRY(read_multi_prog(component.operands.front()));
  for (std::size_t word = options.multi_prog ? 1 : 0; word < component.operands.size(); ++word) {
    launch.mutable_process()->add_arguments(component.operands[word]);
  }
  std::error_code error;
  const std::string& folder = options.asked().work_dir();
  launch.set_work_dir(folder.empty() ? std::filesystem::current_path(error) : std::filesystem::absolute(folder, error));
  if (error) return fail("getcwd failed: {}", error.message());
  *launch.mutable_cpu_binding() = options.cpu_binding;
  if (options.external_launcher && options.cpu_binding.method() == pb::Binding::AUTOMATIC) {
    launch.mutable_cpu_binding()->set_method(pb::Binding::NONE);
  }
  launch.set_task_prolog(options.task_prolog);
  launch.set_task_epilog(options.task_epilog);
  launch.set_serves_ssh(options.serves_ssh);
  return recipe;
}

Result<pb::StepLaunch> launch_for_part(const SrunOptions& options, const TaskRecipe& recipe, const StepLayout& layout,
                                       std::size_t part, const pb::StepLaunch& common) {
  const pb::StepGrant& grant = layout.parts()[part].grant;
  if (recipe.programs) SPUR_CHECK(recipe.programs->check(layout.ranks()));
  pb::StepLaunch launch = common;
  launch.MergeFrom(recipe.launch);
  launch.set_first_rank(layout.parts()[part].first_rank);
  launch.set_first_node(layout.parts()[part].first_node);
  launch.set_total_ranks(layout.ranks());
  // A training script picks its GPU by LOCAL_RANK, so it must see all of its node's.
  if (!options.external_launcher && (options.gpu_bind || !launch.torch())) {
    *launch.mutable_gpu_binding() = SPUR_TRY(read_gpu_binding(options.gpu_bind, grant.step().resources()));
  }

  Environment environment(launch.process().environment());
  describe_job(environment, layout, grant);
  describe_step_shape(environment, options, layout);
  describe_step_request(environment, options);
  if (launch.torch()) describe_world_to_torch(environment, layout);
  const std::string address = own_address(layout);
  for (const char* name : {"SLURM_LAUNCH_NODE_IPADDR", "SLURM_SRUN_COMM_HOST"}) environment.set(name, address);
  environment.set("SLURM_UMASK", fmt::format("{:04o}", launch.process().umask()));
  // Those of an enclosing step.
  for (const std::string_view name : mpi::kTaskVariables) environment.unset(std::string(name));
  // Offered both, MPICH refuses to choose. Its MPIR_CVAR_PMI_VERSION overrides this.
  if (launch.mpi().pmi_port() && !environment.variables().contains("MPICH_PMI_VERSION")) {
    environment.set("MPICH_PMI_VERSION", 1);
  }
  launch.mutable_process()->set_environment(environment.packed());
  return launch;
}

pb::StepLaunch launch_for_node(pb::StepLaunch launch, const TaskRecipe& recipe, const StepLayout& layout,
                               std::size_t number, const std::string& copy) {
  const StepLayout::Node& node = layout.nodes()[number];
  launch.mutable_mpi()->set_node(node.unique_name);
  if (!copy.empty()) {
    const pb::StepGrant& grant = layout.parts()[node.part].grant;
    const std::string user = View().user(grant.job().uid(), grant.job().user());
    launch.mutable_process()->set_arguments(
        0, expand_pattern(copy, {grant.job(), user, StepId{grant.step().id()}, node.name, node.index}));
  }
  if (!recipe.programs) return launch;
  for (const std::uint32_t rank : node.ranks) {
    pb::StepLaunch::Program& program = *launch.add_programs();
    for (std::string& word : recipe.programs->command(rank)) program.add_arguments(std::move(word));
    program.mutable_arguments()->MergeFrom(launch.process().arguments());
  }
  return launch;
}

}  // namespace spur::cli
