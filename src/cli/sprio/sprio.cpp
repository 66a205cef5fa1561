// sprio: the parts of each waiting job's priority.
#include "cli/commands.hpp"
#include "cli/listing.hpp"
#include "client/queries.hpp"
#include "syntax/tres.hpp"
#include "views/rows/job_choice.hpp"

namespace spur::cli {
namespace {

using Parts = pb::PriorityParts;

struct Sprio : ListingSettings, JobChoice {
  bool normalized = false;
  bool weights = false;
};

// The list may also be the next word.
Status set_priority_jobs(Sprio& settings, std::string_view value) {
  if (!value.empty()) settings.jobs = value;
  return {};
}

constexpr Option<Sprio> kSprioOptions[] = {
    {"autocomplete", 0, "WORD", "", nullptr, Support::kUnsupported, "Spur installs its own completion for bash"},
    {"clusters", 'M', "NAME", "SLURM_CLUSTERS", set_text<&Sprio::clusters>, {}, "this cluster's name"},
    {"federation", 0, "", "", nullptr, Support::kNoPurpose, "there is one cluster"},
    {"format",
     'o',
     "FORMAT",
     "SPRIO_FORMAT",
     set_format<Format::Kind::kLetters>,
     {},
     "the columns, as in \"%.15i %.10Y\""},
    {"help", 0, "", "", set_info_request<InfoRequest::kHelp>, {}, "show this help"},
    {"helpformat", 0, "", "", set_flag<&Sprio::list_letters>, {}, "list the letters of --format"},
    {"jobs", 'j', "[LIST]", "", set_priority_jobs, {}, "only these jobs"},
    {"local", 0, "", "", nullptr, Support::kNoPurpose, "there is one cluster"},
    {"long", 'l', "", "", set_flag<&Sprio::long_format>, {}, "show every part, with a weight or without"},
    {"noheader", 'h', "", "", set_flag<&Sprio::no_header>, {}, "print no header"},
    {"norm", 'n', "", "", set_flag<&Sprio::normalized>, {}, "show the factors, from 0 to 1, without their weights"},
    {"partition", 'p', "LIST", "", set_text<&Sprio::partitions>, {}, "only in these partitions"},
    {"sibling", 0, "", "", nullptr, Support::kNoPurpose, "there is one cluster"},
    {"sort", 'S', "KEYS", "", set_text<&Sprio::sort>, {}, "order by these letters; - before one reverses it"},
    {"usage", 0, "", "", set_info_request<InfoRequest::kUsage>, {}, "show how the command is called"},
    {"user", 'u', "LIST", "", set_text<&Sprio::users>, {}, "only these users' jobs"},
    {"users", 0, "LIST", "", set_text<&Sprio::users>, {}, "the same as --user"},
    {"verbose", 'v', "", "", nullptr, Support::kNoPurpose, "it has nothing more to report"},
    {"version", 'V', "", "", set_info_request<InfoRequest::kVersion>, {}, "show the version"},
    {"weights", 'w', "", "", set_flag<&Sprio::weights>, {}, "show the weights, in place of jobs"},
};

// A job in one of its partitions, or with no job the weights.
struct PriorityRow {
  const pb::JobRecord* job;
  const Parts& parts;
  const View& view;
};

Cell decimal_cell(double number, int places) {
  return Cell::Ranked{static_cast<std::int64_t>(std::clamp(number, -9e6, 9e6) * 1e12),
                      fmt::format("{:.{}f}", number, places)};
}

template <const Parts::Part& (Parts::*Get)() const>
Cell weighted_part(const PriorityRow& row) {
  return static_cast<std::int64_t>((row.parts.*Get)().weighted());
}

template <const Parts::Part& (Parts::*Get)() const>
Cell factor_of_part(const PriorityRow& row) {
  return row.job == nullptr ? weighted_part<Get>(row) : decimal_cell((row.parts.*Get)().factor(), 7);
}

template <bool Weighted>
Cell tres_parts(const PriorityRow& row) {
  std::vector<const Parts::TresPart*> parts;
  for (const Parts::TresPart& part : row.parts.tres()) parts.push_back(&part);
  std::sort(parts.begin(), parts.end(),
            [](const auto* a, const auto* b) { return tres_comes_before(a->tres(), b->tres()); });
  std::vector<std::string> terms;
  double sum = 0;
  for (const Parts::TresPart* one : parts) {
    const bool weighted = Weighted || row.job == nullptr;
    const double number = weighted ? one->part().weighted() : one->part().factor();
    if (number != 0) terms.push_back(fmt::format("{}={:.{}f}", one->tres(), number, weighted ? 0 : 2));
    sum += number;
  }
  return Cell::Ranked{static_cast<std::int64_t>(sum * 1e6), join(terms, ",")};
}

// For what the row of weights leaves empty.
template <Cell (*Of)(const PriorityRow&)>
Cell if_job(const PriorityRow& row) {
  return row.job == nullptr ? Cell("") : Of(row);
}

Cell priority_user(const PriorityRow& row) { return row.view.user(row.job->uid(), row.job->user()); }
Cell priority_account(const PriorityRow& row) { return row.job->spec().account(); }
Cell priority_qos(const PriorityRow& row) { return row.job->spec().qos(); }
Cell priority_nice(const PriorityRow& row) { return row.job->spec().nice(); }
Cell priority_whole(const PriorityRow& row) { return row.parts.priority(); }
Cell priority_fraction(const PriorityRow& row) { return Cell::Fraction{row.parts.priority()}; }

constexpr Field<PriorityRow> kPriorityFields[] = {
    {"JobID",
     {'i', "JOBID"},
     "the job's number",
     [](const PriorityRow& r) { return r.job != nullptr ? Cell(r.job->id()) : Cell("Weights"); }},
    {"Partition",
     {'r', "PARTITION"},
     "a job has a row for each of its partitions",
     [](const PriorityRow& r) -> Cell { return r.parts.partition(); }},
    {"Cluster", {'c', "CLUSTER"}, "the cluster's name", [](const PriorityRow& r) -> Cell { return r.view.cluster; }},
    {"User", {'u', "USER"}, "the job's user", if_job<priority_user>, Trait::kWholeRecord},
    {"Account", {'o', "ACCOUNT"}, "its account", if_job<priority_account>, Trait::kWholeRecord},
    {"QOSName", {'n', "QOSNAME"}, "its QOS", if_job<priority_qos>, Trait::kWholeRecord},
    {"Priority", {'Y', "PRIORITY"}, "the sum", if_job<priority_whole>},
    {"PriorityFactor", {'y', "PRIORITY"}, "the sum over the largest that there can be", if_job<priority_fraction>},
    {"Site",
     {'S', "SITE"},
     "what an administrator has added",
     [](const PriorityRow& r) -> Cell { return r.job != nullptr ? r.job->spec().site_factor() : 1; }},
    {"Nice", {'N', "NICE"}, "what its user has taken off", if_job<priority_nice>, Trait::kWholeRecord},
    {"Age", {'A', "AGE"}, "for the time that it has waited", weighted_part<&Parts::age>},
    {"AgeFactor", {'a', "AGE"}, "the same, before its weight", factor_of_part<&Parts::age>},
    {"Assoc", {'B', "ASSOC"}, "for its association's Priority", weighted_part<&Parts::association>},
    {"AssocFactor", {'b', "ASSOC"}, "the same, before its weight", factor_of_part<&Parts::association>},
    {"FairShare", {'F', "FAIRSHARE"}, "for its association's fair share", weighted_part<&Parts::fair_share>},
    {"FairShareFactor", {'f', "FAIRSHARE"}, "the same, before its weight", factor_of_part<&Parts::fair_share>},
    {"JobSize", {'J', "JOBSIZE"}, "for its size", weighted_part<&Parts::job_size>},
    {"JobSizeFactor", {'j', "JOBSIZE"}, "the same, before its weight", factor_of_part<&Parts::job_size>},
    {"PartitionPart",
     {'P', "PARTITION"},
     "for the partition's PriorityJobFactor",
     weighted_part<&Parts::partition_part>},
    {"PartitionFactor", {'p', "PARTITION"}, "the same, before its weight", factor_of_part<&Parts::partition_part>},
    {"QOS", {'Q', "QOS"}, "for its QOS's Priority", weighted_part<&Parts::qos>},
    {"QOSFactor", {'q', "QOS"}, "the same, before its weight", factor_of_part<&Parts::qos>},
    {"TRES", {'T', "TRES"}, "for each TRES that has a weight", tres_parts<true>},
    {"TRESFactor", {'t', "TRES"}, "the same, before the weights", tres_parts<false>},
};

std::vector<FieldName> priority_field_names() { return names_of(kPriorityFields); }

// A column for each part that has a weight.
std::string usual_priority_format(const Sprio& settings, const Parts& weights) {
  const bool all = settings.long_format;
  const bool plain = settings.normalized;
  std::string format = "%.15i %9r";
  if (all || settings.users) format += " %.8u";
  if (all && !plain) format += " %.8o";
  format += plain ? " %10y" : " %.10Y %.10S";
  const auto add = [&](const Parts::Part& weight, char factor, char weighted) {
    if (all || weight.weighted() != 0) format += fmt::format(" %{}10{}", plain ? "" : ".", plain ? factor : weighted);
  };
  add(weights.age(), 'a', 'A');
  add(weights.association(), 'b', 'B');
  add(weights.fair_share(), 'f', 'F');
  add(weights.job_size(), 'j', 'J');
  add(weights.partition_part(), 'p', 'P');
  if (all && !plain) format += " %.10n";
  add(weights.qos(), 'q', 'Q');
  if (all && !plain) format += " %.11N";
  if (all || !weights.tres().empty()) format += plain ? " %20t" : " %.20T";
  return format;
}

Result<Parts> fetch_priority_weights(ControllerClient& controller, View& view) {
  pb::Request request;
  request.mutable_list_jobs()->set_with_priorities(true);
  request.mutable_list_jobs()->mutable_filter()->add_jobs();  // No job has the id 0.
  const pb::Reply reply = SPUR_TRY(controller.call(std::move(request)));
  view.cluster = reply.jobs().cluster();
  return reply.jobs().priority_weights();
}

// Whether there were any.
Result<bool> add_waiting_jobs(ControllerClient& controller, const Sprio& settings, View& view,
                              Table<PriorityRow>& table) {
  pb::ListJobs query;
  *query.mutable_filter() = SPUR_TRY(to_filter(settings)).value();
  query.mutable_filter()->add_states(pb::JOB_PENDING);
  query.set_with_priorities(true);
  // Only the whole record says which of an array's tasks an id has picked.
  query.set_brief_records(query.filter().jobs().empty() && !table.uses(Trait::kWholeRecord));
  const std::set<std::string> partitions(query.filter().partitions().begin(), query.filter().partitions().end());
  bool any = false;
  SPUR_CHECK(visit_queue(controller, query, view, [&](const pb::JobInfo& info) {
    for (const Parts& parts : info.priorities()) {
      if (!partitions.empty() && !partitions.contains(parts.partition())) continue;
      table.add({&info.record(), parts, view});
      any = true;
    }
  }));
  return any;
}

Result<int> run_sprio(const Invocation& invocation) {
  Sprio settings;
  const auto operands = SPUR_TRY(parse_options(kSprioOptions, invocation.words, Operands::kAnywhere, settings));
  if (settings.info_request != InfoRequest::kNone) return answer(settings.info_request, kSprio, invocation);
  if (settings.list_letters) return print_output(list_field_letters(priority_field_names()));
  if (operands.size() > (settings.jobs ? 0 : 1)) return fail("Unrecognized option: {}", operands.back());
  if (!operands.empty()) settings.jobs = operands.front();

  const std::unique_ptr<ControllerClient> controller = SPUR_TRY(ControllerClient::open(settings.clusters));
  View view;
  const Parts weights = SPUR_TRY(fetch_priority_weights(*controller, view));
  const Format format = settings.format.value_or(Format{.text = usual_priority_format(settings, weights)});
  auto table = SPUR_TRY(Table<PriorityRow>::create(kPriorityFields, format, settings.sort.value_or("") + ",i"));
  complain_of_unknown_letters(invocation, table.layout());
  if (settings.weights) {
    table.add({nullptr, weights, view});
  } else if (!SPUR_TRY(add_waiting_jobs(*controller, settings, view, table)) && (settings.jobs || settings.users)) {
    return print_output("Unable to find jobs matching user/id(s) specified\n");
  }
  return print_output(SPUR_TRY(table.text(!settings.no_header, print_part)));
}

}  // namespace

constinit const Command kSprio{.name = "sprio",
                               .usage = "[OPTION]...",
                               .summary = "Show what the priority of each waiting job is made of",
                               .options = [] { return syntax_of(kSprioOptions); },
                               .details = [] { return "Fields:\n" + describe_fields(priority_field_names()); },
                               .run = run_sprio};

}  // namespace spur::cli
