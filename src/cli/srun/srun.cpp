// srun: runs a program's tasks as a step, of the job that it is in or of a new one.
#include <fcntl.h>

#include <filesystem>

#include "base/process.hpp"
#include "cli/commands.hpp"
#include "cli/plugins/command_plugins.hpp"
#include "cli/sbcast/broadcast.hpp"
#include "cli/srun/mpi_offer.hpp"
#include "cli/srun/redirection.hpp"
#include "cli/srun/step_container.hpp"
#include "cli/srun/step_launch.hpp"
#include "cli/srun/step_request.hpp"
#include "cli/steps/allocation.hpp"
#include "cli/steps/own_failure.hpp"
#include "cli/steps/waiting.hpp"
#include "model/job_state.hpp"
#include "net/link.hpp"
#include "syntax/hostlist.hpp"
#include "syntax/job_ids.hpp"

namespace spur::cli {
namespace {

std::string step_name(const SrunComponent& component, bool owns_job) {
  const SrunOptions& options = component.settings;
  if (options.asked().has_name() && (owns_job || options.typed("job-name"))) return options.asked().name();
  return std::filesystem::path(component.operands.front()).filename();
}

// Standard descriptors that are closed would be taken by the first sockets, and then be read and written as streams.
void fill_standard_descriptors() {
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; ++fd) {
    if (::fcntl(fd, F_GETFD) < 0) ::open("/dev/null", O_RDWR);
  }
}

// The steps of a job with --x11 have it too, if they are started where there is a display.
void offer_display(const SrunOptions& options, const pb::JobRecord& job, const std::string& node,
                   pb::StepLaunch& launch) {
  const pb::X11Nodes where = options.asked().x11() != pb::X11_NOWHERE ? options.asked().x11() : job.spec().x11();
  const bool is_chosen = where == pb::X11_ALL || (where == pb::X11_FIRST && node == job.nodes().begin()->node()) ||
                         (where == pb::X11_LAST && node == job.nodes().rbegin()->node());
  if (!is_chosen) return;
  if (const Result<X11Address> display = own_display()) launch.set_x11_screen(display->screen);
}

class Srun {
 public:
  Srun(const Invocation& invocation, std::vector<SrunComponent> components, CommandPlugins* plugins)
      : invocation_(invocation),
        components_(std::move(components)),
        options_(components_.back().settings),
        plugins_(plugins) {}

  Result<int> run() {
    SPUR_CHECK(prepare());
    client_ = SPUR_TRY(plugins_ != nullptr ? plugins_->open_client(options_.clusters)
                                           : ControllerClient::open(options_.clusters));

    if (!options_.job) {
      pb::Submit submit = SPUR_TRY(describe_job());
      if (submit.test_only()) return forecast(std::move(submit));
      allocation_.emplace(invocation_, *client_);
      const Status obtained = allocation_->obtain(std::move(submit), {options_.immediate, options_.quiet});
      if (!obtained) return fail_in("Unable to allocate resources", obtained.error());
      allocation_->attend();
    }
    Result<int> status = run_step();
    if (!status && allocation_) {
      pb::ExitStatus exit;
      exit.set_code(1);
      allocation_->give_back(exit);
      allocation_->explain_end();
    }
    return status;
  }

 private:
  // A part of the step, and the component of the command line that describes it.
  struct Part {
    std::size_t component = 0;
    pb::CreateStep request;
    pb::StepLaunch launch;  // What the whole step shares, with the part's own redirections.
  };

  Status prepare() {
    for (const SrunComponent& component : components_) {
      if (component.operands.empty()) return fail("No command given to execute.");
      if (!options_.job && component.settings.relative)
        return fail("--relative option invalid for job allocation request");
      if (!options_.job && !component.settings.het_groups.empty())
        return fail("--het-group is only for a step in a job");
      if (!options_.job && component.settings.interactive) return fail("--interactive is only for a step in a job");
      if (component.settings.bcast && component.settings.multi_prog)
        return fail("--bcast cannot copy the programs of --multi-prog");
      if (options_.job) SPUR_CHECK(check_gpu_forms(component.settings.asked().resources(), invocation_));
      recipes_.push_back(SPUR_TRY(prepare_tasks(component)));
    }
    if (options_.job && options_.test_only) return fail("--test-only is only for a new job");
    if (options_.asked().x11() != pb::X11_NOWHERE) SPUR_CHECK(own_display());
    if (options_.mpi) SPUR_CHECK(check_mpi_type(*options_.mpi));
    if (options_.pty && !window_size()) {
      print_error(invocation_, {.message = "Not using a pseudo-terminal, disregarding --pty option"});
    }
    return {};
  }

  Result<pb::Submit> describe_job() const {
    pb::Submit submit;
    for (const SrunComponent& component : components_) {
      SrunOptions options = component.settings;
      options.spec().set_kind(pb::JobSpec::ATTENDED);
      options.spec().set_name(step_name(component, true));
      if (plugins_ != nullptr) plugins_->add_to(options.spec());
      SPUR_CHECK(finish_spec(options, invocation_, component.operands.front()));
      add_component(submit, options);
    }
    submit.mutable_first_step()->set_name(step_name(components_.front(), true));
    submit.mutable_first_step()->set_submit_line(submit_line(invocation_));
    return submit;
  }

  Result<int> forecast(pb::Submit submit) const {
    pb::Request request;
    *request.mutable_submit() = std::move(submit);
    const Result<pb::Reply> reply = client_->call(std::move(request));
    if (!reply) return fail_in("allocation failure", reply.error());
    print_remarks(invocation_, reply->submitted());
    print_forecast(invocation_, reply->submitted());
    return 0;
  }

  std::vector<Part> parts_in_own_job() const {
    std::vector<Part> parts;
    for (const pb::JobRecord& job : allocation_->components()) {
      Part part{parts.size()};
      part.request.set_job(job.id());
      part.request.set_fills_job(true);
      *part.request.mutable_resources() = job.spec().resources();
      parts.push_back(std::move(part));
    }
    return parts;
  }

  Result<std::vector<Part>> parts_in_other_job() const {
    const std::uint32_t job = SPUR_TRY(find_job(*client_, *options_.job));
    // The variables of an ordinary job describe all of it, and so none of several parts.
    const bool describes_first_part = components_.size() == 1 || environment_variable("SLURM_HET_SIZE");
    std::vector<Part> parts;
    for (std::uint32_t component = 0; component < components_.size(); ++component) {
      const SrunOptions& options = components_[component].settings;
      std::vector<std::uint32_t> groups = options.het_groups;
      if (!options.typed("het-group")) groups = {options_.job->het_offset() + component};
      for (const std::uint32_t group : groups) {
        Part part{component, describe_step(options, runs_inside(job) && group == 0 && describes_first_part)};
        part.request.set_job(job);
        if (group > 0) part.request.set_het_offset(group);
        parts.push_back(std::move(part));
      }
    }
    if (parts.empty()) return fail("--het-group names no component");
    // Ranks follow the job's components, whatever their order on the command line.
    std::stable_sort(parts.begin(), parts.end(),
                     [](const Part& a, const Part& b) { return a.request.het_offset() < b.request.het_offset(); });
    return parts;
  }

  // In an ordinary job, the parts of a step are on different nodes of that one job.
  void keep_apart(Part& part, std::span<const pb::StepGrant> earlier) const {
    if (earlier.empty() || earlier.front().job().has_het() || components_[part.component].settings.typed("het-group"))
      return;
    part.request.clear_het_offset();
    std::string& excluded = *part.request.mutable_resources()->mutable_excluded_nodes();
    for (const pb::StepGrant& grant : earlier)
      excluded += (excluded.empty() ? "" : ",") + fold_hosts(grant.step().nodes());
  }

  // Wrappers read these lines.
  void announce(const StepLayout& layout) const {
    for (const StepLayout::Part& part : layout.parts()) {
      const pb::JobRecord& job = part.grant.job();
      std::vector<std::uint32_t> cpus;
      for (const pb::NodeShare& share : job.nodes()) cpus.push_back(share.cpus_size());
      print_notice(invocation_, fmt::format("jobid {}: nodes({}):`{}', cpu counts: {}", job.id(), job.nodes_size(),
                                            fold_hosts(job.nodes()), format_repeats(cpus)));
    }
    for (const StepLayout::Node& node : layout.nodes()) {
      const std::string ranks = format_ranges(node.ranks);
      print_notice(invocation_, fmt::format("launching StepId={} on host {}, {} tasks: {}", layout.name(), node.name,
                                            node.ranks.size(), node.ranks.size() == 1 ? ranks : "[" + ranks + "]"));
    }
  }

  Status tell_plugins(const StepLayout& layout) {
    if (plugins_ == nullptr) return {};
    for (std::uint32_t part = 0; part < layout.parts().size(); ++part) {
      const pb::StepRecord& step = layout.parts()[part].grant.step();
      plugins_->tell_of_job(part, step.job(), step.id());
    }
    if (!SPUR_TRY(plugins_->tell_of_step(layout.first(), layout.ranks(), components_.front().operands))) return {};
    for (std::size_t index = 0; index < components_.size(); ++index)
      recipes_[index] = SPUR_TRY(prepare_tasks(components_[index]));
    return {};
  }

  Result<int> run_step() {
    std::vector<Part> parts = allocation_ ? parts_in_own_job() : SPUR_TRY(parts_in_other_job());
    std::vector<pb::StepGrant> grants;
    if (allocation_ && allocation_->first_step()) grants.push_back(*allocation_->first_step());
    for (Part& part : std::span(parts).subspan(grants.size())) {
      part.request.set_name(step_name(components_[part.component], allocation_.has_value()));
      keep_apart(part, grants);
      grants.push_back(SPUR_TRY(create_step(invocation_, *client_, part.request, options_.immediate, options_.quiet)));
    }
    const StepLayout layout(std::move(grants));
    SPUR_CHECK(tell_plugins(layout));
    run_hook(options_.prolog, layout.first().srun_prolog(), layout);
    if (options_.verbose > 0) announce(layout);

    pb::StepLaunch common;
    common.set_work_dir(recipes_.back().launch.work_dir());
    common.set_torch(options_.torch);
    *common.mutable_mpi() = SPUR_TRY(offer_mpi(options_, layout));
    LocalStreams streams{.label = options_.label, .unbuffered = options_.unbuffered};
    for (std::size_t part = 0; part < parts.size(); ++part) {
      SrunOptions options = components_[parts[part].component].settings;
      options.pty = options_.pty;
      parts[part].launch = common;
      SPUR_CHECK(redirect(options, layout, part, parts[part].launch, streams));
    }
    RunningStep step(invocation_, *client_, layout, std::move(streams), conduct(layout.first()));
    SPUR_CHECK(launch(step, layout, parts));

    const pb::ExitStatus exit = step.follow();
    if (allocation_ && step.interrupted()) allocation_->cancel();
    // The nodes know better why tasks failed, as for want of memory or on a broken GPU, so they are heard first.
    if (allocation_ && shell_status(exit) != 0 && !step.interrupted()) step.await_release();
    if (allocation_) allocation_->give_back(exit);
    step.await_release();
    const bool written = step.flush();
    if (allocation_) allocation_->explain_end();
    run_hook(options_.epilog, layout.first().srun_epilog(), layout);
    return std::max(shell_status(exit), written ? 0 : 1);
  }

  Status launch(RunningStep& step, const StepLayout& layout, const std::vector<Part>& parts) const {
    for (std::size_t part = 0; part < parts.size(); ++part) {
      const std::size_t component = parts[part].component;
      const TaskRecipe& recipe = recipes_[component];
      const SrunOptions& options = components_[component].settings;
      const pb::StepGrant& grant = layout.parts()[part].grant;
      pb::StepLaunch launch = SPUR_TRY(launch_for_part(options, recipe, layout, part, parts[part].launch));
      const std::string copy = SPUR_TRY(copy_program(components_[component], grant, launch));
      SPUR_CHECK(describe_container(invocation_, options, grant, launch));
      for (std::size_t node = 0; node < layout.nodes().size(); ++node) {
        if (layout.nodes()[node].part != part) continue;
        pb::StepLaunch own = launch_for_node(launch, recipe, layout, node, copy);
        offer_display(options, grant.job(), layout.nodes()[node].name, own);
        step.launch(node, std::move(own));
      }
    }
    return {};
  }

  // For --bcast. Returns the pattern of the copies' names, which is empty if there are none.
  Result<std::string> copy_program(const SrunComponent& component, const pb::StepGrant& grant,
                                   const pb::StepLaunch& launch) const {
    if (!component.settings.bcast) return "";
    std::filesystem::path copy = std::filesystem::path(launch.work_dir()) / *component.settings.bcast;
    if (!copy.has_filename()) copy /= fmt::format("slurm_bcast_%j.{}_%N", grant.step().id());
    pb::CreateStep copying;
    copying.set_job(grant.job().id());
    copying.mutable_resources()->set_node_list(fold_hosts(grant.step().nodes()));
    const std::string source = find_program(component.operands.front(), environment_variable("PATH").value_or(""));
    SPUR_CHECK(
        broadcast(invocation_, *client_, std::move(copying), {.source = source, .destination = copy, .replace = true}));
    return copy;
  }

  StepConduct conduct(const pb::StepGrant& grant) const {
    StepConduct conduct{.quiet = options_.quiet,
                        .report_failures = options_.report_failures,
                        .kill_on_bad_exit = options_.kill_on_bad_exit,
                        .wait = options_.wait.value_or(Seconds(grant.wait_seconds())),
                        .survive_node_loss = options_.asked().survive_node_failure(),
                        .exit_as_first_failure = options_.torch};
    if (!conduct.kill_on_bad_exit && (options_.torch || grant.kill_on_bad_exit())) conduct.kill_on_bad_exit = true;
    if (options_.disable_status) conduct.on_interrupt = StepConduct::OnInterrupt::kForward;
    if (options_.quit_on_interrupt) conduct.on_interrupt = StepConduct::OnInterrupt::kQuit;
    return conduct;
  }

  // As in Slurm, how it ends makes no difference to the step.
  void run_hook(const std::optional<std::string>& own, const std::string& of_site, const StepLayout& layout) const {
    const std::string program = own.value_or(plugins_ != nullptr ? of_site : "");
    if (program.empty()) return;
    std::vector<std::string> arguments = components_.front().operands;
    arguments.insert(arguments.begin(), program);
    const Result<Process> hook =
        Process::start_in_foreground({.command = arguments,
                                      .environment = environment_for_hooks(options_, layout).entries(),
                                      .output = STDOUT_FILENO});
    if (!hook) return print_error(invocation_, hook.error());
    hook->reap();
  }

  const Invocation& invocation_;
  const std::vector<SrunComponent> components_;
  const SrunOptions& options_;  // Those of the command as a whole.
  CommandPlugins* plugins_;
  std::vector<TaskRecipe> recipes_;
  std::unique_ptr<ControllerClient> client_;
  std::optional<Allocation> allocation_;
};

Result<int> srun(const Invocation& invocation) {
  fill_standard_descriptors();
  CommandPlugins plugins(invocation, kSrun);
  SPUR_CHECK(plugins.load());
  std::vector<SrunComponent> components = SPUR_TRY(srun_option_table(&plugins).parse(invocation.words));
  const SrunOptions& options = components.back().settings;
  if (options.info_request != InfoRequest::kNone)
    return answer(options.info_request, kSrun, invocation, plugins.added_options());
  if (options.mpi == "list") return list_mpi_types();
  SPUR_CHECK(plugins.finish_options(options.verbose));
  return Srun(invocation, std::move(components), &plugins).run();
}

}  // namespace

Result<int> run_srun(const Invocation& invocation, std::vector<SrunComponent> components) {
  fill_standard_descriptors();
  return Srun(invocation, std::move(components), nullptr).run();
}

constinit const Command kSrun{
    .name = "srun",
    .verb = "run",
    .usage = "[OPTION]... PROGRAM [ARGUMENT]... [: [OPTION]... PROGRAM [ARGUMENT]...]...",
    .summary = "Run a program, with its input and output here",
    .options = [] { return srun_option_table().syntax(); },
    .run = [](const Invocation& invocation) { return own_failure(invocation, srun(invocation)); }};

}  // namespace spur::cli
