#include "cluster/reconfigure.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "cluster/accounting/charging.hpp"
#include "cluster/nodes/node_links.hpp"
#include "cluster/nodes/nodes.hpp"
#include "cluster/state.hpp"
#include "cluster/triggers.hpp"

namespace spur {
namespace {

// What a new configuration takes away, and the jobs that still need it.
struct Loss {
  std::set<std::string> names;
  std::vector<JobId> jobs;

  void add(const std::string& name, JobId job) {
    names.insert(name);
    if (jobs.empty() || jobs.back() != job) jobs.push_back(job);
  }
};

std::string first_few(const std::vector<JobId>& jobs) {
  constexpr std::size_t kFew = 10;
  std::vector<std::string> ids;
  for (std::size_t at = 0; at < std::min(jobs.size(), kFew); ++at) ids.push_back(std::to_string(number(jobs[at])));
  return join(ids, ",") + (jobs.size() > kFew ? fmt::format(" and {} more", jobs.size() - kFew) : "");
}

std::set<std::string> nodes_dropped(const State& state, const Site& next) {
  std::set<std::string> dropped;
  if (next.nodes.empty()) return dropped;
  for (const auto& [name, id] : state.node_ids) {
    if (!state.node(id).record.dynamic()) dropped.insert(name);
  }
  for (const NodeDefinition& node : next.nodes) dropped.erase(node.name);
  return dropped;
}

std::set<std::string> partitions_dropped(const State& state, const Site& next) {
  std::set<std::string> dropped;
  if (next.policy.keeps_partition_changes) {
    for (const pb::Partition& partition : state.site.partitions) {
      if (state.partition_changes.contains(partition.name()) &&
          state.partition_changes.at(partition.name()).created() == 0)
        dropped.insert(partition.name());
    }
    for (const pb::Partition& partition : next.partitions) dropped.erase(partition.name());
    return dropped;
  }
  for (const Partition& partition : state.partitions) dropped.insert(partition.record.name());
  for (const pb::Partition& partition : next.partitions) dropped.erase(partition.name());
  return dropped;
}

Status check_no_job_is_lost(const State& state, const std::set<std::string>& nodes,
                            const std::set<std::string>& partitions) {
  if (nodes.empty() && partitions.empty()) return {};
  Loss of_nodes;
  Loss of_partitions;
  const auto look = [&](const pb::JobRecord& job) {
    for (const std::uint32_t index : job.unreleased()) {
      const std::string& node = job.nodes(static_cast<int>(index)).node();
      if (nodes.contains(node)) of_nodes.add(node, JobId{job.id()});
    }
    for (const std::string& name : split_list(job.unreleased().empty() ? job.spec().partitions() : job.partition())) {
      if (partitions.contains(name)) of_partitions.add(name, JobId{job.id()});
    }
  };
  for (const auto& entry : state.jobs) {
    const Job& job = entry.second;
    const auto is_mentioned = [&](const std::string& name) { return job.may_mention(name); };
    if (job.pending() ? std::any_of(partitions.begin(), partitions.end(), is_mentioned) : !job.finished())
      job.glance(look);
  }
  if (!of_nodes.jobs.empty()) {
    return fail(
        Error{.message = fmt::format("slurm.conf no longer has nodes that are in use: {}", join(of_nodes.names, ",")),
              .cause = fmt::format("jobs on them: {}", first_few(of_nodes.jobs)),
              .cure = "drain the nodes and wait, or requeue or cancel the jobs"});
  }
  if (of_partitions.jobs.empty()) return {};
  return fail(Error{
      .message = fmt::format("slurm.conf does not have partitions that are in use: {}", join(of_partitions.names, ",")),
      .cause = fmt::format("jobs in them: {}", first_few(of_partitions.jobs)),
      .cure =
          "wait for the jobs, cancel them, or move those that wait with `scontrol update JobId=ID Partition=NAME`"});
}

void reset_partitions(State& state) {
  if (state.policy().keeps_partition_changes) return;
  for (auto& [name, changes] : state.partition_changes) {
    pb::PartitionChanges kept;
    kept.set_name(name);
    for (const pb::Setting& setting : changes.settings()) {
      if (state.policy().keeps_partition_states && setting.key() == "State") *kept.add_settings() = setting;
    }
    *state.effects.records.add_partitions() = changes = kept;
  }
}

void reset_power_saving(State& state) {
  if (state.policy().keeps_power_changes || state.power_saving.changes.settings().empty()) return;
  state.power_saving.changes.Clear();
  pb::Entry& entry = *state.effects.records.add_entries();
  entry.mutable_cluster_changes();
  entry.set_removed(true);
}

// These alarms are set again, by the new SlurmdTimeout and PriorityCalcPeriod.
void drop_recurring_alarms(State& state) {
  std::erase_if(state.alarms, [](const auto& alarm) {
    const Chore* chore = std::get_if<Chore>(&alarm.second);
    return std::holds_alternative<NodeId>(alarm.second) || (chore != nullptr && *chore == Chore::kChargeUsage);
  });
  for (Node& node : state.nodes) node.alarm_set = false;
}

void refresh_finished_jobs(State& state) {
  std::set<JobId> finished;
  for (const auto& [id, job] : state.jobs) {
    if (job.finished()) finished.insert(finished.end(), id);
  }
  refresh_jobs(state, std::move(finished));
}

void ask_for_surveys(State& state) {
  Reconfiguration& reconfiguration = state.reconfiguration;
  for (const auto& [link, id] : state.links) reconfiguration.awaited.insert(id);
  reconfiguration.unasked.assign(reconfiguration.awaited.rbegin(), reconfiguration.awaited.rend());
  state.remind(Chore::kReconfiguration, state.now);
}

}  // namespace

Status reconfigure(State& state, Site next) {
  const std::set<std::string> dropped_nodes = nodes_dropped(state, next);
  SPUR_CHECK(check_no_job_is_lost(state, dropped_nodes, partitions_dropped(state, next)));
  for (const std::string& name : dropped_nodes) {
    const NodeId id = state.node_ids.at(name);
    drop_link(state, state.node(id));
    remove_node(state, id);
  }
  charge_running_jobs(state);
  if (next.policy.min_job_age != state.policy().min_job_age) refresh_finished_jobs(state);

  // The nodes point into the old one until they are defined again.
  const Site before = std::exchange(state.site, std::move(next));
  drop_recurring_alarms(state);
  state.backlog.lacks_counts |= state.scheduler.follow_policy();
  follow_usage_rules(state);
  reset_partitions(state);
  reset_power_saving(state);
  load_partitions(state);
  define_nodes_again(state);
  refresh_all_jobs(state);
  note_reconfiguration(state);
  state.remind(Chore::kFencing, state.now);
  ask_for_surveys(state);
  return {};
}

void stop_awaiting_survey(State& state, NodeId id) {
  Reconfiguration& reconfiguration = state.reconfiguration;
  if (reconfiguration.awaited.erase(id) == 0) return;
  reconfiguration.heard_at = state.now;
  if (reconfiguration.awaited.empty()) state.remind(Chore::kReconfiguration, state.now);
}

void tend_reconfiguration(State& state) {
  constexpr Seconds kLongestSilence{1};
  Reconfiguration& reconfiguration = state.reconfiguration;
  constexpr int kAskedAtOnce = 64;
  for (int asked = 0; asked < kAskedAtOnce && !reconfiguration.unasked.empty(); ++asked) {
    const NodeId id = reconfiguration.unasked.back();
    reconfiguration.unasked.pop_back();
    if (reconfiguration.awaited.contains(id)) state.send(*state.node(id).link).set_reconfigure(true);
    reconfiguration.heard_at = state.now;
  }
  if (!reconfiguration.unasked.empty()) return state.remind(Chore::kReconfiguration, state.now + Duration{2});
  // The clock may have been set back.
  reconfiguration.heard_at = std::min(reconfiguration.heard_at, state.now);
  if (const Time due = reconfiguration.heard_at + kLongestSilence; !reconfiguration.awaited.empty() && state.now < due)
    return state.remind(Chore::kReconfiguration, due);
  for (const NodeId id : std::exchange(reconfiguration.awaited, {})) drop_link(state, state.node(id));
  for (const Asker asker : std::exchange(reconfiguration.askers, {})) state.reply_to(asker);
}

}  // namespace spur
