// sbcast: copies a file to each of a job's nodes. It is a step whose tasks write their input to the file, so the copy
// is made with the job's rights and no others.
#include <sys/stat.h>

#include <filesystem>

#include "base/file.hpp"
#include "cli/run/commands.hpp"
#include "cli/run/running_step.hpp"
#include "cli/run/step_request.hpp"
#include "model/job_state.hpp"
#include "syntax/hostlist.hpp"
#include "syntax/job_ids.hpp"

namespace spur::cli {
namespace {

struct SbcastOptions {
  Inquiry inquiry = Inquiry::kNone;
  std::string job;
  std::string nodes;
  bool force = false;
  bool preserve = false;
  bool verbose = false;
};

// clang-format off
constexpr Option<SbcastOptions> kSbcastRows[] = {
    {.name = "jobid", .letter = 'j', .value = "JOB[.STEP]", .env = "SLURM_JOB_ID", .set = set_text<&SbcastOptions::job>,
     .help = "copy to the nodes of this job, or of one of its steps"},
    {.name = "nodelist", .letter = 'w', .value = "NODES", .set = set_text<&SbcastOptions::nodes>,
     .help = "copy only to these of the job's nodes"},
    {.name = "force", .letter = 'f', .env = "SBCAST_FORCE", .set = set_flag<&SbcastOptions::force>,
     .help = "replace a file that is already there"},
    {.name = "preserve", .letter = 'p', .env = "SBCAST_PRESERVE", .set = set_flag<&SbcastOptions::preserve>,
     .help = "keep the file's times as well as its mode"},
    {.name = "verbose", .letter = 'v', .set = set_flag<&SbcastOptions::verbose>, .help = "say what goes where"},
    {.name = "compress", .letter = 'C', .value = "[TYPE]", .support = Support::kNoPurpose,
     .help = "files are sent as they are"},
    {.name = "fanout", .letter = 'F', .value = "N", .support = Support::kNoPurpose, .help = "each node is sent its own copy"},
    {.name = "treewidth", .value = "N", .support = Support::kNoPurpose, .help = "each node is sent its own copy"},
    {.name = "size", .letter = 's', .value = "SIZE", .support = Support::kNoPurpose, .help = "files are sent as a stream"},
    {.name = "timeout", .letter = 't', .value = "SECONDS", .support = Support::kNoPurpose,
     .help = "a slow node is waited for"},
    {.name = "exclude", .value = "PATHS", .support = Support::kNoPurpose, .help = "no libraries are sent"},
    {.name = "send-libs", .value = "[yes|no]", .support = Support::kUnsupported, .help = "send each library by name"},
    {.name = "no-allocation", .letter = 'Z', .support = Support::kUnsupported,
     .help = "nothing is written to a node outside a job"},
    {.name = "help", .letter = 'h', .set = set_inquiry<Inquiry::kHelp>, .help = "show this help"},
    {.name = "usage", .set = set_inquiry<Inquiry::kUsage>, .help = "show the form of the command"},
    {.name = "version", .letter = 'V', .set = set_inquiry<Inquiry::kVersion>, .help = "show the version"},
};
// clang-format on

std::int64_t to_nanoseconds(const timespec& time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; }

Result<pb::Delivery> describe_delivery(const SbcastOptions& options, int file, const std::filesystem::path& source,
                                       std::filesystem::path destination) {
  struct stat facts {};
  if (::fstat(file, &facts) != 0) return fail_errno(source.native());
  if (!S_ISREG(facts.st_mode)) return fail("{}: not a regular file", source.native());
  if (!destination.has_filename()) destination /= source.filename();
  pb::Delivery delivery;
  std::error_code error;
  delivery.set_path(std::filesystem::absolute(destination, error));
  if (error) return fail("{}: {}", destination.native(), error.message());
  delivery.set_size(facts.st_size);
  delivery.set_mode(facts.st_mode & ACCESSPERMS);
  delivery.set_replace(options.force);
  if (options.preserve) {
    delivery.set_access_time_ns(to_nanoseconds(facts.st_atim));
    delivery.set_modification_time_ns(to_nanoseconds(facts.st_mtim));
  }
  return delivery;
}

Result<pb::CreateStep> describe_copying_step(const SbcastOptions& options, ControllerClient& client) {
  const auto jobs = parse_job_ids(options.job);
  if (!jobs || jobs->size() != 1) return fail("Invalid --jobid specification \"{}\"", options.job);
  const pb::JobSelector& job = jobs->front();
  pb::CreateStep step;
  step.set_job(SPUR_TRY(find_job(client, job)));
  if (job.has_het_offset()) step.set_het_offset(job.het_offset());
  step.set_name("sbcast");
  step.set_external_launcher(true);
  step.mutable_resources()->set_tasks_per_node(1);
  if (!options.nodes.empty()) {
    step.mutable_resources()->set_node_list(options.nodes);
  } else if (job.has_step()) {
    pb::Request request;
    *request.mutable_join_step()->mutable_step() = job;
    step.mutable_resources()->set_node_list(fold_hosts(SPUR_TRY(client.call(request)).step().step().nodes()));
  }
  return step;
}

Result<int> sbcast(const Invocation& invocation) {
  SbcastOptions options;
  const auto operands = SPUR_TRY(parse_options(kSbcastRows, invocation.words, Operands::kAnywhere, options));
  if (options.inquiry != Inquiry::kNone) return answer(options.inquiry, kSbcastCommand, invocation);
  if (operands.size() != 2) return fail("Need two file names, have {} names", operands.size());
  if (options.job.empty()) {
    return fail(Error{.message = "Need a job id to run this command", .cure = "run it inside a job, or give --jobid"});
  }
  const UniqueFd file = SPUR_TRY(open_file(operands[0], O_RDONLY | O_NONBLOCK));
  pb::StepLaunch launch;
  *launch.mutable_delivery() = SPUR_TRY(describe_delivery(options, file.get(), operands[0], operands[1]));
  launch.set_work_dir("/");

  const auto client = SPUR_TRY(ControllerClient::open());
  const pb::CreateStep request = SPUR_TRY(describe_copying_step(options, *client));
  const StepLayout layout({SPUR_TRY(create_step(invocation, *client, request, std::nullopt, true))});
  if (options.verbose) {
    print_notice(invocation, fmt::format("sending {} bytes to {} on {}", launch.delivery().size(),
                                         launch.delivery().path(), layout.node_list()));
  }
  RunningStep step(invocation, *client, layout, {.input = file.get()},
                   {.quiet = true, .on_interrupt = StepConduct::OnInterrupt::kQuit});
  for (std::size_t node = 0; node < layout.nodes().size(); ++node) step.launch(node, launch);
  const int status = shell_status(step.follow());
  step.await_release();
  step.flush();
  return status == 0 ? 0 : 1;
}

}  // namespace

const Command kSbcastCommand{.name = "sbcast",
                             .usage = "[OPTION]... SOURCE DESTINATION",
                             .summary = "Copy a file to the nodes of a job.",
                             .options = [] { return syntax_of(kSbcastRows); },
                             .run = sbcast};

}  // namespace spur::cli
