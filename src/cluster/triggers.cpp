#include "cluster/triggers.hpp"

#include <algorithm>

#include "cluster/access/rights.hpp"
#include "cluster/nodes/nodes.hpp"
#include "syntax/hostlist.hpp"

namespace spur {
namespace {

using pb::Trigger;

constexpr std::size_t kMostTriggers = 10'000;
constexpr std::size_t kLongestTrigger = 64U << 10U;
constexpr Minutes kTriggerTimeout{5};
// Nothing happens when a node has been idle for long enough, so such triggers are looked at this often.
constexpr Seconds kBetweenIdleChecks{15};
constexpr std::uint32_t kEventsOfJobs = Trigger::TIME | Trigger::FINI;

auto triggers_of(State& state, JobId job) {
  return std::pair(state.triggers.lower_bound({job, 0}), state.triggers.upper_bound({job, UINT32_MAX}));
}

pb::Entry& add_trigger_entry(pb::Records& records, const Trigger& trigger) {
  pb::Entry& entry = *records.add_entries();
  entry.set_key(std::to_string(trigger.id()));
  *entry.mutable_trigger() = trigger;
  return entry;
}

void make_due(Trigger& trigger, Time when, const std::string& subject) {
  if (trigger.due_time() == 0) trigger.set_due_time(to_epoch(when));
  const auto& subjects = trigger.subjects();
  if (!subject.empty() && std::find(subjects.begin(), subjects.end(), subject) == subjects.end())
    trigger.add_subjects(subject);
}

void fire_after(State& state, Trigger& trigger, std::int32_t seconds, const std::string& subject) {
  make_due(trigger, state.now + Seconds{seconds}, subject);
  add_trigger_entry(state.effects.records, trigger);
  state.remind(Chore::kTriggers, from_epoch(trigger.due_time()));
}

std::uint32_t conditions_of(const State& state, NodeId id) {
  const pb::NodeRecord& record = state.node(id).record;
  const std::uint32_t drain = state.sched_node(id).allocs.empty() ? Trigger::DRAINED : Trigger::DRAINING;
  return (record.down() ? Trigger::DOWN : 0) | (record.drained() ? drain : 0);
}

bool watches_node(const State& state, const Trigger& trigger, NodeId id) {
  return trigger.nodes().empty() || known_nodes_among(state, trigger.nodes()).contains(id);
}

void look_for_idle_nodes(State& state, Trigger& trigger) {
  const std::int64_t idle_since = to_epoch(state.now) - std::abs(trigger.offset_seconds());
  const bool has_just_fired = state.now < from_epoch(trigger.fired_time()) + kBetweenIdleChecks;
  state.remind(Chore::kTriggers, from_epoch(to_epoch(state.now)) + kBetweenIdleChecks);
  if (has_just_fired || trigger.due_time() != 0) return;
  for (const NodeId id : known_nodes_among(state, trigger.nodes().empty() ? "ALL" : trigger.nodes())) {
    const Node& node = state.node(id);
    if (state.sched_node(id).allocs.empty() && node.link && conditions_of(state, id) == 0 &&
        std::max(node.last_busy_time, to_epoch(state.loaded_at)) <= idle_since)
      make_due(trigger, state.now, node.record.name());
  }
}

// This returns false if the trigger can never become due.
bool look_at_job(State& state, Trigger& trigger) {
  const std::vector<Job*> family = state.family(JobId{trigger.job()});
  const std::string subject = std::to_string(trigger.job());
  if (std::all_of(family.begin(), family.end(), std::mem_fn(&Job::finished))) {
    if ((trigger.events() & Trigger::FINI) != 0) fire_after(state, trigger, trigger.offset_seconds(), subject);
    return trigger.due_time() != 0;
  }
  const Job* job = state.find_job(JobId{trigger.job()});
  if ((trigger.events() & Trigger::TIME) == 0 || job == nullptr || job->state() != pb::JOB_RUNNING) return true;
  const Time due = from_epoch(job->record().end_time() + trigger.offset_seconds());
  if (job->record().end_time() == 0 || to_epoch(due) <= trigger.fired_time()) return true;
  due <= state.now ? fire_after(state, trigger, 0, subject) : state.remind(Chore::kTriggers, due);
  return true;
}

void run_trigger(State& state, Trigger& trigger) {
  std::vector<std::string> command;
  for (const std::string_view word : split(trigger.program(), ' ')) {
    if (!word.empty()) command.emplace_back(word);
  }
  std::vector<std::string> subjects(trigger.subjects().begin(), trigger.subjects().end());
  std::sort(subjects.begin(), subjects.end(), host_before);
  if (!subjects.empty()) command.push_back(subjects.size() == 1 ? subjects.front() : fold_hosts(subjects));
  state.effects.programs.push_back({.command = std::move(command), .timeout = kTriggerTimeout});
  trigger.clear_due_time();
  trigger.clear_subjects();
  trigger.set_fired_time(to_epoch(state.now));
}

// This returns whether the trigger is to stay.
bool tend_trigger(State& state, Trigger& trigger) {
  if ((trigger.events() & Trigger::IDLE) != 0) look_for_idle_nodes(state, trigger);
  if (trigger.job() != 0 && trigger.due_time() == 0 && !look_at_job(state, trigger)) return false;
  if (trigger.due_time() == 0) return true;
  if (from_epoch(trigger.due_time()) > state.now) {
    state.remind(Chore::kTriggers, from_epoch(trigger.due_time()));
    return true;
  }
  run_trigger(state, trigger);
  const Job* job = state.find_job(JobId{trigger.job()});
  const bool stays = trigger.permanent() && (trigger.job() == 0 || (job != nullptr && !job->finished()));
  if (stays) add_trigger_entry(state.effects.records, trigger);
  return stays;
}

Status check_trigger(const State& state, const Trigger& trigger) {
  if (!trigger.program().starts_with('/')) return fail("The program must have an absolute path");
  if (trigger.events() == 0 || (trigger.job() == 0 && (trigger.events() & kEventsOfJobs) != 0))
    return fail("Invalid trigger specification");
  if (trigger.ByteSizeLong() > kLongestTrigger || state.triggers.size() >= kMostTriggers)
    return fail("There may be {} triggers, of {} bytes each", kMostTriggers, kLongestTrigger);
  if (!trigger.nodes().empty()) SPUR_CHECK(nodes_named(state, trigger.nodes()));
  const std::vector<const Job*> family = state.family(JobId{trigger.job()});
  if (trigger.job() != 0 && std::all_of(family.begin(), family.end(), std::mem_fn(&Job::finished)))
    return unknown_job();
  return {};
}

// The program runs as the controller's own user, so nobody else may choose one.
Status set_trigger(State& state, const Caller& caller, Trigger trigger) {
  if (!is_owner(state, caller)) return denied("only root or SlurmUser may set a trigger");
  SPUR_CHECK(check_trigger(state, trigger));
  state.counters.set_last_trigger(state.counters.last_trigger() + 1);
  trigger.set_id(state.counters.last_trigger());
  trigger.set_uid(caller.uid);
  trigger.clear_due_time();
  trigger.clear_subjects();
  trigger.clear_fired_time();
  *state.effects.records.mutable_counters() = state.counters;
  add_trigger_entry(state.effects.records, trigger);
  state.triggers[{JobId{trigger.job()}, trigger.id()}] = trigger;
  state.remind(Chore::kTriggers, state.now);
  return {};
}

bool picks(const pb::ChangeTriggers& request, const Trigger& trigger) {
  const Trigger& wanted = request.trigger();
  return (wanted.id() == 0 || wanted.id() == trigger.id()) && (wanted.job() == 0 || wanted.job() == trigger.job()) &&
         (!request.has_uid() || request.uid() == trigger.uid());
}

Status clear_triggers(State& state, const Caller& caller, const pb::ChangeTriggers& request) {
  if (!is_owner(state, caller)) return denied("only root or SlurmUser may clear a trigger");
  const auto clear = [&](const auto& it) {
    if (picks(request, it.second)) add_trigger_entry(state.effects.records, it.second).set_removed(true);
    return picks(request, it.second);
  };
  if (std::erase_if(state.triggers, clear) != 0) return {};
  return fail(Error{.code = Errc::kNotFound, .message = "No such trigger"});
}

}  // namespace

Answer change_triggers(State& state, const Call& call) {
  const pb::ChangeTriggers& request = call.request.change_triggers();
  pb::Reply reply;
  auto& listed = *reply.mutable_triggers()->mutable_triggers();
  if (request.verb() == pb::ChangeTriggers::SET) SPUR_CHECK(set_trigger(state, call.caller, request.trigger()));
  if (request.verb() == pb::ChangeTriggers::CLEAR) SPUR_CHECK(clear_triggers(state, call.caller, request));
  if (request.verb() != pb::ChangeTriggers::LIST) return reply;

  const PrivateData hidden = Visibility(state, call.caller).hidden();
  for (const auto& [key, trigger] : state.triggers) {
    if (picks(request, trigger) && !(trigger.job() != 0 ? hidden.jobs : hidden.nodes)) *listed.Add() = trigger;
  }
  std::sort(listed.begin(), listed.end(), [](const Trigger& a, const Trigger& b) { return a.id() < b.id(); });
  return reply;
}

void recover_triggers(State& state, const pb::Records& stored) {
  for (std::uint32_t id = 0; id < state.nodes.size(); ++id)
    state.nodes[id].trigger_conditions = conditions_of(state, NodeId{id});
  for (const pb::Entry& entry : stored.entries()) {
    if (entry.has_trigger()) state.triggers[{JobId{entry.trigger().job()}, entry.trigger().id()}] = entry.trigger();
  }
  if (!state.triggers.empty()) state.remind(Chore::kTriggers, state.now);
}

void tell_triggers(State& state, NodeId id) {
  const std::uint32_t now = conditions_of(state, id);
  const std::uint32_t before = std::exchange(state.node(id).trigger_conditions, now);
  std::uint32_t events = now & ~before;
  if ((before & ~now & Trigger::DOWN) != 0) events |= Trigger::UP;
  if (before != 0 && now == 0) events |= Trigger::RESUME;
  if (events == 0) return;
  for (auto& [key, trigger] : state.triggers) {
    if ((trigger.events() & events) == 0) continue;
    const bool is_of_job = trigger.job() != 0;
    if (is_of_job ? state.sched_node(id).allocs.contains(key.first) : watches_node(state, trigger, id)) {
      fire_after(state, trigger, trigger.offset_seconds(),
                 is_of_job ? std::to_string(trigger.job()) : state.node(id).record.name());
    }
  }
}

void tell_triggers(State& state, const Job& job) {
  if (state.triggers.empty()) return;
  for (const JobId named : {job.id(), JobId{job.record().array().job()}, JobId{job.record().het().leader()}}) {
    const auto [first, end] = triggers_of(state, named);
    if (named != JobId{0} && first != end) state.remind(Chore::kTriggers, state.now);
  }
}

void note_reconfiguration(State& state) {
  for (auto& [key, trigger] : state.triggers) {
    if ((trigger.events() & Trigger::RECONFIG) != 0) fire_after(state, trigger, trigger.offset_seconds(), "");
  }
}

void tend_triggers(State& state) {
  for (auto next = state.triggers.begin(); next != state.triggers.end();) {
    const bool stays = tend_trigger(state, next->second);
    if (!stays) add_trigger_entry(state.effects.records, next->second).set_removed(true);
    next = stays ? std::next(next) : state.triggers.erase(next);
  }
}

}  // namespace spur
