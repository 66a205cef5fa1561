#include "cluster/accounting/job_assoc.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "model/failure.hpp"

namespace spur {
namespace {

constexpr std::string_view kInvalidAccount = "Invalid account or account/partition combination specified";
constexpr std::string_view kInvalidQos = "Invalid qos specification";

template <class List>
bool lists(const List& list, const std::string& name) {
  return std::find(list.begin(), list.end(), name) != list.end();
}

template <class List>
bool lets_in(const List& allowed, const List& barred, const std::string& name) {
  return allowed.empty() ? !lists(barred, name) : lists(allowed, name);
}

Objection objection(Reason reason, std::string_view message, std::string cause, std::string cure = {}) {
  return {reason, {.message = std::string(message), .cause = std::move(cause), .cure = std::move(cure)}};
}

Objection no_association(const pb::JobRecord& job, const std::string& partition) {
  const std::string& account = job.spec().account();
  return objection(Reason::kInvalidAccount, kInvalidAccount,
                   fmt::format("{} has no association with {} for partition '{}'", job.user(),
                               account.empty() ? "any account" : fmt::format("'{}'", account), partition),
                   fmt::format("`sacctmgr show assoc user={}` lists those that there are", job.user()));
}

// Where any account may be named, one that the user does not have must not be a way to go uncharged.
const pb::Association* association_in(const State& state, const pb::JobRecord& job, const Partition& partition) {
  const pb::Association* named = state.assoc_table.find(job.user(), job.spec().account(), partition.record.name());
  if (named != nullptr || state.policy().accounting.associations) return named;
  return state.assoc_table.find(job.user(), "", partition.record.name());
}

const pb::Association* first_association(const State& state, std::span<const Partition* const> partitions,
                                         const pb::JobRecord& job) {
  for (const Partition* partition : partitions) {
    if (const pb::Association* found = association_in(state, job, *partition))
      return state.assoc_table.in_force(found->id());
  }
  return nullptr;
}

std::string default_qos(const pb::Association* association) {
  if (association != nullptr && !association->default_qos().empty()) return association->default_qos();
  return association != nullptr && association->qos_size() == 1 ? association->qos(0) : std::string(kNormalQos);
}

std::uint32_t flags_of(const State& state, const std::string& name) {
  const pb::Qos* qos = state.assoc_table.qos(name);
  return qos == nullptr ? 0 : qos->flags();
}

}  // namespace

Status settle_account(const State& state, std::span<const Partition* const> partitions, pb::JobRecord& job) {
  pb::JobSpec& spec = *job.mutable_spec();
  if (spec.has_account()) spec.set_account(to_lower(spec.account()));
  const pb::Association* association = first_association(state, partitions, job);
  if (association == nullptr && state.policy().accounting.associations) {
    return fail(no_association(job, partitions.front()->record.name()).error);
  }
  if (association != nullptr && spec.account().empty()) spec.set_account(association->account());
  const std::uint32_t id = association == nullptr ? 0 : association->id();
  if (spec.qos().empty()) job.set_qos_is_default(true);
  const bool takes_default = spec.qos().empty() || (job.qos_is_default() && id != job.association());
  job.set_association(id);
  spec.set_qos(takes_default ? default_qos(association) : to_lower(spec.qos()));
  return {};
}

const pb::Reservation* reservation_of(const State& state, const pb::JobSpec& spec) {
  const auto entry = state.reservations.find(spec.reservation());
  return entry == state.reservations.end() ? nullptr : &entry->second;
}

JobAssoc assoc_of(const State& state, const pb::JobRecord& job, const Partition* partition) {
  const pb::JobSpec& spec = job.spec();
  JobAssoc assoc{.user = job.uid(),
                 .association = job.association(),
                 .account = spec.account(),
                 .qos = spec.qos(),
                 .licenses = spec.licenses(),
                 .reservation = spec.reservation(),
                 .site_factor = spec.site_factor(),
                 .nice = spec.nice()};
  if (spec.has_priority()) assoc.priority = spec.priority();
  if (partition != nullptr) assoc.partition_qos = partition->record.qos();
  if (partition != nullptr && job.nodes().empty()) {
    const pb::Association* association = association_in(state, job, *partition);
    assoc.association = association == nullptr ? 0 : association->id();
    if (job.qos_is_default() && association != nullptr && assoc.association != job.association())
      assoc.qos = default_qos(state.assoc_table.in_force(assoc.association));
  }
  assoc.qos_flags = flags_of(state, assoc.qos) | flags_of(state, assoc.partition_qos);
  if (const pb::Reservation* reservation = reservation_of(state, spec)) {
    assoc.flexible = reservation->flexible();
    assoc.any_nodes = assoc.flexible || reservation->any_nodes() || reservation->nodes().empty();
  }
  return assoc;
}

std::vector<std::string_view> partitions_open_to(const pb::JobRecord& job) {
  std::vector<std::string_view> names = split(job.spec().partitions(), ',');
  const auto& closed = job.closed_partitions();
  std::erase_if(names,
                [&](std::string_view name) { return std::find(closed.begin(), closed.end(), name) != closed.end(); });
  return names;
}

const Partition* own_partition(const State& state, const pb::JobRecord& job) {
  if (!job.partition().empty()) return state.find_partition(job.partition());
  const std::vector<std::string_view> names = partitions_open_to(job);
  for (std::size_t i = 0; names.size() > 1 && i < names.size(); ++i) {
    const Partition* partition = state.find_partition(names[i]);
    if (partition != nullptr && !objection_to(state, job, assoc_of(state, job, partition), *partition))
      return partition;
  }
  return names.empty() ? nullptr : state.find_partition(names.front());
}

void note_default_memory(const State& state, const Partition& partition, pb::JobRecord& job) {
  *job.mutable_default_memory() = default_memory(job.spec().resources(), partition.record, state.policy());
  if (job.default_memory().ByteSizeLong() == 0) job.clear_default_memory();
}

TresCharge charge_of(const State& state, const pb::JobRecord& job) {
  const Partition* partition = own_partition(state, job);
  const BillingWeights billing_weights =
      partition == nullptr ? BillingWeights() : BillingWeights(partition->record, state.policy().priority);
  const std::vector<const pb::NodeShare*> shares(job.nodes().pointer_begin(), job.nodes().pointer_end());
  TresCharge charge = shares.empty()
                          ? charge_for_request(assoc_of(state, job, partition), job.requested(), billing_weights)
                          : charge_for_shares(assoc_of(state, job, partition), shares, billing_weights);
  charge.start = shares.empty() ? state.now : from_epoch(job.start_time() + job.suspended_seconds());
  charge.time_limit = as_limit(job.time_limit_minutes());
  return charge;
}

std::optional<Objection> objection_to(const State& state, const pb::JobRecord& job, const JobAssoc& assoc,
                                      const Partition& partition) {
  const pb::Partition& record = partition.record;
  const AccountingRules& rules = state.policy().accounting;
  const pb::Association* association = state.assoc_table.in_force(assoc.association);
  if (rules.associations && association == nullptr) return no_association(job, record.name());
  if (!lets_in(record.allow_accounts(), record.deny_accounts(), assoc.account)) {
    return objection(Reason::kAccountNotAllowed, kInvalidAccount,
                     fmt::format("partition '{}' is closed to the job's account", record.name()));
  }
  if (rules.qos && association != nullptr && !lists(association->qos(), assoc.qos)) {
    const bool exists = state.assoc_table.qos(assoc.qos) != nullptr;
    return objection(Reason::kInvalidQos, kInvalidQos,
                     exists ? fmt::format("{} may not use '{}' with account '{}'", job.user(), assoc.qos, assoc.account)
                            : fmt::format("there is no QOS '{}'", assoc.qos),
                     "give --qos one of " + join(association->qos(), ", "));
  }
  if (!lets_in(record.allow_qos(), record.deny_qos(), assoc.qos)) {
    return objection(Reason::kQosNotAllowed, kInvalidQos,
                     fmt::format("partition '{}' is closed to the job's QOS", record.name()));
  }
  if (record.requires_reservation() && assoc.reservation.empty()) {
    return objection(Reason::kPartitionConfig, kAccessDenied,
                     fmt::format("partition '{}' takes only jobs in a reservation", record.name()),
                     "add --reservation");
  }
  if (assoc.has(pb::Qos::REQUIRES_RESERVATION) && assoc.reservation.empty()) {
    return objection(Reason::kInvalidQos, kInvalidQos, "it is only for jobs in a reservation", "add --reservation");
  }
  return std::nullopt;
}

}  // namespace spur
