#include "cluster/nodes/node_links.hpp"

#include <algorithm>

#include "cluster/jobs/job_end.hpp"
#include "cluster/jobs/requeue.hpp"
#include "cluster/nodes/gpu_faults.hpp"
#include "cluster/nodes/node_condition.hpp"
#include "cluster/nodes/nodes.hpp"
#include "cluster/nodes/reboots.hpp"
#include "cluster/nodes/run_orders.hpp"
#include "cluster/nodes/run_reports.hpp"
#include "config/node_keys.hpp"
#include "config/plugstack_file.hpp"
#include "syntax/hostlist.hpp"

namespace spur {
namespace {

// What `spurd -Z --conf` says of its node, or nothing for an agent that says nothing.
Result<pb::NodeRecord> dynamic_record(const pb::Register& hello) {
  constexpr std::size_t kLongestName = 255;
  if (hello.name().size() > kLongestName ||
      expand_hosts(hello.name()).value_or(std::vector<std::string>{}) != std::vector{hello.name()}) {
    return fail("'{}' is not a node name", hello.name());
  }
  config::Settings settings;
  for (const config::Pair& pair : SPUR_TRY((config::Line{.text = hello.definition()}.pairs()))) {
    pb::Setting& setting = *settings.Add();
    setting.set_key(pair.key);
    setting.set_value(pair.value);
  }
  pb::NodeRecord record = SPUR_TRY(config::dynamic_nodes(hello.name(), settings)).front();
  record.set_dynamic(hello.has_definition());
  return record;
}

Result<NodeId> identify(State& state, const AgentLink& link, const pb::Register& hello) {
  if (state.links.contains(link.id)) return fail("this link has already registered");
  if (const auto known = state.find_node(hello.name())) {
    // The old link of a node that restarted may not have been seen to break yet.
    Node& node = state.node(*known);
    if (node.link && node.record.incarnation() != hello.incarnation() && node.record.address() != link.address) {
      return fail("the node name '{}' is in use by the machine {}", hello.name(), node.record.host());
    }
    if (is_dynamic(node) && !hello.definition().empty()) {
      *node.record.mutable_definition() = SPUR_TRY(dynamic_record(hello)).definition();
      redefine_node(state, node);
      node_changed(state, *known);
    }
    return *known;
  }
  if (!state.site.nodes.empty() && !hello.has_definition()) {
    return fail("slurm.conf has no NodeName line for '{}'; `spurd -Z` joins without one", hello.name());
  }
  return add_node(state, SPUR_TRY(dynamic_record(hello)), nullptr);
}

bool returns_to_service(const State& state, const pb::NodeRecord& node, const pb::Register& hello) {
  const std::uint32_t rule = state.policy().return_to_service.value_or(1);
  if (node.down_for_silence()) return rule > 0 || !node.has_survey();
  // An agent that merely finds a restarted controller again must not undo an administrator's decision.
  return rule == 2 && hello.agent_start_time() > node.outage().time();
}

bool has_rebooted(const pb::NodeRecord& node, const pb::Register& hello) {
  const auto boot_of = [](const std::string& incarnation) { return incarnation.substr(0, incarnation.find('/')); };
  return !node.incarnation().empty() && boot_of(node.incarnation()) != boot_of(hello.incarnation());
}

// Whatever made it reboot may do so again, so a site can ask to look at the node first.
bool stays_down_for_reboot(const State& state, const pb::NodeRecord& node, const pb::Register& hello) {
  const bool was_expected =
      node.drained() || (node.down() && !node.down_for_silence()) || node.has_reboot() || !is_powered_on(node);
  return has_rebooted(node, hello) && !was_expected && state.policy().return_to_service.value_or(2) != 2;
}

void update_record(State& state, NodeId id, const AgentLink& link, const pb::Register& hello) {
  pb::NodeRecord& record = state.node(id).record;
  const std::string before = record.SerializeAsString();
  if (stays_down_for_reboot(state, record, hello)) {
    state.note(log::Level::kWarning, "node {} is down: it has rebooted unexpectedly", record.name());
    record.set_down(true);
    record.set_down_for_silence(false);
    set_outage(state, state.node(id), "Node unexpectedly rebooted", state.identity.uid);
  } else if (record.down() && returns_to_service(state, record, hello)) {
    record.set_down(false);
    record.set_down_for_silence(false);
    if (!record.drained()) record.clear_outage();
  }
  const bool pretends = hello.as_if_rebooted() && hello.agent_start_time() >= record.reboot().issue_time();
  if (record.has_reboot() && (has_rebooted(record, hello) || (is_rebooting(record) && pretends)))
    finish_reboot(state, id);
  take_power_up(state, state.node(id));
  *record.mutable_survey() = hello.survey();
  record.set_incarnation(hello.incarnation());
  record.set_host(hello.host());
  record.set_address(link.address);
  record.set_port(hello.port());
  record.set_agent_uid(link.uid);
  if (record.SerializeAsString() != before) node_changed(state, id);
}

// Where memory is no resource, a job's figure for it is only a default that nobody has thought about.
void set_confinement(const Policy& policy, pb::NodeSettings& settings) {
  pb::Confinement& rules = *settings.mutable_confinement() = policy.confinement;
  settings.set_confine(policy.confine || policy.over_memory_kill);
  if (!policy.memory_is_consumable && !policy.memory_limit_asked) rules.set_free_memory(true);
  if (!policy.over_memory_kill) return;
  rules.set_free_memory(false);
  if (policy.confine) return;
  rules.set_free_cores(true);
  rules.set_free_devices(true);
}

void set_private_folders(const Policy& policy, const std::string& node, pb::NodeSettings& settings) {
  pb::PrivateFolders& folders = *settings.mutable_private_folders();
  for (const std::string& name : {std::string(), node}) {
    const auto line = policy.private_folder_lines.find(name);
    if (line != policy.private_folder_lines.end()) folders.MergeFrom(line->second);
  }
  if (folders.base_path() == "none") settings.clear_private_folders();
}

void welcome(State& state, NodeId id, LinkId link) {
  const Policy& policy = state.policy();
  pb::Welcome& welcome = *state.send(link).mutable_welcome();
  pb::NodeSettings& settings = *welcome.mutable_settings();
  settings.set_cluster(state.site.contact.cluster);
  settings.set_kill_wait_seconds(static_cast<std::uint32_t>(policy.kill_wait.count()));
  settings.set_silence_seconds(static_cast<std::uint32_t>(policy.node_timeout.count()));
  set_confinement(policy, settings);
  settings.set_append_to_output(policy.append_to_output);
  settings.set_tmp_dir(policy.tmp_dir);
  settings.set_over_time_minutes(static_cast<std::uint32_t>(policy.over_time_limit.count()));
  settings.mutable_unpropagated_limits()->Add(policy.unpropagated_limits.begin(), policy.unpropagated_limits.end());
  settings.set_unkillable_seconds(static_cast<std::uint32_t>(policy.unkillable_step_timeout.count()));
  settings.set_default_cpu_bind(policy.default_cpu_bind);
  const config::PluginPlaces places = config::plugin_places(state.site.contact);
  settings.set_plugstack_file(places.plugstack_file);
  settings.set_plugin_dir(places.plugin_dir);
  *settings.mutable_hooks() = policy.hooks;
  *settings.mutable_containers() = policy.containers;
  if (policy.private_folders) set_private_folders(policy, state.node(id).record.name(), settings);
  *settings.mutable_health_check() = policy.health_check;
  settings.set_sample_seconds(static_cast<std::uint32_t>(policy.sample_period.count()));
  settings.set_gpu_sample_seconds(static_cast<std::uint32_t>(policy.gpu_sample_period.count()));
  *welcome.mutable_hardware() = state.sched_node(id).hardware;
  for (const std::string& note : state.node(id).hardware_notes) {
    welcome.add_notes(note);
    state.note(log::Level::kWarning, "node {}: {}", state.sched_node(id).name, note);
  }
}

std::vector<Job*> jobs_on(State& state, NodeId id) {
  std::vector<Job*> jobs;
  for (const auto& [job, alloc] : state.sched_node(id).allocs) jobs.push_back(&state.jobs.at(job));
  return jobs;
}

// A claim stays on its node until the run's end is committed. So a run that has none there never arrived, unless the
// node has lost its claims, and then it may have run.
void reconcile(State& state, NodeId id, const pb::Register& hello, bool kept_claims) {
  std::set<RunId> claimed;
  for (const pb::RunReport& report : hello.runs()) {
    if (take_report(state, id, report)) claimed.insert(to_run_id(report.run()));
  }
  for (Job* job : jobs_on(state, id)) {
    const std::optional<std::uint32_t> index = unreleased_index(*job, hello.name());
    if (!index || (job->active() && is_unlaunched(job->record()))) continue;
    if (!claimed.contains(run_of(job->record()))) {
      if (job->ended() || !kept_claims) {
        lose_share(state, *job, *index);
        continue;
      }
      send_launch(state, *job, *index);
    }
    repeat_orders(state, *job, *index);
  }
  for (pb::RunOrder& order : std::exchange(state.node(id).undelivered_signals, {})) {
    const RunId run = to_run_id(order.run());
    state.order(id, run, std::move(order));
  }
}

// Whether silence makes it down. A vacant id has no agent, and a dynamic node's may take any time to come.
bool is_expected(const State& state, const Node& node) {
  return state.policy().node_timeout != Seconds{0} && is_powered_on(node.record) && !is_rebooting(node.record) &&
         (node.record.has_survey() || !is_dynamic(node));
}

void take_survey(State& state, NodeId id, const pb::Survey& survey) {
  Node& node = state.node(id);
  if (survey.SerializeAsString() != node.record.survey().SerializeAsString()) {
    *node.record.mutable_survey() = survey;
    node_changed(state, id);
  }
  welcome(state, id, *node.link);
  stop_awaiting_survey(state, id);
}

void register_node(State& state, const AgentLink& link, const pb::Register& hello) {
  const Result<NodeId> id = identify(state, link, hello);
  if (!id) {
    state.note(log::Level::kWarning, "refused an agent on {}: {}", hello.host(), id.error().message);
    return state.send(link.id).set_refusal(id.error().message);
  }
  Node& node = state.node(*id);
  const bool kept_claims = node.record.incarnation() == hello.incarnation();
  drop_link(state, node);
  node.agent_start_time = hello.agent_start_time();
  update_record(state, *id, link, hello);
  node.link = link.id;
  node.heard_at = state.now;
  node.shortfalls.assign(hello.shortfalls().begin(), hello.shortfalls().end());
  node.stale_runs.clear();
  node.foreign_runs.clear();
  state.links.emplace(link.id, *id);
  state.note(log::Level::kInfo, "node {} registered", hello.name());

  welcome(state, *id, link.id);
  send_lease_terms(state, *id);
  state.remind(Chore::kFencing, state.now);
  take_condition(state, *id, hello.condition());
  // First, so that a job that a fault has killed in the meantime is not taken for failed.
  if (hello.has_gpu_faults()) take_gpu_faults(state, *id, hello.gpu_faults());
  reconcile(state, *id, hello, kept_claims);
  send_reboot_order(state, *id);
  refresh_service(state, *id);
  watch_node(state, *id);
}

}  // namespace

void handle_agent_message(State& state, const AgentLink& link, const pb::FromAgent& message) {
  if (message.has_register_node()) return register_node(state, link, message.register_node());
  const auto known = state.links.find(link.id);
  if (known == state.links.end()) return;
  Node& node = state.node(known->second);
  node.heard_at = state.now;
  if (message.has_heartbeat()) {
    node.heartbeat = message.heartbeat();
    state.send(link.id).mutable_heartbeat();
  } else if (message.has_report()) {
    take_report(state, known->second, message.report());
  } else if (message.has_survey()) {
    take_survey(state, known->second, message.survey());
  } else if (message.has_condition()) {
    take_condition(state, known->second, message.condition());
  } else if (message.has_roll_call()) {
    take_roll_call_answer(state, known->second, message.roll_call());
  } else if (message.has_lease_generation()) {
    take_lease_generation(state, known->second, message.lease_generation());
  }
}

void unlink_node(State& state, LinkId link) {
  const auto known = state.links.extract(link);
  if (!known) return;
  state.node(known.mapped()).link.reset();
  stop_awaiting_survey(state, known.mapped());
  state.note(log::Level::kInfo, "lost the link to node {}", state.sched_node(known.mapped()).name);
  refresh_service(state, known.mapped());
}

void drop_link(State& state, Node& node) {
  if (!node.link) return;
  state.effects.dropped_links.push_back(*node.link);
  unlink_node(state, *node.link);
}

void watch_node(State& state, NodeId id) {
  Node& node = state.node(id);
  if (node.record.resume_time() != 0) state.alarms.emplace(from_epoch(node.record.resume_time()), id);
  if (!is_expected(state, node) || std::exchange(node.alarm_set, true)) return;
  state.alarms.emplace(node.heard_at + state.policy().node_timeout, id);
}

void ring_node_alarm(State& state, NodeId id, Time due) {
  constexpr Seconds kOverslept{5};
  Node& node = state.node(id);
  node.alarm_set = false;
  if (node.record.resume_time() != 0 && from_epoch(node.record.resume_time()) <= state.now) {
    resume_node(state, id);
    node_changed(state, id);
  }
  if (!is_expected(state, node)) return;
  // After this machine was suspended, or its clock was set, the silence is not the node's.
  if (state.now > due + kOverslept) node.heard_at = state.now;
  if (state.now < node.heard_at + state.policy().node_timeout) return watch_node(state, id);
  drop_link(state, node);
  if (!node.record.down()) {
    state.note(log::Level::kWarning, "node {} is down: it has been silent for SlurmdTimeout", node.record.name());
    node.record.set_down(true);
    node.record.set_down_for_silence(true);
    if (!node.record.drained()) set_outage(state, node, "Not responding", state.identity.uid);
    node_changed(state, id);
  }
  await_fence(state, id);
}

void evacuate_node(State& state, NodeId id) {
  const Node& node = state.node(id);
  for (Job* job : jobs_on(state, id)) {
    const std::optional<std::uint32_t> index = unreleased_index(*job, node.record.name());
    if (!index) continue;
    const RunId run = run_of(job->record());
    if (job->active() && survives_loss_of(*job, *index)) {
      lose_share(state, *job, *index);
      if (node.link) stop_stale_run(state, id, run);
      continue;
    }
    if (job->active()) {
      state.edit(*job).set_failed_node(node.record.name());
      fail_over(state, *job, false);
    }
    if (!node.link && job->state() != pb::JOB_REQUEUED && !job->record().awaits_nodes())
      release_share(state, *job, *index);
  }
  if (!node.link) await_fence(state, id);
}

void lose_all_shares(State& state, NodeId id) {
  for (Job* job : jobs_on(state, id)) {
    if (const auto index = unreleased_index(*job, state.sched_node(id).name)) lose_share(state, *job, *index);
  }
}

void undrain_node(State& state, NodeId id) {
  Node& node = state.node(id);
  node.record.set_drained(false);
  node.record.set_drained_for_ailment(false);
  node.record.clear_resume_time();
  if (!node.record.down()) node.record.clear_outage();
  for (const RunId run : std::exchange(node.foreign_runs, {})) stop_stale_run(state, id, run);
  if (!node.link) node.heard_at = state.now;
  watch_node(state, id);
}

void resume_node(State& state, NodeId id) {
  state.node(id).record.set_down(false);
  state.node(id).record.set_down_for_silence(false);
  undrain_node(state, id);
}

}  // namespace spur
