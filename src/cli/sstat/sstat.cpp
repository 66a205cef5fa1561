// sstat: what running steps have used so far.
#include "cli/commands.hpp"
#include "cli/list_options.hpp"
#include "cli/listing.hpp"
#include "cli/sacct/history_table.hpp"
#include "syntax/hostlist.hpp"
#include "syntax/job_ids.hpp"

namespace spur::cli {
namespace {

constexpr std::string_view kDefaultSampleFields =
    "JobID,MaxVMSize,MaxVMSizeNode,MaxVMSizeTask,AveVMSize,MaxRSS,MaxRSSNode,MaxRSSTask,AveRSS,MaxPages,MaxPagesNode,"
    "MaxPagesTask,AvePages,MinCPU,MinCPUNode,MinCPUTask,AveCPU,NTasks,AveCPUFreq,ReqCPUFreqMin,ReqCPUFreqMax,"
    "ReqCPUFreqGov,ConsumedEnergy,MaxDiskRead,MaxDiskReadNode,MaxDiskReadTask,AveDiskRead%12,MaxDiskWrite,"
    "MaxDiskWriteNode,MaxDiskWriteTask,AveDiskWrite%12,TRESUsageInAve,TRESUsageInMax,TRESUsageInMaxNode,"
    "TRESUsageInMaxTask,TRESUsageInMin,TRESUsageInMinNode,TRESUsageInMinTask,TRESUsageInTot,TRESUsageOutAve,"
    "TRESUsageOutMax,TRESUsageOutMaxNode,TRESUsageOutMaxTask,TRESUsageOutMin,TRESUsageOutMinNode,TRESUsageOutMinTask,"
    "TRESUsageOutTot";

struct Sstat {
  InfoRequest info_request = InfoRequest::kNone;
  bool list_fields = false;
  bool all_steps = false;
  bool no_convert = false;
  std::optional<std::string> jobs;
  std::optional<std::string> fields;
  ReportStyle style;
};

Status add_pid_fields(Sstat& settings, std::string_view /*value*/) {
  return add_items<&Sstat::fields>(settings, "JobID,Nodelist,Pids");
}

constexpr Option<Sstat> kSstatOptions[] = {
    {"allsteps", 'a', "", "", set_flag<&Sstat::all_steps>, {}, "every running step of a job, and not just the first"},
    {"fields", 0, "FIELDS", "", add_items<&Sstat::fields>, {}, "the same as --format"},
    {"format", 'o', "FIELDS", "", add_items<&Sstat::fields>, {}, "columns as NAME[%[-]WIDTH],..."},
    {"help", 'h', "", "", set_info_request<InfoRequest::kHelp>, {}, "show this help"},
    {"helpformat", 'e', "", "", set_flag<&Sstat::list_fields>, {}, "list the names for --format"},
    {"jobs", 'j', "LIST", "", add_items<&Sstat::jobs>, {}, "jobs or steps, as in 12, 12.0 or 12.batch"},
    {"noconvert", 0, "", "", set_flag<&Sstat::no_convert>, {}, "show sizes in bytes"},
    {"noheader", 'n', "", "", set_no_header, {}, "print no header"},
    {"parsable", 'p', "", "", set_parsable<true>, {}, "put a bar after each field, and cut none"},
    {"parsable2", 'P', "", "", set_parsable<false>, {}, "put a bar between fields, and cut none"},
    {"pidformat", 'i', "", "", add_pid_fields, {}, "show each step's nodes and process ids"},
    {"usage", 0, "", "", set_info_request<InfoRequest::kUsage>, {}, "show how the command is called"},
    {"verbose", 'v', "", "", nullptr, Support::kNoPurpose, "it has nothing more to report"},
    {"version", 'V', "", "", set_info_request<InfoRequest::kVersion>, {}, "show the version"},
};

Result<pb::JobList> fetch_sample(ControllerClient& controller, const pb::JobSelector& selector) {
  pb::Request request;
  *request.mutable_sample_steps()->add_jobs() = selector;
  Result<pb::Reply> reply = controller.call(std::move(request));
  if (reply) return std::move(*reply->mutable_jobs());
  if (reply.error().code != Errc::kNotFound) return fail(reply.error());
  return fail(Error{.code = Errc::kNotFound, .message = fmt::format("couldn't get steps for job {}", selector.job())});
}

std::vector<const pb::StepRecord*> chosen_steps(const pb::JobInfo& info, const pb::JobSelector& selector, bool all) {
  std::vector<const pb::StepRecord*> chosen;
  for (const pb::StepRecord& step : info.steps()) {
    const bool is_first = chosen.empty() && StepId{step.id()} != kBatchStep;
    if (selector.has_step() ? step.id() == selector.step() : all || is_first) chosen.push_back(&step);
  }
  return chosen;
}

Failed nothing_runs(const pb::JobSelector& selector, const pb::JobList& sample) {
  const std::string id = format_job_id(selector);
  if (selector.has_step()) {
    return fail(Error{.code = Errc::kNotFound, .message = fmt::format("StepId={} not found running.", id)});
  }
  Error error{.code = Errc::kNotFound, .message = fmt::format("No steps running for job {}", id)};
  if (!sample.jobs().empty() && !sample.jobs(0).steps().empty()) {
    error.cure = fmt::format("for its script, ask for {}.batch or add --allsteps", id);
  }
  return fail(std::move(error));
}

void warn_of_silent_nodes(const Invocation& invocation, const StepRow& row) {
  std::vector<std::string> silent;
  for (const std::uint32_t index : row.step.unfinished())
    silent.push_back(row.step.nodes(static_cast<int>(index)).node());
  if (silent.empty()) return;
  print_error(invocation, {.message = fmt::format("no answer from {} for StepId={}", fold_hosts(silent), row.step_id()),
                           .cause = "the figures leave out the tasks there"});
}

Status add_samples(const Invocation& invocation, const Sstat& settings, ControllerClient& controller,
                   const pb::JobSelector& selector, HistoryTable& table) {
  const pb::JobList sample = SPUR_TRY(fetch_sample(controller, selector));
  View view;
  view.raw_sizes = settings.no_convert;
  bool any = false;
  for (const pb::JobInfo& info : sample.jobs()) {
    for (const pb::StepRecord* step : chosen_steps(info, selector, settings.all_steps)) {
      const StepRow row({info, view}, *step);
      warn_of_silent_nodes(invocation, row);
      table.add(row);
      any = true;
    }
  }
  if (!any) return nothing_runs(selector, sample);
  return {};
}

Result<int> run_sstat(const Invocation& invocation) {
  Sstat settings;
  const auto operands = SPUR_TRY(parse_options(kSstatOptions, invocation.words, Operands::kAnywhere, settings));
  if (settings.info_request != InfoRequest::kNone) return answer(settings.info_request, kSstat, invocation);
  if (settings.list_fields) return print_output(list_field_names(names_of(sample_fields())));
  for (const std::string& operand : operands) SPUR_CHECK(add_items<&Sstat::jobs>(settings, operand));
  if (!settings.jobs) return fail("You didn't give me any jobs to stat.");

  const pb::JobFilter filter = *SPUR_TRY(to_filter({.jobs = settings.jobs}));
  const std::string format = settings.fields.value_or(std::string(kDefaultSampleFields));
  HistoryTable table = SPUR_TRY(HistoryTable::create(sample_fields(), format, settings.style));
  const std::unique_ptr<ControllerClient> controller = SPUR_TRY(ControllerClient::open());
  int status = 0;
  for (const pb::JobSelector& selector : filter.jobs()) {
    const Status added = add_samples(invocation, settings, *controller, selector, table);
    if (added) continue;
    if (added.error().code == Errc::kUnreachable) return fail(added.error());
    print_error(invocation, added.error());
    // As in Slurm, a step that has just ended does not fail the script that was watching it.
    if (added.error().code != Errc::kNotFound) status = 1;
  }
  return std::max(status, SPUR_TRY(table.text().and_then(print_output)));
}

}  // namespace

constinit const Command kSstat{.name = "sstat",
                               .usage = "[OPTION]... -j JOB[.STEP][,...]",
                               .summary = "Show what running steps have used so far",
                               .options = [] { return syntax_of(kSstatOptions); },
                               .details = [] { return "Fields:\n" + describe_fields(names_of(sample_fields())); },
                               .run = run_sstat};

}  // namespace spur::cli
