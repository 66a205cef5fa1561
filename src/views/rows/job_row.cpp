#include "views/rows/job_row.hpp"

#include <algorithm>
#include <limits>
#include <set>
#include <vector>

#include "model/job_state.hpp"
#include "syntax/arrays.hpp"
#include "syntax/file_pattern.hpp"
#include "syntax/hostlist.hpp"
#include "syntax/job_ids.hpp"
#include "views/rows/tres.hpp"

namespace spur {
namespace {

std::optional<Seconds> limit_of(std::uint32_t minutes) {
  if (minutes == 0) return std::nullopt;
  return Minutes{minutes};
}

std::string stream_path(const JobRow& row, const std::string& pattern, bool expanded) {
  if (!row.is_batch()) return {};
  if (pattern.empty()) return "/dev/null";
  std::string path = pattern;
  if (expanded) {
    PatternValues values{.job = row.job, .user = row.user(), .node_index = 0, .rank = 0};
    if (row.has_started()) values.node = row.batch_host();
    path = expand_pattern(pattern, values);
  }
  if (path.starts_with('/')) return path;
  return row.spec.work_dir() + (row.spec.work_dir().ends_with('/') ? "" : "/") + path;
}

}  // namespace

JobRow::JobRow(const pb::JobInfo& job_info, const View& job_view)
    : info(job_info), job(info.record()), spec(job.spec()), asked(spec.resources()), view(job_view) {}

std::int64_t JobRow::id_rank() const {
  constexpr std::uint32_t kLastPlace = std::numeric_limits<std::int32_t>::max();
  const auto rank = [](std::int64_t id, std::uint32_t place) { return id * (std::int64_t{kLastPlace} + 1) + place; };
  if (!job.has_array()) return rank(job.id(), 0);
  return rank(job.array().job(), job.array().has_task() ? job.array().task() : kLastPlace);
}

std::string JobRow::array_tasks() const {
  if (!job.has_array()) return {};
  if (job.array().has_task()) return std::to_string(job.array().task());
  return format_array(IndexSet(job.array().waiting()), job.array().throttle());
}

std::string JobRow::het_ids() const {
  return job.has_het() ? fmt::format("{}-{}", job.het().leader(), job.het().leader() + job.het().size() - 1) : "";
}

std::string_view JobRow::state() const { return state_flag().empty() ? state_name(job.state()) : state_flag(); }

std::string_view JobRow::state_flag() const {
  if (is_completing(job)) return "COMPLETING";
  if (is_configuring(job)) return "CONFIGURING";
  if (job.state() == pb::JOB_RUNNING && job.stopped()) return "STOPPED";
  if (job.state() != pb::JOB_PENDING) return {};
  if (job.hold() == pb::HELD_FOR_EXIT_CODE) return "SPECIAL_EXIT";
  return job.hold() == pb::HELD_FOR_LAUNCHES ? "REQUEUE_HOLD" : "";
}

std::string_view JobRow::reason() const {
  if (!info.reason().empty()) return info.reason();
  if (!job.end_reason().empty()) return job.end_reason();
  return reason_name(job.hold() == pb::NOT_HELD ? Reason::kNone : hold_reason(job.hold()));
}

const std::string& JobRow::partition() const { return job.partition().empty() ? spec.partitions() : job.partition(); }

const std::string& JobRow::mail_user() const { return spec.mail_user().empty() ? user() : spec.mail_user(); }

std::string JobRow::node_list() const {
  if (!is_completing(job) && job.lost_nodes().empty()) return fold_hosts(job.nodes());
  std::set<std::uint32_t> held(job.unreleased().begin(), job.unreleased().end());
  for (int index = 0; !is_completing(job) && index < job.nodes_size(); ++index) held.insert(index);
  for (const std::uint32_t index : job.lost_nodes()) held.erase(index);
  std::vector<std::string> names;
  names.reserve(held.size());
  for (const std::uint32_t index : held) names.push_back(job.nodes(static_cast<int>(index)).node());
  return fold_hosts(names);
}

std::uint64_t JobRow::node_count() const {
  if (!has_started()) return job.requested().nodes();
  return is_completing(job) ? job.unreleased_size() : job.nodes_size() - job.lost_nodes_size();
}

std::uint64_t JobRow::cpu_count() const { return has_started() ? cpus_in(job.nodes()) : job.requested().cpus(); }

std::uint64_t JobRow::task_count() const { return has_started() ? tasks_in(job.nodes()) : job.requested().tasks(); }

std::string_view JobRow::batch_host() const { return has_started() ? job.nodes(0).node() : std::string_view(); }

std::uint32_t JobRow::cpus_per_task() const { return std::max(asked.cpus_per_task(), 1U); }

std::uint64_t JobRow::min_cpus_per_node() const {
  return std::max<std::uint64_t>(asked.min_cpus_per_node(),
                                 std::uint64_t{cpus_per_task()} * std::max(asked.tasks_per_node(), 1U));
}

const pb::Resources& JobRow::memory() const { return memory_request(job); }

std::uint64_t JobRow::min_memory_mb() const {
  return memory().has_memory_per_cpu_mb() ? memory().memory_per_cpu_mb() : memory().memory_per_node_mb();
}

std::string_view JobRow::oversubscribe() const {
  return asked.sharing() == pb::Resources::OVERSUBSCRIBE ? "YES" : "NO";
}

std::string_view JobRow::exclusive() const {
  if (asked.sharing() == pb::Resources::EXCLUSIVE) return "NODE";
  if (asked.sharing() == pb::Resources::EXCLUSIVE_TOPOLOGY) return "TOPO";
  return asked.sharing() == pb::Resources::EXCLUSIVE_USER || job.exclusive_user() ? "USER" : "NO";
}

std::int64_t JobRow::start_time() const {
  if (job.state() == pb::JOB_PENDING) return info.expected_start();
  return job.start_time() != 0 ? job.start_time() : job.end_time();
}

std::int64_t JobRow::end_time() const {
  const std::int64_t grace_end = job.state() == pb::JOB_RUNNING ? job.preemption().deadline() : 0;
  if (grace_end != 0 && (job.end_time() == 0 || grace_end < job.end_time())) return grace_end;
  if (job.state() != pb::JOB_PENDING) return job.end_time();
  const std::optional<Seconds> limit = time_limit();
  return info.expected_start() != 0 && limit ? info.expected_start() + limit->count() : 0;
}

Seconds JobRow::time_used() const { return spur::time_used(job, view.now); }

std::optional<Seconds> JobRow::time_limit() const { return limit_of(job.time_limit_minutes()); }

std::string JobRow::input_path(bool expanded) const { return stream_path(*this, spec.input(), expanded); }

std::string JobRow::output_path(bool expanded) const { return stream_path(*this, spec.output(), expanded); }

std::string JobRow::error_path(bool expanded) const {
  return stream_path(*this, spec.error().empty() ? spec.output() : spec.error(), expanded);
}

std::string StepRow::step_id() const { return format_job_id(job) + '.' + format_step_id(StepId{step.id()}); }

std::string StepRow::raw_step_id() const { return fmt::format("{}.{}", job.id(), format_step_id(StepId{step.id()})); }

Seconds StepRow::step_time_used() const {
  const std::int64_t until = has_ended(step.state()) ? step.end_time() : to_epoch(view.now);
  return std::clamp(Seconds{until - step.start_time()}, Seconds{0}, time_used());
}

std::optional<Seconds> StepRow::step_time_limit() const { return limit_of(step.time_limit_minutes()); }

std::string_view StepRow::distribution() const {
  if (StepId{step.id()} == kBatchStep) return "Unknown";
  switch (step.resources().distribution().method()) {
    case pb::Distribution::CYCLIC:
      return "Cyclic";
    case pb::Distribution::PLANE:
      return "Plane";
    case pb::Distribution::ARBITRARY:
      return "Arbitrary";
    default:
      return "Block";
  }
}

std::string format_exit(const pb::ExitStatus& exit) { return fmt::format("{}:{}", exit.code(), exit.signal()); }

void for_each_task(const pb::JobInfo& info, const std::function<void(const pb::JobInfo&)>& visit) {
  if (!is_array_remainder(info.record())) return visit(info);
  pb::JobInfo task = info;
  pb::ArrayPlace& place = *task.mutable_record()->mutable_array();
  place.clear_waiting();
  for (const std::uint32_t index : IndexSet(info.record().array().waiting()).indexes()) {
    place.set_task(index);
    visit(task);
  }
}

}  // namespace spur
