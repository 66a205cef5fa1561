#include "cluster/terms.hpp"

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

Objection objection(std::string_view reason, std::string_view message, std::string cause, std::string cure = {}) {
  return {reason, {.message = std::string(message), .cause = std::move(cause), .cure = std::move(cure)}};
}

Objection no_association(const pb::JobRecord& job, const std::string& partition) {
  const std::string& account = job.spec().account();
  return objection("InvalidAccount", kInvalidAccount,
                   fmt::format("{} has no association with {} for partition '{}'", job.user(),
                               account.empty() ? "any account" : fmt::format("'{}'", account), partition),
                   fmt::format("`sacctmgr show assoc user={}` lists those that there are", job.user()));
}

// Where any account may be named, one that the user does not have must not be a way to go uncharged.
const pb::Association* association_in(const State& state, const pb::JobRecord& job, const Pool& pool) {
  const pb::Association* named = state.directory.find(job.user(), job.spec().account(), pool.partition.name());
  if (named != nullptr || state.policy().accounting.associations) return named;
  return state.directory.find(job.user(), "", pool.partition.name());
}

const pb::Association* first_association(const State& state, std::span<const Pool* const> pools,
                                         const pb::JobRecord& job) {
  for (const Pool* pool : pools) {
    if (const pb::Association* found = association_in(state, job, *pool)) return state.directory.in_force(found->id());
  }
  return nullptr;
}

std::string default_qos(const pb::Association* association) {
  if (association != nullptr && !association->default_qos().empty()) return association->default_qos();
  return association != nullptr && association->qos_size() == 1 ? association->qos(0) : std::string(kNormalQos);
}

std::uint32_t flags_of(const State& state, const std::string& name) {
  const pb::Qos* qos = state.directory.qos(name);
  return qos == nullptr ? 0 : qos->flags();
}

}  // namespace

Status settle_account(const State& state, std::span<const Pool* const> pools, pb::JobRecord& job) {
  pb::JobSpec& spec = *job.mutable_spec();
  if (spec.has_account()) spec.set_account(to_lower(spec.account()));
  const pb::Association* association = first_association(state, pools, job);
  if (association == nullptr && state.policy().accounting.associations) {
    return fail(no_association(job, pools.front()->partition.name()).error);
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

Terms terms_of(const State& state, const pb::JobRecord& job, const Pool* pool) {
  const pb::JobSpec& spec = job.spec();
  Terms terms{.user = job.uid(),
              .association = job.association(),
              .account = spec.account(),
              .qos = spec.qos(),
              .licenses = spec.licenses(),
              .reservation = spec.reservation(),
              .adjustment = std::int64_t{spec.site_factor()} - spec.nice()};
  if (spec.has_priority()) terms.priority = spec.priority();
  if (pool != nullptr) terms.partition_qos = pool->partition.qos();
  if (pool != nullptr && job.nodes().empty()) {
    const pb::Association* association = association_in(state, job, *pool);
    terms.association = association == nullptr ? 0 : association->id();
    if (job.qos_is_default() && association != nullptr && terms.association != job.association())
      terms.qos = default_qos(state.directory.in_force(terms.association));
  }
  terms.qos_flags = flags_of(state, terms.qos) | flags_of(state, terms.partition_qos);
  if (const pb::Reservation* reservation = reservation_of(state, spec)) {
    terms.flexible = reservation->flexible();
    terms.any_nodes = terms.flexible || reservation->any_nodes() || reservation->nodes().empty();
  }
  return terms;
}

std::vector<std::string_view> partitions_open_to(const pb::JobRecord& job) {
  std::vector<std::string_view> names = split(job.spec().partitions(), ',');
  const auto& closed = job.closed_partitions();
  std::erase_if(names,
                [&](std::string_view name) { return std::find(closed.begin(), closed.end(), name) != closed.end(); });
  return names;
}

const Pool* own_pool(const State& state, const pb::JobRecord& job) {
  if (!job.partition().empty()) return state.find_pool(job.partition());
  const std::vector<std::string_view> names = partitions_open_to(job);
  for (std::size_t i = 0; names.size() > 1 && i < names.size(); ++i) {
    const Pool* pool = state.find_pool(names[i]);
    if (pool != nullptr && !objection_to(state, job, terms_of(state, job, pool), *pool)) return pool;
  }
  return names.empty() ? nullptr : state.find_pool(names.front());
}

void note_default_memory(const State& state, const Pool& pool, pb::JobRecord& job) {
  *job.mutable_default_memory() = default_memory(job.spec().resources(), pool.partition, state.policy());
  if (job.default_memory().ByteSizeLong() == 0) job.clear_default_memory();
}

Claim claim_of(const State& state, const pb::JobRecord& job) {
  const Pool* pool = own_pool(state, job);
  const Tariff tariff = pool == nullptr ? Tariff() : Tariff(pool->partition, state.policy().priority);
  const std::vector<const pb::NodeShare*> shares(job.nodes().pointer_begin(), job.nodes().pointer_end());
  Claim claim = shares.empty() ? claim_for_request(terms_of(state, job, pool), job.requested(), tariff)
                               : claim_for_shares(terms_of(state, job, pool), shares, tariff);
  claim.start = shares.empty() ? state.now : from_epoch(job.start_time() + job.suspended_seconds());
  claim.time_limit = as_limit(job.time_limit_minutes());
  return claim;
}

std::optional<Objection> objection_to(const State& state, const pb::JobRecord& job, const Terms& terms,
                                      const Pool& pool) {
  const pb::Partition& partition = pool.partition;
  const AccountingRules& rules = state.policy().accounting;
  const pb::Association* association = state.directory.in_force(terms.association);
  if (rules.associations && association == nullptr) return no_association(job, partition.name());
  if (!lets_in(partition.allow_accounts(), partition.deny_accounts(), terms.account)) {
    return objection("AccountNotAllowed", kInvalidAccount,
                     fmt::format("partition '{}' is closed to the job's account", partition.name()));
  }
  if (rules.qos && association != nullptr && !lists(association->qos(), terms.qos)) {
    const bool exists = state.directory.qos(terms.qos) != nullptr;
    return objection("InvalidQOS", kInvalidQos,
                     exists ? fmt::format("{} may not use '{}' with account '{}'", job.user(), terms.qos, terms.account)
                            : fmt::format("there is no QOS '{}'", terms.qos),
                     "give --qos one of " + join(association->qos(), ", "));
  }
  if (!lets_in(partition.allow_qos(), partition.deny_qos(), terms.qos)) {
    return objection("QOSNotAllowed", kInvalidQos,
                     fmt::format("partition '{}' is closed to the job's QOS", partition.name()));
  }
  if (partition.requires_reservation() && terms.reservation.empty()) {
    return objection("PartitionConfig", kAccessDenied,
                     fmt::format("partition '{}' takes only jobs in a reservation", partition.name()),
                     "add --reservation");
  }
  if (terms.has(pb::Qos::REQUIRES_RESERVATION) && terms.reservation.empty()) {
    return objection("InvalidQOS", kInvalidQos, "it is only for jobs in a reservation", "add --reservation");
  }
  return std::nullopt;
}

}  // namespace spur
