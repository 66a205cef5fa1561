// squeue: the jobs that wait and run, or their steps.
#include "cli/commands.hpp"
#include "cli/listing.hpp"
#include "client/queries.hpp"
#include "syntax/times.hpp"
#include "views/fields/queue_fields.hpp"
#include "views/json/documents.hpp"
#include "views/rows/job_choice.hpp"

namespace spur::cli {
namespace {

struct Squeue : ListingSettings, JobChoice {
  bool each_task = false;
  bool each_partition = false;
  bool expand_patterns = false;
  bool not_me = false;
  bool only_state = false;
  bool start = false;
  std::optional<std::string> steps;
  std::optional<Seconds> running_over;
  std::optional<Seconds> running_under;
};

template <std::optional<Seconds> Squeue::*Bound>
Status set_run_time(Squeue& settings, std::string_view value) {
  settings.*Bound = Minutes{SPUR_TRY(parse_time_limit(value))};
  return {};
}

// Some names are longer than the manual's, because Slurm takes those too and the manual's abbreviate them.
constexpr Option<Squeue> kSqueueOptions[] = {
    {"accounts", 'A', "LIST", "SQUEUE_ACCOUNT", set_text<&Squeue::accounts>, {}, "only jobs of these accounts"},
    {"all", 'a', "", "SQUEUE_ALL", set_flag<&Squeue::with_hidden>, {}, "also jobs in hidden partitions"},
    {"array", 'r', "", "SQUEUE_ARRAY", set_flag<&Squeue::each_task>, {}, "a row for each task of an array"},
    {"clusters", 'M', "LIST", "SLURM_CLUSTERS", set_text<&Squeue::clusters>, {}, "this cluster's name, or all"},
    {"expand-patterns", 0, "", "", set_flag<&Squeue::expand_patterns>, {}, "fill in %j and its kin in file names"},
    {"federation", 0, "", "", nullptr, Support::kNoPurpose, "there is one cluster"},
    {"Format",
     'O',
     "FIELDS",
     "SQUEUE_FORMAT2",
     set_format<Format::Kind::kNames>,
     {},
     "columns as NAME[:[.][WIDTH][SUFFIX]],..."},
    {"format",
     'o',
     "FORMAT",
     "SQUEUE_FORMAT",
     set_format<Format::Kind::kLetters>,
     {},
     "columns as %[[.]WIDTH]LETTER, among other text"},
    {"help", 0, "", "", set_info_request<InfoRequest::kHelp>, {}, "show this help"},
    {"helpFormat", 0, "", "", set_flag<&Squeue::list_names>, {}, "list the names for --Format"},
    {"helpformat", 0, "", "", set_flag<&Squeue::list_letters>, {}, "list the letters for --format"},
    {"helpstate", 0, "", "", set_flag<&Squeue::list_states>, {}, "list the states for --states"},
    {"hide", 0, "", "", set_hide, {}, "undo --all"},
    {"iterate", 'i', "SECONDS", "", set_interval, {}, "show the list again at this interval"},
    {"jobs", 'j', "[LIST]", "", set_text<&Squeue::jobs>, {}, "only these jobs"},
    {"json", 0, "[VERSION]", "", set_json, {}, "print JSON"},
    {"licenses",
     'L',
     "LIST",
     "SQUEUE_LICENSES",
     set_text<&Squeue::licenses>,
     {},
     "only jobs that ask for these licenses"},
    {"local", 0, "", "", nullptr, Support::kNoPurpose, "there is one cluster"},
    {"long", 'l', "", "", set_flag<&Squeue::long_format>, {}, "also show time limits, and states in full"},
    {"me", 0, "", "", set_own_user, {}, "only your own jobs"},
    {"name", 'n', "LIST", "SQUEUE_NAMES", set_text<&Squeue::names>, {}, "only jobs with these names"},
    {"noconvert", 0, "", "", set_flag<&Squeue::no_convert>, {}, "show memory in megabytes"},
    {"nodelist", 'w', "HOSTS", "", set_text<&Squeue::nodes>, {}, "only jobs on these nodes"},
    {"node", 0, "HOSTS", "", set_text<&Squeue::nodes>, {}, "the same as --nodelist"},
    {"nodes", 0, "HOSTS", "", set_text<&Squeue::nodes>, {}, "the same as --nodelist"},
    {"noheader", 'h', "", "", set_flag<&Squeue::no_header>, {}, "print no header"},
    {"notme", 0, "", "", set_flag<&Squeue::not_me>, {}, "only other users' jobs"},
    {"only-job-state",
     0,
     "",
     "",
     set_flag<&Squeue::only_state>,
     {},
     "show only ids and states, unless a format is given"},
    {"partitions", 'p', "LIST", "SQUEUE_PARTITION", set_text<&Squeue::partitions>, {}, "only jobs in these partitions"},
    {"priority",
     'P',
     "",
     "SQUEUE_PRIORITY",
     set_flag<&Squeue::each_partition>,
     {},
     "a row for each partition that a job waits in"},
    {"qos", 'q', "LIST", "SQUEUE_QOS", set_text<&Squeue::qos>, {}, "only jobs with these qualities of service"},
    {"reservation", 'R', "LIST", "", set_text<&Squeue::reservations>, {}, "only jobs in these reservations"},
    {"running-over", 0, "TIME", "", set_run_time<&Squeue::running_over>, {}, "only jobs that have run for longer"},
    {"running-under", 0, "TIME", "", set_run_time<&Squeue::running_under>, {}, "only jobs that have run for less long"},
    {"sibling", 0, "", "", nullptr, Support::kNoPurpose, "there is one cluster"},
    {"sort",
     'S',
     "KEYS",
     "SQUEUE_SORT",
     set_text<&Squeue::sort>,
     {},
     "order by these fields; a minus sign reverses one"},
    {"start", 0, "", "", set_flag<&Squeue::start>, {}, "show when and where pending jobs should start"},
    {"states", 't', "LIST", "SQUEUE_STATES", set_text<&Squeue::states>, {}, "only jobs in these states, or all"},
    {"steps", 's', "[LIST]", "", set_text<&Squeue::steps>, {}, "show steps, or these steps, in place of jobs"},
    {"usage", 0, "", "", set_info_request<InfoRequest::kUsage>, {}, "show how the command is called"},
    {"users", 'u', "LIST", "SQUEUE_USERS", set_text<&Squeue::users>, {}, "only jobs of these users"},
    {"verbose", 'v', "", "", nullptr, Support::kNoPurpose, "it has nothing more to report"},
    {"version", 'V', "", "", set_info_request<InfoRequest::kVersion>, {}, "show the version"},
    {"yaml", 0, "[VERSION]", "", nullptr, Support::kUnsupported, "YAML parsers read the output of --json"},
};

// The values of -j and -s are optional, so one that follows a space arrives as an operand.
Status take_id_operands(Squeue& settings, std::span<const std::string> operands) {
  if (settings.jobs == "" && operands.empty()) settings.jobs.reset();
  for (std::optional<std::string>* list : {&settings.jobs, &settings.steps}) {
    if (*list != "" || operands.empty()) continue;
    *list = operands.front();
    operands = operands.subspan(1);
  }
  if (!operands.empty()) {
    return fail(Error{.message = fmt::format("Unrecognized option: {}", operands.front()),
                      .cure = "to choose jobs, give their ids to -j with commas between them"});
  }

  if (!settings.steps.value_or("").empty()) settings.jobs = settings.steps;
  return {};
}

Format default_queue_format(const Squeue& settings) {
  if (settings.steps) return {.text = "%.15i %.8j %.9P %.8u %.9M %N"};
  if (settings.only_state) return {.text = "%.18i %.2t"};
  if (settings.start) return {.text = "%.18i %.9P %.8j %.8u %.2t %.19S %.6D %20Y %R"};
  if (settings.long_format) return {.text = "%.18i %.9P %.8j %.8u %.8T %.10M %.9l %.6D %R"};
  return settings.usual_format.value_or(Format{.text = "%.18i %.9P %.8j %.8u %.2t %.10M %.6D %R"});
}

void fill_in_defaults(Squeue& settings) {
  if (!settings.format) settings.format = default_queue_format(settings);
  // The controller goes by job number, and that would put an array's last task before its others.
  settings.sort = settings.sort.value_or(settings.steps ? "P" : settings.start ? "S" : "P,t,-p") + ",i";
  if (!settings.states) settings.states = settings.start ? "PD" : settings.steps ? "R,S,CG" : "PD,R,S,CG";
}

// Fetches the chosen jobs, and says which of their rows are to be shown.
class QueueReader {
 public:
  QueueReader(const Squeue& settings, std::optional<pb::JobFilter> filter)
      : settings_(settings), filter_(std::move(filter)) {}

  Status read(ControllerClient& controller, View& view, bool with_forecast,
              const std::function<void(const JobRow&)>& visit) const {
    if (!filter_) return {};
    pb::ListJobs query;
    *query.mutable_filter() = *filter_;
    query.set_nodes_must_exist(true);
    query.set_with_steps(settings_.steps.has_value());
    query.set_with_hidden(settings_.with_hidden || !filter_->jobs().empty());
    query.set_must_exist(filter_->jobs_size() == 1);
    query.set_with_forecast(with_forecast);
    view.expand_patterns = settings_.expand_patterns;
    const JobVisitor visit_task = [&](const pb::JobInfo& info) { visit_partitions({info, view}, visit); };
    const Status status = visit_queue(controller, std::move(query), view, [&](const pb::JobInfo& info) {
      if (!admits({info, view})) return;
      settings_.each_task ? for_each_task(info, visit_task) : visit_task(info);
    });
    if (!status && status.error().message.starts_with("Invalid node name"))
      return fail_in("squeue: error", status.error());
    return status ? status : fail_in("slurm_load_jobs error", status.error());
  }

  Status read(ControllerClient& controller, View& view, bool with_forecast,
              const std::function<void(const StepRow&)>& visit) const {
    const StepChoice steps(filter_.value_or(pb::JobFilter()));
    const std::function<void(const JobRow&)> visit_steps = [&](const JobRow& row) {
      for (const pb::StepRecord& step : row.info.steps()) {
        if (steps.admits(row.job, step.id())) visit({row, step});
      }
    };
    return read(controller, view, with_forecast, visit_steps);
  }

 private:
  bool admits(const JobRow& row) const {
    if (settings_.not_me && row.job.uid() == own_uid_) return false;
    if (settings_.running_over && row.time_used() <= *settings_.running_over) return false;
    return !settings_.running_under || (row.has_started() && row.time_used() < *settings_.running_under);
  }

  void visit_partitions(const JobRow& row, const std::function<void(const JobRow&)>& visit) const {
    if (!settings_.each_partition) return visit(row);
    const auto& chosen = filter_->partitions();
    pb::JobInfo copy = row.info;
    for (const std::string& partition : split_list(row.partition())) {
      if (!chosen.empty() && std::find(chosen.begin(), chosen.end(), partition) == chosen.end()) continue;
      copy.mutable_record()->set_partition(partition);
      visit({copy, row.view});
    }
  }

  const Squeue& settings_;
  std::optional<pb::JobFilter> filter_;
  uid_t own_uid_ = own_uid();
};

template <class Row>
Result<int> list_queue(const Invocation& invocation, const Squeue& settings, Fields<Row> fields) {
  using Visit = std::function<void(const Row&)>;
  if (const auto help = answer_listing_help(settings, names_of(fields), job_state_names())) return print_output(*help);
  const QueueReader reader(settings, SPUR_TRY(to_filter(settings)));
  if (settings.json) {
    return run_listing(invocation, settings,
                       [&](ControllerClient& controller, View& view, const PrintPart& print) -> Result<std::string> {
                         JsonDocument document(settings.steps ? "steps" : "jobs", print);
                         SPUR_CHECK(reader.read(controller, view, true,
                                                Visit([&](const Row& row) { document.add(queue_json(row)); })));
                         return document.finish(view);
                       });
  }
  const Table<Row> blank = SPUR_TRY(Table<Row>::create(fields, *settings.format, *settings.sort));
  complain_of_unknown_letters(invocation, blank.layout());
  return run_listing(invocation, settings,
                     [&](ControllerClient& controller, View& view, const PrintPart& print) -> Result<std::string> {
                       Table<Row> table = blank;
                       SPUR_CHECK(reader.read(controller, view, table.uses(Trait::kForecast),
                                              Visit([&](const Row& row) { table.add(row); })));
                       return table.text(!settings.no_header, print);
                     });
}

Result<int> run_squeue(const Invocation& invocation) {
  Squeue settings;
  const auto operands = SPUR_TRY(parse_listing_options(kSqueueOptions, invocation, settings));
  if (settings.info_request != InfoRequest::kNone) return answer(settings.info_request, kSqueue, invocation);
  SPUR_CHECK(take_id_operands(settings, operands));
  fill_in_defaults(settings);
  return settings.steps ? list_queue(invocation, settings, step_fields())
                        : list_queue(invocation, settings, queue_fields());
}

std::string describe_queue_fields() {
  return fmt::format("Fields of jobs:\n{}\nFields of steps:\n{}", describe_fields(names_of(queue_fields())),
                     describe_fields(names_of(step_fields())));
}

}  // namespace

constinit const Command kSqueue{.name = "squeue",
                                .verb = "queue",
                                .usage = "[OPTION]...",
                                .summary = "List the jobs that wait and run",
                                .options = [] { return syntax_of(kSqueueOptions); },
                                .details = describe_queue_fields,
                                .run = run_squeue};

}  // namespace spur::cli
