#include "scheduler/quotas.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "model/limits.hpp"
#include "scheduler/limit_reasons.hpp"
#include "syntax/plain_words.hpp"

namespace spur {
namespace {

constexpr double kSecondsPerMinute = 60;

bool is_shared(const pb::Limit& limit) {
  return limit.scope() == pb::Limit::GROUP || limit.scope() == pb::Limit::USER || limit.scope() == pb::Limit::ACCOUNT;
}

// It is measured in time that has been used, which only decay or an administrator gives back.
bool is_budget(const pb::Limit& limit) {
  return limit.scope() == pb::Limit::GROUP &&
         (limit.measure() == pb::Limit::WALL_MINUTES || limit.measure() == pb::Limit::TRES_MINUTES);
}

bool concerns(const pb::Limit& limit, const TresCounts& tres) {
  return limit.tres().empty() || limit.scope() == pb::Limit::JOB_MINIMUM || amount_of(tres, limit.tres()) != 0;
}

bool bears_on_start(const pb::Limit& limit, const Claim& claim) {
  return limit.measure() != pb::Limit::SUBMITTED_JOBS && concerns(limit, claim.tres);
}

template <class Map>
double value_in(const Map& map, const std::string& key) {
  const auto entry = map.find(key);
  return entry == map.end() ? 0 : static_cast<double>(entry->second);
}

double epoch_minutes(Time time) { return static_cast<double>(to_epoch(time)) / kSecondsPerMinute; }

// What the job alone comes to.
double own_part(const pb::Limit& limit, const Claim& claim) {
  const double amount = value_in(limit.scope() == pb::Limit::NODE ? claim.widest : claim.tres, limit.tres());
  const double minutes = static_cast<double>(std::chrono::floor<Minutes>(run_length(claim.time_limit)).count());
  switch (limit.measure()) {
    case pb::Limit::WALL_MINUTES:
      return claim.time_limit ? minutes : std::numeric_limits<double>::infinity();
    case pb::Limit::TRES:
      return amount;
    case pb::Limit::TRES_MINUTES:
    case pb::Limit::TRES_RUN_MINUTES:
      return amount * minutes;
    default:
      return 1;
  }
}

double minutes_left_to_run(const Quotas::Group& group, const std::string& tres, Time now) {
  return std::max(0.0,
                  std::round(value_in(group.tres_times_end, tres) - value_in(group.tres, tres) * epoch_minutes(now)));
}

// Until it is placed, it may turn out to need none that the group does not have.
double nodes_with(const Quotas::Group& group, const Claim& claim) {
  const auto added = std::count_if(claim.nodes.begin(), claim.nodes.end(),
                                   [&](const std::string& node) { return !group.jobs_on.contains(node); });
  if (added == 0) return static_cast<double>(amount_of(claim.tres, kNodeTres));
  return static_cast<double>(group.jobs_on.size() + added);
}

bool passes(const pb::Limit& limit, double total) {
  const auto bound = static_cast<double>(limit.value());
  return limit.scope() == pb::Limit::JOB_MINIMUM ? total >= bound : total <= bound;
}

std::string limit_in_words(const pb::Limit& limit) {
  switch (limit.measure()) {
    case pb::Limit::JOBS:
      return spoken_count(limit.value(), "running job");
    case pb::Limit::SUBMITTED_JOBS:
      return spoken_count(limit.value(), "unfinished job");
    case pb::Limit::WALL_MINUTES:
      return spoken_count(limit.value(), "minute");
    case pb::Limit::TRES:
      return limit.tres() == kMemoryTres ? fmt::format("{} MB of memory", limit.value())
                                         : spoken_amount(limit.tres(), limit.value());
    default:
      return spoken_count(limit.value(), limit.tres() + " minute");
  }
}

Breach breach_of(const Quotas::Rule& rule, double total) {
  const pb::Limit& limit = rule.limit;
  const char* bound = limit.scope() == pb::Limit::JOB_MINIMUM ? "requires" : "allows";
  const std::string amount = std::isinf(total) ? "no limit" : std::to_string(std::llround(std::ceil(total)));
  return {.reason = limit_reason(limit, !rule.qos.empty()),
          .cause = fmt::format("{} {} {}, and this comes to {}", rule.owner, bound, limit_in_words(limit), amount),
          .tres = limit.tres()};
}

}  // namespace

void Quotas::clear() {
  regimes_.clear();
  groups_.clear();
}

const Quotas::Regime& Quotas::regime_for(const Terms& terms) const {
  if (!accounting_.limits) return no_rules_;
  const auto [entry, is_new] =
      regimes_.try_emplace({terms.user, terms.association, terms.account, terms.qos, terms.partition_qos});
  Regime& regime = entry->second;
  if (!is_new) return regime;
  const pb::Qos* own = directory_.qos(terms.qos);
  const bool own_first = own != nullptr && (own->flags() & pb::Qos::OVER_PARTITION_QOS) != 0;
  add_qos_rules(regime, terms, own_first ? terms.qos : terms.partition_qos);
  if (terms.qos != terms.partition_qos) add_qos_rules(regime, terms, own_first ? terms.partition_qos : terms.qos);
  add_association_rules(regime, terms);
  return regime;
}

void Quotas::add_qos_rules(Regime& regime, const Terms& terms, const std::string& name) const {
  const pb::Qos* qos = directory_.qos(name);
  if (qos == nullptr) return;
  for (const pb::Limit& limit : qos->limits()) {
    std::string which;
    if (limit.scope() == pb::Limit::USER) which = std::to_string(terms.user);
    if (limit.scope() == pb::Limit::ACCOUNT) which = terms.account;
    add_rule(regime, {.limit = limit, .qos = name, .owner = fmt::format("QOS '{}'", name)},
             {limit.scope(), name, which});
  }
}

void Quotas::add_association_rules(Regime& regime, const Terms& terms) const {
  for (const pb::Association* link = directory_.in_force(terms.association); link != nullptr;
       link = directory_.association(link->parent())) {
    const std::string owner = link->user().empty()
                                  ? fmt::format("account '{}'", link->account())
                                  : fmt::format("the association of {} with '{}'", link->user(), link->account());
    for (const pb::Limit& limit : link->limits()) {
      if (link->id() != terms.association && limit.scope() != pb::Limit::GROUP) continue;
      add_rule(regime, {.limit = limit, .association = link->id(), .owner = owner},
               {pb::Limit::GROUP, "", std::to_string(link->id())});
    }
  }
}

void Quotas::add_rule(Regime& regime, Rule rule, const GroupKey& key) const {
  if (is_shared(rule.limit)) {
    Group* group = &groups_[key];
    rule.group = group;
    if (std::find(regime.groups.begin(), regime.groups.end(), group) == regime.groups.end())
      regime.groups.push_back(group);
  }
  const bool hidden = std::any_of(regime.rules.begin(), regime.rules.end(), [&](const Rule& earlier) {
    return !earlier.qos.empty() && earlier.limit.scope() == rule.limit.scope() &&
           earlier.limit.measure() == rule.limit.measure() && earlier.limit.tres() == rule.limit.tres();
  });
  if (!hidden) regime.rules.push_back(std::move(rule));
}

void Quotas::count_submitted(const Regime& regime, std::int64_t change) {
  for (Group* group : regime.groups) group->submitted += change;
}

void Quotas::count_running(const Regime& regime, const Claim& claim, std::int64_t change) {
  for (Group* group : regime.groups) {
    group->running += change;
    for (const auto& [tres, count] : claim.tres) {
      const std::int64_t amount = change * static_cast<std::int64_t>(count);
      group->tres[tres] += amount;
      group->tres_times_end[tres] += static_cast<double>(amount) * epoch_minutes(claim.end());
    }
    for (const std::string& node : claim.nodes) {
      if ((group->jobs_on[node] += change) == 0) group->jobs_on.erase(node);
    }
    if (group->running == 0) group->tres_times_end.clear();  // And with it whatever rounding has left.
  }
}

double Quotas::spent_minutes(const Rule& rule) const {
  const pb::Consumption& used = rule.qos.empty() ? ledger_.of_association(rule.association) : ledger_.of_qos(rule.qos);
  if (rule.limit.measure() == pb::Limit::WALL_MINUTES) return used.wall_seconds() / kSecondsPerMinute;
  for (const pb::Consumption::TresSeconds& tres : used.tres()) {
    if (tres.tres() == rule.limit.tres()) return tres.seconds() / kSecondsPerMinute;
  }
  return 0;
}

// What the rule would measure once the job had started.
double Quotas::total_with(const Rule& rule, const Claim& claim) const {
  const pb::Limit& limit = rule.limit;
  const double own = own_part(limit, claim);
  if (rule.group == nullptr) return own;
  const Group& group = *rule.group;
  if (is_budget(limit)) {
    const double spent = spent_minutes(rule);
    // Without `safe`, a job starts on whatever is left, and is stopped when that is gone.
    if (!accounting_.safe) return std::floor(spent) + 1;
    const pb::Qos* qos = directory_.qos(claim.terms.qos);
    const bool weighed = claim.terms.has(pb::Qos::USAGE_FACTOR_SAFE) && qos != nullptr && qos->has_usage_factor();
    return spent + own * (weighed ? qos->usage_factor() : 1) + minutes_left_to_run(group, limit.tres(), claim.start);
  }
  if (limit.measure() == pb::Limit::JOBS) return static_cast<double>(group.running) + own;
  if (limit.measure() == pb::Limit::TRES_RUN_MINUTES)
    return minutes_left_to_run(group, limit.tres(), claim.start) + own;
  return limit.tres() == kNodeTres ? nodes_with(group, claim) : value_in(group.tres, limit.tres()) + own;
}

std::optional<Breach> Quotas::bars_submission(const Claim& claim, std::uint64_t jobs) {
  for (const Rule& rule : regime_for(claim.terms).rules) {
    double total = own_part(rule.limit, claim);
    if (rule.limit.measure() == pb::Limit::SUBMITTED_JOBS) {
      if (jobs == 0) continue;
      total = static_cast<double>(rule.group->submitted) + static_cast<double>(jobs);
    } else if (!claim.terms.has(pb::Qos::DENY_ON_LIMIT) || !concerns(rule.limit, claim.tres) ||
               (is_budget(rule.limit) && !accounting_.safe)) {
      continue;
    }
    if (!passes(rule.limit, total)) return breach_of(rule, total);
  }
  return std::nullopt;
}

std::optional<Breach> Quotas::bars_together(std::span<const Claim> components) const {
  std::map<std::tuple<const Group*, pb::Limit::Measure, std::string>, double> totals;
  for (const Claim& claim : components) {
    for (const Rule& rule : regime_for(claim.terms).rules) {
      const pb::Limit& limit = rule.limit;
      const bool adds_up = limit.measure() == pb::Limit::TRES || limit.measure() == pb::Limit::JOBS ||
                           limit.measure() == pb::Limit::TRES_RUN_MINUTES;
      // Components may turn out to share a node.
      if (rule.group == nullptr || !adds_up || limit.tres() == kNodeTres) continue;
      const double total = totals[{rule.group, limit.measure(), limit.tres()}] += own_part(limit, claim);
      if (claim.terms.has(pb::Qos::DENY_ON_LIMIT) && !passes(limit, total)) return breach_of(rule, total);
    }
  }
  return std::nullopt;
}

std::optional<Breach> Quotas::bars_start(const Claim& claim) {
  for (const Rule& rule : regime_for(claim.terms).rules) {
    if (!bears_on_start(rule.limit, claim)) continue;
    if (const double total = total_with(rule, claim); !passes(rule.limit, total)) return breach_of(rule, total);
  }
  return std::nullopt;
}

std::vector<Excess> Quotas::excesses_of(const Claim& claim) {
  std::vector<Excess> excesses;
  for (const Rule& rule : regime_for(claim.terms).rules) {
    if (!bears_on_start(rule.limit, claim)) continue;
    const double total = total_with(rule, claim);
    if (passes(rule.limit, total)) continue;
    Excess& excess = excesses.emplace_back(Excess{.breach = breach_of(rule, total), .group = rule.group});
    const double own = is_budget(rule.limit) && !accounting_.safe ? 1 : own_part(rule.limit, claim);
    const double others = std::isinf(own) ? 0 : total - own;
    if (!std::isinf(own)) excess.wanted = std::llround(own);
    excess.available = std::llround(std::max(0.0, static_cast<double>(rule.limit.value()) - others));
  }
  return excesses;
}

std::optional<Breach> Quotas::spent_budget(const Terms& terms, const TresCounts& tres) {
  if (accounting_.safe) return std::nullopt;
  for (const Rule& rule : regime_for(terms).rules) {
    if (!is_budget(rule.limit) || !concerns(rule.limit, tres)) continue;
    if (const double spent = spent_minutes(rule); spent >= static_cast<double>(rule.limit.value()))
      return breach_of(rule, spent);
  }
  return std::nullopt;
}

MemoryCeiling Quotas::memory_ceiling(const Terms& terms) const {
  MemoryCeiling ceiling;
  for (const Rule& rule : regime_for(terms).rules) {
    const pb::Limit& limit = rule.limit;
    if (limit.tres() != kMemoryTres || limit.scope() == pb::Limit::JOB_MINIMUM) continue;
    ceiling.is_shared |= is_shared(limit) || limit.measure() != pb::Limit::TRES;
    if (limit.measure() != pb::Limit::TRES) continue;
    std::optional<std::uint64_t>& most = limit.scope() == pb::Limit::NODE ? ceiling.per_node : ceiling.per_job;
    most = std::min(most.value_or(limit.value()), limit.value());
  }
  return ceiling;
}

std::optional<Minutes> Quotas::longest_time(const Terms& terms, const std::function<TresCounts()>& size) const {
  std::optional<Minutes> longest;
  for (const Rule& rule : regime_for(terms).rules) {
    const pb::Limit& limit = rule.limit;
    if (limit.scope() != pb::Limit::JOB || limit.measure() == pb::Limit::TRES) continue;
    const std::uint64_t amount = limit.tres().empty() ? 1 : amount_of(size(), limit.tres());
    if (amount == 0) continue;
    const std::uint64_t minutes = limit.value() / amount;
    const Minutes allowed{std::clamp<std::uint64_t>(minutes, 1, limits::kTimeLimitMinutes)};
    longest = std::min(longest.value_or(allowed), allowed);
  }
  return longest;
}

}  // namespace spur
