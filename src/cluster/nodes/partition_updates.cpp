// `scontrol create`, `update` and `delete` of a partition. They are stored as changes to what slurm.conf says.
#include <algorithm>

#include "base/text.hpp"
#include "cluster/accounting/scheduler_rules.hpp"
#include "cluster/nodes/nodes.hpp"
#include "cluster/requests.hpp"
#include "config/partition_keys.hpp"
#include "syntax/hostlist.hpp"

namespace spur {
namespace {

Failed bad_partition_name(std::string cause) {
  return fail(Error{.message = "Invalid partition name specified", .cause = std::move(cause)});
}

void drop_setting(pb::PartitionChanges& changes, std::string_view key) {
  auto& settings = *changes.mutable_settings();
  settings.erase(std::remove_if(settings.begin(), settings.end(),
                                [&](const pb::Setting& setting) { return equal_ignoring_case(setting.key(), key); }),
                 settings.end());
}

void keep_partition_changes(State& state, const pb::PartitionChanges& changes) {
  *state.effects.records.add_partitions() = state.partition_changes[changes.name()] = changes;
}

// With its key in full, and with Nodes+= and Nodes-= worked out.
Result<pb::Setting> plain_setting(const State& state, const Partition& partition, pb::Setting setting) {
  const std::string key = setting.key();
  const bool has_sign = key.ends_with('+') || key.ends_with('-');
  setting.set_key(full_partition_key(has_sign ? key.substr(0, key.size() - 1) : key));
  if (setting.key() != "Nodes") {
    if (has_sign) return fail("only Nodes takes += and -=");
    return setting;
  }
  pb::ListEdit edit;
  edit.set_list(setting.value());
  if (has_sign) edit.set_how(key.ends_with('+') ? pb::ListEdit::ADD : pb::ListEdit::REMOVE);
  std::string nodes = SPUR_TRY(edited_host_list(state, *partition.nodes, edit));
  if (has_sign) setting.set_value(partition.record.all_nodes() && key.ends_with('+') ? "ALL" : std::move(nodes));
  return setting;
}

Status change_partition(State& state, Partition partition, pb::PartitionChanges changes,
                        const pb::UpdatePartition& request) {
  const std::string qos = partition.record.qos();
  for (const pb::Setting& given : request.settings()) {
    const pb::Setting setting = SPUR_TRY(plain_setting(state, partition, given));
    SPUR_CHECK(set_partition_key(partition.record, setting.key(), setting.value()));
    if (setting.key() == "Nodes") partition.nodes = members_of(state, partition.record);
    drop_setting(changes, setting.key());
    *changes.add_settings() = setting;
  }
  if (partition.record.qos() != qos && !partition.record.qos().empty() &&
      state.assoc_table.qos(partition.record.qos()) == nullptr) {
    return fail(Error{.message = "Invalid qos specification",
                      .cause = fmt::format("there is no QOS '{}'", partition.record.qos())});
  }
  const std::string& topology = partition.record.topology();
  if (!topology.empty() && std::none_of(state.site.topologies.begin(), state.site.topologies.end(),
                                        [&](const pb::Topology& it) { return it.name() == topology; })) {
    return fail("topology.yaml has no topology '{}'", topology);
  }
  for (auto& [name, other] : state.partition_changes) {
    if (!partition.record.is_default() || name == request.name()) continue;
    drop_setting(other, "Default");
    *state.effects.records.add_partitions() = other;
  }
  changes.set_name(request.name());
  keep_partition_changes(state, changes);
  return {};
}

Status create_partition(State& state, const pb::UpdatePartition& request) {
  if (const Status sound = check_partition_name(request.name()); !sound)
    return bad_partition_name(sound.error().message);
  pb::PartitionChanges changes;
  changes.set_created(1);
  for (const auto& [name, other] : state.partition_changes) {
    changes.set_created(std::max(changes.created(), other.created() + 1));
  }
  return change_partition(state, {usual_partition(), std::make_shared<std::vector<NodeId>>()}, changes, request);
}

Status check_partition_unused(const State& state, const std::string& name) {
  const auto in_use = [](std::string cause) {
    return fail(Error{.message = "Partition is in use", .cause = std::move(cause)});
  };
  const auto names_it = [&](const pb::JobRecord& record) {
    const std::vector<std::string> names = split_list(record.spec().partitions());
    return std::find(names.begin(), names.end(), name) != names.end();
  };
  for (const auto& [id, job] : state.jobs) {
    // One that has been cancelled may take a moment to go, which is no reason to wait.
    const bool is_over = job.ended() && job.state() != pb::JOB_REQUEUED;
    if (!is_over && job.may_mention(name) && job.glance(names_it))
      return in_use(fmt::format("job {} names it", number(id)));
  }
  for (const auto& [reservation_name, reservation] : state.reservations) {
    if (reservation.partition() == name) return in_use(fmt::format("the reservation '{}' names it", reservation_name));
  }
  return {};
}

Status delete_partition(State& state, const std::string& name) {
  SPUR_CHECK(check_partition_unused(state, name));
  pb::PartitionChanges changes;
  changes.set_name(name);
  const auto& in_file = state.site.partitions;
  changes.set_deleted(std::any_of(in_file.begin(), in_file.end(), [&](const auto& it) { return it.name() == name; }));
  keep_partition_changes(state, changes);
  return {};
}

}  // namespace

Answer update_partition(State& state, const Call& call) {
  const pb::UpdatePartition& request = call.request.update_partition();
  const std::string& name = request.name();
  const Partition* partition = state.find_partition(name);
  const std::string qos = partition != nullptr ? partition->record.qos() : "";
  if (request.edit() == pb::EDIT_CREATE) {
    if (partition != nullptr) return bad_partition_name(fmt::format("there already is a partition '{}'", name));
    SPUR_CHECK(create_partition(state, request));
  } else if (partition == nullptr) {
    return bad_partition_name(fmt::format("there is no partition '{}'", name));
  } else if (request.edit() == pb::EDIT_DELETE) {
    SPUR_CHECK(delete_partition(state, name));
  } else {
    SPUR_CHECK(change_partition(state, *partition, state.partition_changes.at(name), request));
  }
  state.note(log::Level::kInfo, "partition {} was changed by uid {}", name, call.caller.uid);
  load_partitions(state);
  refresh_partition(state, name);
  // Even a job that is held counts against the QOS of its partition.
  if (request.edit() == pb::EDIT_UPDATE && state.find_partition(name)->record.qos() != qos) refresh_all_jobs(state);
  return pb::Reply{};
}

}  // namespace spur
