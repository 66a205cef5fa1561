#include "cli/views/scontrol/job_update.hpp"

#include <filesystem>

#include "base/text.hpp"
#include "cli/views/scontrol/session.hpp"
#include "cli/views/table/layout.hpp"
#include "model/job_state.hpp"
#include "syntax/gres.hpp"
#include "syntax/signals.hpp"
#include "syntax/sizes.hpp"
#include "syntax/times.hpp"

namespace spur::cli {
namespace {

using Update = pb::JobUpdate&;
using Value = std::string_view;

constexpr std::int32_t kDefaultNice = 100;

pb::Resources& resources_of(Update update) { return *update.mutable_spec()->mutable_resources(); }

template <class Integer>
Result<Integer> whole_number(Value value) {
  const std::optional<Integer> number = to_integer<Integer>(value.starts_with('+') ? value.substr(1) : value);
  if (!number) return fail("'{}' is not a number in the range that this key takes", value);
  return *number;
}

Result<std::int64_t> future_date(Value value) {
  return to_epoch(SPUR_TRY(parse_date(value, wall_clock(), Tense::kFuture)));
}

Result<bool> yes_or_no_value(Value value) {
  if (value == "1" || abbreviates(value, "yes", 1)) return true;
  if (value == "0" || abbreviates(value, "no", 1)) return false;
  return fail("'{}' is neither yes nor no", value);
}

template <std::string* (pb::JobSpec::*Text)()>
Status spec_text(Update update, Value value) {
  *(update.mutable_spec()->*Text)() = value;
  return {};
}

template <std::string* (pb::Resources::*Text)()>
Status resource_text(Update update, Value value) {
  *(resources_of(update).*Text)() = value;
  return {};
}

template <auto Set, auto Parse>
Status spec_value(Update update, Value value) {
  (update.mutable_spec()->*Set)(SPUR_TRY(Parse(value)));
  return {};
}

template <auto Set, auto Parse = whole_number<std::uint32_t>>
Status resource_value(Update update, Value value) {
  (resources_of(update).*Set)(SPUR_TRY(Parse(value)));
  return {};
}

template <auto Set, auto Parse>
Status update_value(Update update, Value value) {
  (update.*Set)(SPUR_TRY(Parse(value)));
  return {};
}

Status change_time_limit(Update update, Value value) {
  if (!value.starts_with('+') && !value.starts_with('-')) {
    return spec_value<&pb::JobSpec::set_time_limit_minutes, parse_time_limit>(update, value);
  }
  const auto minutes = static_cast<std::int32_t>(SPUR_TRY(parse_time_limit(value.substr(1))));
  update.set_time_limit_change_minutes(value.starts_with('-') ? -minutes : minutes);
  return {};
}

Status change_dependency(Update update, Value value) {
  update.set_dependency(std::string(value));
  return {};
}

Status change_nice(Update update, Value value) {
  update.mutable_spec()->set_nice(value.empty() ? kDefaultNice : SPUR_TRY(whole_number<std::int32_t>(value)));
  return {};
}

Status change_node_count(Update update, Value value) {
  const std::size_t dash = value.find('-');
  resources_of(update).set_min_nodes(SPUR_TRY(whole_number<std::uint32_t>(value.substr(0, dash))));
  resources_of(update).set_max_nodes(
      SPUR_TRY(whole_number<std::uint32_t>(dash == Value::npos ? value : value.substr(dash + 1))));
  return {};
}

Status change_gres(Update update, Value value) {
  const std::vector<pb::Gres> gres = SPUR_TRY(parse_gres(value));
  if (gres.empty()) return fail("to give up the GPUs, ask for gpu:0");
  resources_of(update).mutable_gres()->Assign(gres.begin(), gres.end());
  return {};
}

Status change_gpus(Update update, Value value) {
  const std::vector<pb::Gres> gres = SPUR_TRY(parse_gres(value));
  if (gres.size() != 1 || gres.front().name() != "gpu") return fail("write gres/gpu[:TYPE]:COUNT");
  (*resources_of(update).mutable_gpus() = gres.front()).set_count(count_of(gres.front()));
  return {};
}

Status change_tres_per_task(Update update, Value value) { return read_tres_per_task(value, resources_of(update)); }

Status change_work_dir(Update update, Value value) {
  std::error_code error;
  update.mutable_spec()->set_work_dir(std::filesystem::absolute(value, error).string());
  if (error) return fail("{}", error.message());
  return {};
}

Status change_sharing(Update update, Value value) {
  update.set_sharing(SPUR_TRY(yes_or_no_value(value)) ? pb::Resources::OVERSUBSCRIBE : pb::Resources::SHARING_DEFAULT);
  return {};
}

Status reset_accrue_time(Update update, Value /*value*/) {
  update.set_reset_accrue_time(true);
  return {};
}

struct JobKey {
  std::string_view name;
  std::size_t least = 0;
  Status (*set)(Update, Value) = nullptr;  // None for those that are not supported.
};

constexpr JobKey kJobKeys[] = {
    {"Account", 1, spec_text<&pb::JobSpec::mutable_account>},
    {"AdminComment", 6, spec_text<&pb::JobSpec::mutable_admin_comment>},
    {"ArrayTaskThrottle", 10, update_value<&pb::JobUpdate::set_array_throttle, whole_number<std::uint32_t>>},
    {"Comment", 3, spec_text<&pb::JobSpec::mutable_comment>},
    {"Contiguous", 3, update_value<&pb::JobUpdate::set_contiguous, yes_or_no_value>},
    {"CPUsPerTask", 6, resource_value<&pb::Resources::set_cpus_per_task>},
    {"Deadline", 3, spec_value<&pb::JobSpec::set_deadline, future_date>},
    {"Dependency", 1, change_dependency},
    {"EligibleTime", 2, spec_value<&pb::JobSpec::set_begin_time, future_date>},
    {"EndTime", 2, update_value<&pb::JobUpdate::set_end_time, future_date>},
    {"ExcNodeList", 3, resource_text<&pb::Resources::mutable_excluded_nodes>},
    {"Features", 1, resource_text<&pb::Resources::mutable_constraint>},
    {"Gres", 2, change_gres},
    {"JobName", 4, spec_text<&pb::JobSpec::mutable_name>},
    {"Licenses", 1, spec_text<&pb::JobSpec::mutable_licenses>},
    {"MailType", 5, spec_value<&pb::JobSpec::set_mail_events, parse_mail_events>},
    {"MailUser", 5, spec_text<&pb::JobSpec::mutable_mail_user>},
    {"MinCPUsNode", 4, resource_value<&pb::Resources::set_min_cpus_per_node>},
    {"MinMemoryCPU", 10, resource_value<&pb::Resources::set_memory_per_cpu_mb, parse_megabytes>},
    {"MinMemoryNode", 10, resource_value<&pb::Resources::set_memory_per_node_mb, parse_megabytes>},
    {"MinTmpDiskNode", 5, resource_value<&pb::Resources::set_tmp_disk_mb, parse_megabytes>},
    {"Name", 2, spec_text<&pb::JobSpec::mutable_name>},
    {"Network", 3, spec_text<&pb::JobSpec::mutable_network>},
    {"Nice", 2, change_nice},
    {"NumNodes", 4, change_node_count},
    {"NumTasks", 4, resource_value<&pb::Resources::set_tasks>},
    {"OverSubscribe", 2, change_sharing},
    {"Partition", 2, spec_text<&pb::JobSpec::mutable_partitions>},
    {"Prefer", 3, resource_text<&pb::Resources::mutable_prefer>},
    {"Priority", 2, spec_value<&pb::JobSpec::set_priority, whole_number<std::uint32_t>>},
    {"QOS", 2, spec_text<&pb::JobSpec::mutable_qos>},
    {"ReqCores", 4, resource_value<&pb::Resources::set_cores_per_socket>},
    {"ReqNodeList", 8, resource_text<&pb::Resources::mutable_node_list>},
    {"ReqNodes", 8, change_node_count},
    {"ReqProcs", 4, resource_value<&pb::Resources::set_tasks>},
    {"ReqSockets", 4, resource_value<&pb::Resources::set_sockets_per_node>},
    {"ReqThreads", 4, resource_value<&pb::Resources::set_threads_per_core>},
    {"Requeue", 4, spec_value<&pb::JobSpec::set_requeue, yes_or_no_value>},
    {"ReservationName", 3, spec_text<&pb::JobSpec::mutable_reservation>},
    {"ResetAccrueTime", 5, reset_accrue_time},
    {"Shared", 2, change_sharing},
    {"SiteFactor", 2, spec_value<&pb::JobSpec::set_site_factor, whole_number<std::int32_t>>},
    {"StartTime", 3, spec_value<&pb::JobSpec::set_begin_time, future_date>},
    {"StdErr", 6, spec_text<&pb::JobSpec::mutable_error>},
    {"StdIn", 5, spec_text<&pb::JobSpec::mutable_input>},
    {"StdOut", 6, spec_text<&pb::JobSpec::mutable_output>},
    {"TasksPerNode", 2, resource_value<&pb::Resources::set_tasks_per_node>},
    {"TimeLimit", 4, change_time_limit},
    {"TimeMin", 5, spec_value<&pb::JobSpec::set_min_time_minutes, parse_time_limit>},
    {"TresPerJob", 10, change_gpus},
    {"TresPerNode", 11, change_gres},
    {"TresPerTask", 11, change_tres_per_task},
    {"WCKey", 2, spec_text<&pb::JobSpec::mutable_wckey>},
    {"WorkDir", 2, change_work_dir},
    {"BurstBuffer", 1},
    {"ClusterFeatures", 8},
    {"Clusters", 8},
    {"CoreSpec", 4},
    {"DelayBoot", 5},
    {"Extra", 3},
    {"MCSLabel", 3},
    {"NodeList", 5},
    {"NumCPUs", 4},
    {"Reboot", 3},
    {"Switches", 2},
    {"ThreadSpec", 2},
};

}  // namespace

Status set_job_key(pb::JobUpdate& update, std::string_view key, std::string_view value) {
  const bool is_change = (key.ends_with('+') || key.ends_with('-'));
  const JobKey* known = find_keyword(kJobKeys, is_change ? key.substr(0, key.size() - 1) : key);
  if (known == nullptr || (is_change && known->set != change_time_limit)) {
    return fail(Error{.message = fmt::format("Update of this parameter is not supported: {}={}", key, value),
                      .cure = "--help lists the keys"});
  }
  if (known->set == nullptr) return not_supported(fmt::format("changing a job's {}", known->name));
  const Status status = known->set(update, (is_change ? std::string(1, key.back()) : "").append(value));
  return status ? status : fail_in(fmt::format("Invalid {} value", known->name), status.error());
}

std::string describe_job_keys() { return in_four_columns(supported_names(kJobKeys)); }

}  // namespace spur::cli
