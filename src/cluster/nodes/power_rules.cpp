// Works out what slurm.conf and `scontrol update` say about the power of each node.
#include <algorithm>

#include "base/erase.hpp"
#include "cluster/nodes/nodes.hpp"
#include "cluster/requests.hpp"
#include "config/power_keys.hpp"
#include "syntax/hostlist.hpp"

namespace spur {
namespace {

// Where several of a node's partitions give a time, the longest holds.
void raise_times(pb::PowerTimes& times, const pb::PowerTimes& other) {
  if (other.has_suspend_seconds())
    times.set_suspend_seconds(std::max(times.suspend_seconds(), other.suspend_seconds()));
  if (other.has_suspend_timeout_seconds())
    times.set_suspend_timeout_seconds(std::max(times.suspend_timeout_seconds(), other.suspend_timeout_seconds()));
  if (other.has_resume_timeout_seconds())
    times.set_resume_timeout_seconds(std::max(times.resume_timeout_seconds(), other.resume_timeout_seconds()));
}

pb::PowerTimes times_of_cluster(const PowerRules& rules) {
  pb::PowerTimes times;
  times.set_suspend_seconds(kNeverSuspend);
  times.set_suspend_timeout_seconds(30);
  times.set_resume_timeout_seconds(60);
  times.MergeFrom(rules.times);
  return times;
}

Status set_exception(SuspendExceptions& exceptions, const pb::Setting& setting) {
  config::Unsupported none;
  return config::apply_key(config::suspend_exception_keys(), setting.key(), setting.value(), exceptions, none);
}

// A name that stands for no node is passed over, since a dynamic node may come later.
void except_nodes(State& state) {
  PowerSaving& saving = state.power_saving;
  saving.reserves.clear();
  for (const config::ExceptedNodes& part :
       config::parse_excepted_nodes(saving.exceptions.nodes).value_or(std::vector<config::ExceptedNodes>{})) {
    const std::set<NodeId> ids = known_nodes_among(state, part.nodes);
    if (part.count) {
      saving.reserves.push_back({{ids.begin(), ids.end()}, *part.count});
    } else {
      for (const NodeId id : ids) saving.rules[number(id)].is_excepted = true;
    }
  }
}

Result<std::string> edited_exceptions(const State& state, std::string_view key, const pb::ListEdit& edit) {
  if (edit.how() == pb::ListEdit::SET) return edit.list();
  const SuspendExceptions& now = state.power_saving.exceptions;
  if (key == "SuspendExcNodes") {
    if ((now.nodes + edit.list()).find(':') != std::string::npos) return fail("+= and -= cannot be used with a count");
    const std::set<NodeId> present = known_nodes_among(state, now.nodes);
    return edited_host_list(state, {present.begin(), present.end()}, edit);
  }
  std::vector<std::string> names = split_list(key == "SuspendExcParts" ? now.partitions : now.states);
  for (const std::string& name : split_list(edit.list())) {
    std::erase_if(names, [&](const std::string& other) { return equal_ignoring_case(name, other); });
    if (edit.how() == pb::ListEdit::ADD) names.push_back(name);
  }
  return join(names, ",");
}

}  // namespace

void refresh_power_rules(State& state) {
  PowerSaving& saving = state.power_saving;
  const PowerRules& rules = state.policy().power;
  saving.exceptions = rules.exceptions;
  for (const pb::Setting& setting : saving.changes.settings()) std::ignore = set_exception(saving.exceptions, setting);
  if (rules.resume_program.empty() && rules.reboot_command.empty()) return saving.rules.clear();

  saving.rules.assign(state.nodes.size(), {});
  const std::vector<std::string> excepted = split_list(saving.exceptions.partitions);
  for (const Partition& partition : state.partitions) {
    const bool is_excepted = std::find(excepted.begin(), excepted.end(), partition.record.name()) != excepted.end();
    for (const NodeId id : *partition.nodes) {
      PowerSaving::NodeRules& own = saving.rules[number(id)];
      raise_times(own.times, partition.record.power_times());
      own.down_on_idle |= partition.record.power_down_on_idle();
      own.is_excepted |= is_excepted;
    }
  }
  const pb::PowerTimes usual = times_of_cluster(rules);
  for (PowerSaving::NodeRules& own : saving.rules) own.times.MergeFrom(std::exchange(own.times, usual));
  except_nodes(state);
  look_at_power_soon(state);
}

// After a start, the agents get a moment to register even if their time has run out meanwhile.
Time boot_deadline(const State& state, NodeId id, std::int64_t began) {
  constexpr Seconds kTimeToRegister{30};
  const std::vector<PowerSaving::NodeRules>& rules = state.power_saving.rules;
  const Seconds timeout{number(id) < rules.size() ? rules[number(id)].times.resume_timeout_seconds()
                                                  : times_of_cluster(state.policy().power).resume_timeout_seconds()};
  return std::max(from_epoch(began + 1) + timeout, state.loaded_at + std::min(timeout, kTimeToRegister));
}

Answer update_cluster(State& state, const Call& call) {
  const pb::UpdateCluster& request = call.request.update_cluster();
  const auto* row = config::find_key(config::suspend_exception_keys(), request.key());
  if (row == nullptr) return fail("'{}' can be changed only in slurm.conf", request.key());
  pb::Setting setting;
  setting.set_key(std::string(config::find_name(row->names, request.key())->name));
  setting.set_value(SPUR_TRY(edited_exceptions(state, setting.key(), request.edit())));
  SPUR_CHECK(set_exception(state.power_saving.exceptions, setting));

  pb::ClusterChanges& changes = state.power_saving.changes;
  erase_where(*changes.mutable_settings(), [&](const pb::Setting& earlier) { return earlier.key() == setting.key(); });
  *changes.add_settings() = setting;
  *state.effects.records.add_entries()->mutable_cluster_changes() = changes;
  refresh_power_rules(state);
  return pb::Reply{};
}

}  // namespace spur
