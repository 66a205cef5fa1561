// The values of options and keys.
#include "cli/srun/task_binding.hpp"
#include "syntax/arrays.hpp"
#include "syntax/constraint.hpp"
#include "syntax/cron_schedule.hpp"
#include "syntax/dependencies.hpp"
#include "syntax/distribution.hpp"
#include "syntax/file_pattern.hpp"
#include "syntax/gres.hpp"
#include "syntax/hostlist.hpp"
#include "syntax/job_ids.hpp"
#include "syntax/licenses.hpp"
#include "syntax/signals.hpp"
#include "syntax/sizes.hpp"
#include "syntax/times.hpp"
#include "syntax/tres.hpp"
#include "targets.hpp"
#include "views/table/layout.hpp"
#include "views/table/report.hpp"

namespace spur::fuzz {
namespace {

// What was read must print as a text that reads, and then prints the same.
template <class Parse, class Print>
bool reads_back(std::string_view input, Parse parse, Print print) {
  const auto value = parse(input);
  if (!is_accepted(value)) return false;
  const std::string printed = print(*value);
  const auto again = parse(printed);
  SPUR_ASSERT(again && print(*again) == printed);
  return true;
}

template <auto Parse, auto Print>
bool reads_back(std::string_view input) {
  return reads_back(input, Parse, Print);
}

template <class Items, class Print>
std::string print_each(const Items& items, Print print) {
  std::string list;
  for (const auto& item : items) list += (list.empty() ? "" : ",") + print(item);
  return list;
}

bool read_host_list(std::string_view input) {
  const auto names = expand_hosts(input);
  if (is_accepted(names)) SPUR_ASSERT(expand_hosts(fold_hosts(*names)) == names.value());
  return names.has_value();
}

bool read_array(std::string_view input) {
  return reads_back(input, parse_array, [](const ArraySpec& spec) { return format_array(spec.tasks, spec.throttle); });
}

bool read_constraint(std::string_view input) {
  const Result<Constraint> constraint = parse_constraint(input);
  if (constraint) constraint->each_node.holds(constraint->features);
  return is_accepted(constraint);
}

bool read_cron_schedule(std::string_view input) {
  const Time now = from_epoch(1'800'000'000);
  const Result<CronSchedule> schedule = CronSchedule::parse(input);
  if (schedule) SPUR_ASSERT(schedule->next_after(now) != now);
  return is_accepted(schedule);
}

bool read_dependencies(std::string_view input) {
  const Result<pb::Dependencies> dependencies = parse_dependencies(input);
  if (dependencies) format_dependencies(*dependencies);
  return is_accepted(dependencies);
}

bool read_gres(std::string_view input) {
  return reads_back(input, parse_gres,
                    [](const auto& list) { return list.empty() ? "none" : print_each(list, format_gres); });
}

bool read_job_ids(std::string_view input) {
  return reads_back(input, parse_job_ids,
                    [](const auto& ids) { return print_each(ids, [](const auto& id) { return format_job_id(id); }); });
}

bool read_time_limit(std::string_view input) {
  return reads_back(input, parse_time_limit, [](std::uint32_t minutes) { return full_duration(Minutes{minutes}); });
}

bool read_date(std::string_view input) {
  const Time now = from_epoch(1'800'000'000);
  format_date(now, input, now);
  const Result<Time> time = parse_date(input, now, input.size() % 2 == 0 ? Tense::kPast : Tense::kFuture);
  if (time) format_date(*time, "relative", now);
  return is_accepted(time);
}

bool read_file_pattern(std::string_view input) {
  pb::JobRecord job;
  job.mutable_spec()->set_name("%x");
  names_task_or_node(input);
  return !expand_pattern(input, {.job = job, .user = "ann", .node = "n1", .node_index = 1, .rank = 2}).empty();
}

bool read_gpu_bind(std::string_view input) { return is_accepted(cli::read_gpu_binding(std::string(input), {})); }

template <auto Parse>
bool reads_fields(std::string_view input) {
  constexpr FieldName kFields[] = {{"JobID", 'i', "id"}, {"Name", 'j', "name"}, {"Absent", 0, ""}};
  return is_accepted(Parse(input, std::span(kFields)));
}

}  // namespace

std::vector<Target> syntax_targets() {
  return {
      {"array", read_array, {"0-15:4,20%2", "7"}},
      {"constraint", read_constraint, {"a&(b|!c)", "[rack1|rack2]", "[gpu*2&ib*1]"}},
      {"count", reads_back<parse_count, format_count>, {"5", "4G"}},
      {"cpu-bind", reads<cli::read_cpu_binding>, {"verbose,cores", "map_cpu:1*2,0x3", "mask_cpu:0xf0,3"}},
      {"cron", read_cron_schedule, {"30 4 1,15 jan-mar fri", "*/5 * * * *", "@daily"}},
      {"date", read_date, {"now+90minutes", "4:15pm", "2099-06-01T08:30", "06/01/30", "tomorrow"}},
      {"dependencies", read_dependencies, {"afterok:1:2_3,singleton", "after:4+10?afterany:5"}},
      {"distribution", reads_back<parse_distribution, format_distribution>, {"cyclic:block,Pack", "plane=4"}},
      {"file-pattern", read_file_pattern, {"%x-%4j_%a.%s.%N.%t%%", "a\\%j"}},
      {"gpu-bind", read_gpu_bind, {"verbose,closest", "map_gpu:1*3,3", "mask_gpu:0x5,A", "per_task:2"}},
      {"gpus", reads_back<parse_gpus, format_gpus>, {"a100:2", "4"}},
      {"gres", read_gres, {"gpu:a100:2,codec", "gres/shard:4K"}},
      {"host-list", read_host_list, {"gpu[008-011],login", "r[1-2]n[1,3-4]x"}},
      {"job-ids", read_job_ids, {"12,12_3,12_[4-7%2]", "12+1.0,12.batch"}},
      {"letter-format", reads_fields<parse_letter_format>, {"%.18i %#j|", "%all"}},
      {"licenses", reads<parse_licenses>, {"matlab:3,ansys"}},
      {"mail-type", reads_back<parse_mail_events, format_mail_events>, {"BEGIN,time_limit_90", "ALL"}},
      {"memory", reads<parse_megabytes>, {"512K", "16GB"}},
      {"name-format", reads_fields<parse_name_format>, {"JobID:.18|,name", "All"}},
      {"report-format", reads<parse_report_format>, {"JobID%-20,state%3"}},
      {"signal", reads<parse_warning_signal>, {"B:USR1@60", "10"}},
      {"sort", reads_fields<parse_sort>, {"i,-j"}},
      {"time-limit", read_time_limit, {"2-03:04:05", "90", "UNLIMITED"}},
      {"tres", reads<parse_tres_terms>, {"cpu=32,mem=4G,gres/gpu:a100=-1"}},
  };
}

}  // namespace spur::fuzz
