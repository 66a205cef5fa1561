// sinfo, and `scontrol show node` and `show partition`.
#include "base/text.hpp"
#include "cluster/jobs/partition_limits.hpp"
#include "cluster/nodes/nodes.hpp"
#include "cluster/nodes/topology.hpp"
#include "cluster/reservations/reservation_nodes.hpp"
#include "cluster/reservations/reservations.hpp"
#include "syntax/hostlist.hpp"

namespace spur {
namespace {

// A page of the largest nodes stays far below the limit on a message.
constexpr std::size_t kNodesOnPage = 1000;

using Rows = std::unordered_map<NodeId, std::uint32_t>;

// Tools take a node's GPUs less those in use for free, so a faulty one is in use, with all its shards. Shares of
// memory count as the shards that they displace, or else as the whole GPU.
void fill_gpu_use(const SchedNode& sched_node, int index, pb::NodeInfo& info) {
  const pb::Gpu& gpu = sched_node.hardware.gpus(index);
  const auto add = [&](std::uint32_t shards) {
    pb::GpuShare& used = *info.add_used_gpus();
    used.set_index(index);
    used.set_type(gpu.type());
    used.set_shards(shards);
  };
  const auto& faults = info.record().gpu_faults().faults();
  if (std::any_of(faults.begin(), faults.end(),
                  [&](const auto& it) { return static_cast<int>(it.index()) == index; })) {
    add(0);
    if (gpu.shards() != 0) add(gpu.shards());
  } else if (const Load::Gpu use = sched_node.load.gpu(index); !use.idle()) {
    add(use.owners != 0 ? 0 : gpu.shards() - use.free_shards(gpu));
  }
}

void fill_use(const SchedNode& sched_node, pb::NodeInfo& info) {
  const Load& load = sched_node.load;
  info.set_jobs(static_cast<std::uint32_t>(sched_node.allocs.size()));
  const auto& owners = load.sole_users().entries();
  if (!owners.empty()) info.set_owner(owners.front().first);
  info.set_used_cpus(load.busy_cpus());
  info.set_used_memory_mb(load.memory_mb());
  for (int index = 0; index < sched_node.hardware.gpus_size(); ++index) fill_gpu_use(sched_node, index, info);
  for (const pb::Gres& offered : sched_node.hardware.counted()) {
    pb::Gres& used = *info.add_used_counted() = offered;
    used.set_count(load.counted()[counted_key(offered)]);
  }
}

void fill_node(const State& state, NodeId id, pb::NodeInfo& info) {
  const Node& node = state.node(id);
  const SchedNode& sched_node = state.sched_node(id);
  pb::NodeRecord& record = *info.mutable_record() = node.record;
  if (record.has_survey()) {
    record.mutable_survey()->clear_gres();
    record.mutable_survey()->clear_measured();
  }
  record.clear_incarnation();
  record.clear_definition();
  record.set_features(join(sched_node.features, ","));
  record.set_weight(sched_node.weight);
  *info.mutable_hardware() = sched_node.hardware;
  info.set_configured_host(node.definition != nullptr ? node.definition->host : record.host());
  if (record.has_given_host()) info.set_configured_host(record.given_host());
  info.set_configured_address(node.definition != nullptr || record.has_given_address() ? address_of(node)
                                                                                       : record.host());
  info.set_cloud(is_cloud(node));
  info.set_topology(places_of_node(state, id));
  info.set_registered(node.record.has_survey());
  info.set_responding(node.link.has_value());
  info.set_completing(!node.stale_runs.empty() ||
                      std::any_of(sched_node.allocs.begin(), sched_node.allocs.end(),
                                  [&](const auto& held) { return state.jobs.at(held.first).ended(); }));
  info.set_load_hundredths(node.heartbeat.load_hundredths());
  info.set_free_memory_mb(node.heartbeat.free_memory_mb());
  info.set_agent_start_time(node.agent_start_time);
  info.set_last_busy_time(std::max(node.last_busy_time, node.agent_start_time));
  *info.mutable_hardware_notes() = {node.hardware_notes.begin(), node.hardware_notes.end()};
  *info.mutable_shortfalls() = {node.shortfalls.begin(), node.shortfalls.end()};
  info.set_dynamic(record.dynamic());
  fill_use(sched_node, info);
}

void mark_reserved(const State& state, const Caller& caller, const Visibility& visibility, const Rows& rows,
                   pb::NodeList& list) {
  for (const auto& [name, reservation] : state.reservations) {
    if (!is_in_force(reservation, state.now)) continue;
    const bool is_visible = sees_reservation(state, caller, visibility, reservation);
    for (const NodeId id : reserved_nodes(state, reservation)) {
      const auto row = rows.find(id);
      if (row == rows.end()) continue;
      pb::NodeInfo& info = *list.mutable_nodes(static_cast<int>(row->second));
      info.add_reservations(is_visible ? name : "(private)");
      if (reservation.maintenance()) info.set_in_maintenance(true);
    }
  }
}

auto by_name(const State& state) {
  return [&state](NodeId a, NodeId b) { return state.sched_node(a).order < state.sched_node(b).order; };
}

std::vector<NodeId> nodes_named_by(const State& state, const pb::ListNodes& request) {
  std::vector<NodeId> nodes;
  for (const std::string& name : request.names()) {
    if (const std::optional<NodeId> id = state.find_node(name)) nodes.push_back(*id);
  }
  std::sort(nodes.begin(), nodes.end(), by_name(state));
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  return nodes;
}

// In the order of their names, and one more than fit on the page if there are so many.
std::vector<NodeId> nodes_of_page(const State& state, const pb::ListNodes& request) {
  const std::vector<NodeId> named = nodes_named_by(state, request);
  const std::vector<NodeId>& all = request.names().empty() ? state.nodes_by_name : named;
  const auto precedes = [&](const std::string& name, NodeId id) {
    return host_before(name, state.sched_node(id).name);
  };
  const auto first =
      request.after().empty() ? all.begin() : std::upper_bound(all.begin(), all.end(), request.after(), precedes);
  return {first, first + std::min<std::ptrdiff_t>(all.end() - first, kNodesOnPage + 1)};
}

}  // namespace

Answer list_nodes(const State& state, const Call& call) {
  const pb::ListNodes& request = call.request.list_nodes();
  const Visibility visibility(state, call.caller);
  const PrivateData& hidden = visibility.hidden();
  if ((hidden.nodes && !request.without_nodes()) || (hidden.partitions && !request.without_partitions()))
    return denied("");
  pb::Reply reply;
  pb::NodeList& list = *reply.mutable_nodes();
  list.set_cluster(state.site.contact.cluster);
  list.set_now(to_epoch(state.now));
  list.set_preempt_mode(state.policy().preemption.mode);
  *list.mutable_tracked_tres() = {state.policy().tracked_tres.begin(), state.policy().tracked_tres.end()};

  std::vector<NodeId> page = nodes_of_page(state, request);
  if (page.size() > kNodesOnPage) {
    page.pop_back();
    list.set_next(state.sched_node(page.back()).name);
  }
  Rows rows;
  for (const NodeId id : page) {
    rows[id] = list.nodes_size();
    pb::NodeInfo& info = *list.add_nodes();
    if (hidden.nodes) {
      // A partition is shown with the names of its nodes, and the sum of what they have.
      info.mutable_record()->set_name(state.sched_node(id).name);
      *info.mutable_hardware() = state.sched_node(id).hardware;
      continue;
    }
    fill_node(state, id, info);
    if (hidden.jobs && !visibility.is_self(info.owner())) info.clear_owner();
  }
  if (!hidden.nodes) mark_reserved(state, call.caller, visibility, rows, list);
  if (hidden.partitions) return reply;
  const bool sees_all = request.with_hidden() || is_operator(state, call.caller);
  for (const Partition& partition : state.partitions) {
    if (!sees_all && (partition.record.hidden() || !admits_groups(partition.record, call.caller))) continue;
    pb::PartitionInfo& info = *list.add_partitions();
    *info.mutable_partition() = partition.record;
    if (!partition.record.has_disable_root_jobs())
      info.mutable_partition()->set_disable_root_jobs(state.policy().disable_root_jobs);
    // Both lists are in the order of the names, so the next member is nearly always the one to look at.
    auto member = partition.nodes->begin();
    for (std::uint32_t row = 0; row < page.size() && member != partition.nodes->end(); ++row) {
      if (by_name(state)(*member, page[row]))
        member = std::lower_bound(member, partition.nodes->end(), page[row], by_name(state));
      if (member == partition.nodes->end() || *member != page[row]) continue;
      info.add_nodes(row);
      ++member;
    }
  }
  return reply;
}

}  // namespace spur
