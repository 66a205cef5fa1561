#include "cluster/accounting/scheduler_rules.hpp"

#include "cluster/accounting/job_assoc.hpp"
#include "cluster/jobs/job_alarms.hpp"
#include "cluster/jobs/job_start.hpp"
#include "cluster/reservations/reservations.hpp"
#include "syntax/hostlist.hpp"

namespace spur {
namespace {

// A job that would run into a later one runs into an earlier one too, so the rest matter only to forecasts.
constexpr std::size_t kOccurrencesReserved = 3;
constexpr Duration kLongestRepeat = std::chrono::days{7};

void add_reservations(State& state, const pb::Reservation& record, std::vector<Reservation>& reservations) {
  Reservation reservation{.name = record.name(), .maintenance = record.maintenance()};
  add_licenses(reservation.licenses, record.licenses());
  for (const std::string& name : expand_hosts(record.nodes()).value_or(std::vector<std::string>{})) {
    if (const std::optional<NodeId> node = state.find_node(name)) reservation.nodes.push_back(*node);
  }
  auto periods = occurrences(record, from_epoch(record.start_time()) + kOccurrencesReserved * kLongestRepeat);
  periods.resize(std::min(periods.size(), kOccurrencesReserved));
  for (const auto& [from, until] : periods) {
    reservation.period = {from, until};
    reservations.push_back(reservation);
  }
  for (const std::int64_t turn : {record.start_time(), record.end_time()}) {
    if (from_epoch(turn) > state.now) state.remind(Chore::kReservationTurns, from_epoch(turn));
  }
}

std::vector<Reservation> take_reservations(State& state) {
  state.reservations_changed = false;
  std::vector<Reservation> reservations;
  for (const auto& [name, reservation] : state.reservations) add_reservations(state, reservation, reservations);
  return reservations;
}

bool differs_only_in_shares(const Transaction::Change& change) {
  pb::Entry before = change.before;
  before.mutable_association()->set_shares(change.after.association().shares());
  return before.SerializeAsString() == change.after.SerializeAsString();
}

std::set<std::string> qos_changed_by(const Transaction& transaction) {
  std::set<std::string> names;
  for (const auto& [key, change] : transaction.changes()) {
    if (key.first == pb::Entry::kQos && change.differs()) names.insert(key.second);
  }
  return names;
}

bool limits_submissions(const Transaction& transaction) {
  const auto is_such = [](const pb::Limit& limit) { return limit.measure() == pb::Limit::SUBMITTED_JOBS; };
  return std::any_of(transaction.changes().begin(), transaction.changes().end(), [&](const auto& it) {
    const pb::Entry& entry = it.second.after;
    const LimitList& limits = entry.has_qos() ? entry.qos().limits() : entry.association().limits();
    return std::any_of(limits.begin(), limits.end(), is_such);
  });
}

// These are the users whose jobs may have another association, or other rights or limits in it.
std::set<uid_t> users_affected(const State& state, const Transaction& transaction, const std::set<std::string>& qos) {
  std::set<std::string> names;
  std::set<std::uint32_t> associations;
  for (const auto& [key, change] : transaction.changes()) {
    if (!change.differs()) continue;
    if (change.after.has_user()) names.insert(change.after.key());
    if (!change.after.has_association() || differs_only_in_shares(change)) continue;
    names.insert(change.before.association().user());
    associations.insert(change.before.association().id());
    for (const pb::Association* below : state.assoc_table.subtree(change.after.association().id())) {
      names.insert(below->user());
      associations.insert(below->id());
    }
  }
  // A running job stays in its association, even if that now has another user's name.
  std::set<uid_t> users = state.scheduler.limits().assoc_limits().users_of(associations, qos);
  for (const std::string& name : names) {
    if (const auto uids = state.uids_by_user.find(name); uids != state.uids_by_user.end())
      users.insert(uids->second.begin(), uids->second.end());
  }
  return users;
}

}  // namespace

void refresh_rules(State& state) {
  if (state.reservations_changed) {
    refresh_jobs(state, jobs_in_reservations(state));
    state.remind(Chore::kReservations, state.now);
    look_at_power_soon(state);
  }
  state.scheduler.survey(state.partitions, take_reservations(state), state.now);
}

void refresh_partition(State& state, const std::string& name) {
  state.scheduler.doubt([&](const ShapeQueue& shape_queue) {
    const std::vector<Shape::Component>& components = shape_queue.form->shape.components;
    return std::any_of(components.begin(), components.end(),
                       [&](const Shape::Component& it) { return it.partition == name; });
  });
  refresh_jobs_on_nodes(state);
}

void refresh_accounts(State& state, const Transaction& transaction) {
  const std::set<std::string> qos = qos_changed_by(transaction);
  std::set<uid_t> users = users_affected(state, transaction, qos);
  for (const uid_t user : users) state.scheduler.limits().retire_limits_of(user);
  const auto& changes = transaction.changes();
  const bool bears_on_order =
      !transaction.wiped_associations.empty() || std::any_of(changes.begin(), changes.end(), [](const auto& it) {
        return it.first.first != pb::Entry::kUser && it.second.differs();
      });
  bears_on_order ? state.scheduler.survey_accounts(state.partitions, state.now) : state.scheduler.note_new_limits();
  if (!qos.empty()) {
    // A QOS has flags and rules of preemption, which hold even where limits are not enforced.
    const auto is_affected = [&](const JobAssoc& it) { return qos.contains(it.qos) || qos.contains(it.partition_qos); };
    if (!state.policy().accounting.limits) {
      state.scheduler.doubt([&](const ShapeQueue& it) {
        return std::any_of(it.owner->components.begin(), it.owner->components.end(), is_affected);
      });
    }
    refresh_shut_out_jobs(state);
    refresh_jobs_on_nodes(state);
  }
  refresh_jobs_of(state, std::move(users));
  state.backlog.lacks_counts |= limits_submissions(transaction);
}

void recount(State& state, const pb::JobRecord& job) {
  const bool unfinished = !has_ended(job.state()) || job.state() == pb::JOB_REQUEUED;
  const JobAssoc assoc = assoc_of(state, job, own_partition(state, job));
  const bool holds_nodes = !job.unreleased().empty() && state.scheduler.limits().concerns(assoc);
  state.scheduler.limits().count(JobId{job.id()}, assoc, unfinished ? jobs_in(job) : 0,
                                 holds_nodes ? std::optional(charge_of(state, job)) : std::nullopt);
}

}  // namespace spur
