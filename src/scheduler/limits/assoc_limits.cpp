#include "scheduler/limits/assoc_limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "model/limits.hpp"
#include "scheduler/limits/limit_reasons.hpp"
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
  return limit.tres().empty() || limit.scope() == pb::Limit::JOB_MINIMUM || exact_amount_of(tres, limit.tres()) != 0;
}

bool bears_on_start(const pb::Limit& limit, const TresCharge& charge) {
  return limit.measure() != pb::Limit::SUBMITTED_JOBS && concerns(limit, charge.tres);
}

double epoch_minutes(Time time) { return static_cast<double>(to_epoch(time)) / kSecondsPerMinute; }

// What the job alone comes to.
double own_part(const pb::Limit& limit, const TresCharge& charge) {
  const double amount = exact_amount_of(limit.scope() == pb::Limit::NODE ? charge.widest : charge.tres, limit.tres());
  const double minutes = static_cast<double>(std::chrono::floor<Minutes>(run_length(charge.time_limit)).count());
  switch (limit.measure()) {
    case pb::Limit::WALL_MINUTES:
      return charge.time_limit ? minutes : std::numeric_limits<double>::infinity();
    case pb::Limit::TRES:
      return amount;
    case pb::Limit::TRES_MINUTES:
    case pb::Limit::TRES_RUN_MINUTES:
      return amount * minutes;
    default:
      return 1;
  }
}

double minutes_left_to_run(const AssocLimits::Group& group, const std::string& tres, Time now) {
  return std::max(0.0, std::round(exact_amount_of(group.tres_times_end, tres) -
                                  exact_amount_of(group.tres, tres) * epoch_minutes(now)));
}

// Until it is placed, it may turn out to need none that the group does not have.
double nodes_with(const AssocLimits::Group& group, const TresCharge& charge) {
  const auto added = std::count_if(charge.nodes.begin(), charge.nodes.end(),
                                   [&](const std::string& node) { return !group.jobs_on.contains(node); });
  if (added == 0) return static_cast<double>(amount_of(charge.tres, kNodeTres));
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

std::string owner_in_words(const AssocLimits::Rule& rule, const AssocTable& assoc_table) {
  if (!rule.qos.empty()) return fmt::format("QOS '{}'", rule.qos);
  const pb::Association* owner = assoc_table.association(rule.association);
  if (owner == nullptr) return "an account";
  if (owner->user().empty()) return fmt::format("account '{}'", owner->account());
  return fmt::format("the association of {} with '{}'", owner->user(), owner->account());
}

}  // namespace

LimitViolation AssocLimits::violation_of(const Rule& rule, double total) const {
  const pb::Limit& limit = rule.limit;
  const char* bound = limit.scope() == pb::Limit::JOB_MINIMUM ? "requires" : "allows";
  const std::string amount = std::isinf(total) ? "no limit" : std::to_string(std::llround(std::ceil(total)));
  return {.reason = limit_reason(limit, !rule.qos.empty()),
          .cause = fmt::format("{} {} {}, and this comes to {}", owner_in_words(rule, assoc_table_), bound,
                               limit_in_words(limit), amount),
          .tres = limit.tres()};
}

void AssocLimits::clear() {
  limit_sets_.clear();
  groups_.clear();
}

const AssocLimits::LimitSetRef& AssocLimits::shared_limit_set_for(const JobAssoc& assoc) const {
  if (!accounting_.limits) return no_rules_;
  const auto key = std::tie(assoc.user, assoc.association, assoc.account, assoc.qos, assoc.partition_qos);
  auto entry = limit_sets_.find(key);
  if (entry == limit_sets_.end()) entry = limit_sets_.try_emplace(key).first;
  if (!entry->second) entry->second = std::make_shared<LimitSet>(make_limit_set(assoc));
  return entry->second;
}

void AssocLimits::retire_limit_sets(uid_t user) {
  for (auto next = limit_sets_.lower_bound(LimitSetKey{user, 0, "", "", ""});
       next != limit_sets_.end() && std::get<0>(next->first) == user; ++next)
    next->second.reset();
}

std::set<uid_t> AssocLimits::users_of(const std::set<std::uint32_t>& associations,
                                      const std::set<std::string>& qos) const {
  std::set<uid_t> users;
  for (const auto& [key, limit_set] : limit_sets_) {
    const auto& [user, association, account, own_qos, partition_qos] = key;
    if ((association != 0 && associations.contains(association)) || qos.contains(own_qos) ||
        qos.contains(partition_qos))
      users.insert(users.end(), user);
  }
  return users;
}

AssocLimits::LimitSet AssocLimits::make_limit_set(const JobAssoc& assoc) const {
  LimitSet limit_set;
  const pb::Qos* own = assoc_table_.qos(assoc.qos);
  const bool own_first = own != nullptr && (own->flags() & pb::Qos::OVER_PARTITION_QOS) != 0;
  add_qos_rules(limit_set, assoc, own_first ? assoc.qos : assoc.partition_qos);
  if (assoc.qos != assoc.partition_qos) add_qos_rules(limit_set, assoc, own_first ? assoc.partition_qos : assoc.qos);
  add_association_rules(limit_set, assoc);
  return limit_set;
}

void AssocLimits::add_qos_rules(LimitSet& limit_set, const JobAssoc& assoc, const std::string& name) const {
  const pb::Qos* qos = assoc_table_.qos(name);
  if (qos == nullptr) return;
  for (const pb::Limit& limit : qos->limits()) {
    std::string which;
    if (limit.scope() == pb::Limit::USER) which = std::to_string(assoc.user);
    if (limit.scope() == pb::Limit::ACCOUNT) which = assoc.account;
    add_rule(limit_set, {.limit = limit, .qos = name}, {limit.scope(), name, which});
  }
}

void AssocLimits::add_association_rules(LimitSet& limit_set, const JobAssoc& assoc) const {
  for (const pb::Association* link = assoc_table_.in_force(assoc.association); link != nullptr;
       link = assoc_table_.association(link->parent())) {
    for (const pb::Limit& limit : link->limits()) {
      if (link->id() != assoc.association && limit.scope() != pb::Limit::GROUP) continue;
      add_rule(limit_set, {.limit = limit, .association = link->id()},
               {pb::Limit::GROUP, "", std::to_string(link->id())});
    }
  }
}

void AssocLimits::add_rule(LimitSet& limit_set, Rule rule, const GroupKey& key) const {
  limit_set.counts_submissions |= rule.limit.measure() == pb::Limit::SUBMITTED_JOBS;
  if (is_shared(rule.limit)) {
    Group* group = &groups_[key];
    rule.group = group;
    if (std::find(limit_set.groups.begin(), limit_set.groups.end(), group) == limit_set.groups.end())
      limit_set.groups.push_back(group);
  }
  const bool hidden = std::any_of(limit_set.rules.begin(), limit_set.rules.end(), [&](const Rule& earlier) {
    return !earlier.qos.empty() && earlier.limit.scope() == rule.limit.scope() &&
           earlier.limit.measure() == rule.limit.measure() && earlier.limit.tres() == rule.limit.tres();
  });
  if (!hidden) limit_set.rules.push_back(std::move(rule));
}

void AssocLimits::count_submitted(const LimitSet& limit_set, std::int64_t change) {
  for (Group* group : limit_set.groups) group->submitted += change;
}

void AssocLimits::count_running(const LimitSet& limit_set, const TresCharge& charge, std::int64_t change) {
  for (Group* group : limit_set.groups) {
    group->running += change;
    for (const auto& [tres, count] : charge.tres) {
      const std::int64_t amount = change * static_cast<std::int64_t>(count);
      group->tres[tres] += amount;
      group->tres_times_end[tres] += static_cast<double>(amount) * epoch_minutes(charge.end());
    }
    for (const std::string& node : charge.nodes) {
      if ((group->jobs_on[node] += change) == 0) group->jobs_on.erase(node);
    }
    if (group->running == 0) group->tres_times_end.clear();  // And with it whatever rounding has left.
  }
}

double AssocLimits::spent_minutes(const Rule& rule) const {
  const pb::Consumption& used =
      rule.qos.empty() ? usage_table_.of_association(rule.association) : usage_table_.of_qos(rule.qos);
  if (rule.limit.measure() == pb::Limit::WALL_MINUTES) return used.wall_seconds() / kSecondsPerMinute;
  for (const pb::Consumption::TresSeconds& tres : used.tres()) {
    if (tres.tres() == rule.limit.tres()) return tres.seconds() / kSecondsPerMinute;
  }
  return 0;
}

// What the rule would measure once the job had started.
double AssocLimits::total_with(const Rule& rule, const TresCharge& charge) const {
  const pb::Limit& limit = rule.limit;
  const double own = own_part(limit, charge);
  if (rule.group == nullptr) return own;
  const Group& group = *rule.group;
  if (is_budget(limit)) {
    const double spent = spent_minutes(rule);
    // Without `safe`, a job starts on whatever is left, and is stopped when that is gone.
    if (!accounting_.safe) return std::floor(spent) + 1;
    const pb::Qos* qos = assoc_table_.qos(charge.assoc.qos);
    const bool weighed = charge.assoc.has(pb::Qos::USAGE_FACTOR_SAFE) && qos != nullptr && qos->has_usage_factor();
    return spent + own * (weighed ? qos->usage_factor() : 1) + minutes_left_to_run(group, limit.tres(), charge.start);
  }
  if (limit.measure() == pb::Limit::JOBS) return static_cast<double>(group.running) + own;
  if (limit.measure() == pb::Limit::TRES_RUN_MINUTES)
    return minutes_left_to_run(group, limit.tres(), charge.start) + own;
  return limit.tres() == kNodeTres ? nodes_with(group, charge) : exact_amount_of(group.tres, limit.tres()) + own;
}

std::optional<LimitViolation> AssocLimits::bars_submission(const TresCharge& charge, std::uint64_t jobs) const {
  for (const Rule& rule : limit_set_for(charge.assoc).rules) {
    double total = own_part(rule.limit, charge);
    if (rule.limit.measure() == pb::Limit::SUBMITTED_JOBS) {
      if (jobs == 0) continue;
      total = static_cast<double>(rule.group->submitted) + static_cast<double>(jobs);
    } else if (!charge.assoc.has(pb::Qos::DENY_ON_LIMIT) || !concerns(rule.limit, charge.tres) ||
               (is_budget(rule.limit) && !accounting_.safe)) {
      continue;
    }
    if (!passes(rule.limit, total)) return violation_of(rule, total);
  }
  return std::nullopt;
}

std::optional<LimitViolation> AssocLimits::bars_together(std::span<const TresCharge> components) const {
  std::map<std::tuple<const Group*, pb::Limit::Measure, std::string>, double> totals;
  for (const TresCharge& charge : components) {
    for (const Rule& rule : limit_set_for(charge.assoc).rules) {
      const pb::Limit& limit = rule.limit;
      const bool adds_up = limit.measure() == pb::Limit::TRES || limit.measure() == pb::Limit::JOBS ||
                           limit.measure() == pb::Limit::TRES_RUN_MINUTES;
      // Components may turn out to share a node.
      if (rule.group == nullptr || !adds_up || limit.tres() == kNodeTres) continue;
      const double total = totals[{rule.group, limit.measure(), limit.tres()}] += own_part(limit, charge);
      if (charge.assoc.has(pb::Qos::DENY_ON_LIMIT) && !passes(limit, total)) return violation_of(rule, total);
    }
  }
  return std::nullopt;
}

std::optional<LimitViolation> AssocLimits::bars_start(const TresCharge& charge) const {
  for (const Rule& rule : limit_set_for(charge.assoc).rules) {
    if (!bears_on_start(rule.limit, charge)) continue;
    if (const double total = total_with(rule, charge); !passes(rule.limit, total)) return violation_of(rule, total);
  }
  return std::nullopt;
}

std::vector<Excess> AssocLimits::excesses_of(const TresCharge& charge) const {
  std::vector<Excess> excesses;
  for (const Rule& rule : limit_set_for(charge.assoc).rules) {
    if (!bears_on_start(rule.limit, charge)) continue;
    const double total = total_with(rule, charge);
    if (passes(rule.limit, total)) continue;
    Excess& excess = excesses.emplace_back(Excess{.violation = violation_of(rule, total), .group = rule.group});
    const double own = is_budget(rule.limit) && !accounting_.safe ? 1 : own_part(rule.limit, charge);
    const double others = std::isinf(own) ? 0 : total - own;
    if (!std::isinf(own)) excess.wanted = std::llround(own);
    excess.available = std::llround(std::max(0.0, static_cast<double>(rule.limit.value()) - others));
  }
  return excesses;
}

std::optional<LimitViolation> AssocLimits::spent_budget(const JobAssoc& assoc, const TresCounts& tres) const {
  if (accounting_.safe) return std::nullopt;
  for (const Rule& rule : limit_set_for(assoc).rules) {
    if (!is_budget(rule.limit) || !concerns(rule.limit, tres)) continue;
    if (const double spent = spent_minutes(rule); spent >= static_cast<double>(rule.limit.value()))
      return violation_of(rule, spent);
  }
  return std::nullopt;
}

MemoryCeiling AssocLimits::memory_ceiling(const JobAssoc& assoc) const {
  MemoryCeiling ceiling;
  for (const Rule& rule : limit_set_for(assoc).rules) {
    const pb::Limit& limit = rule.limit;
    if (limit.tres() != kMemoryTres || limit.scope() == pb::Limit::JOB_MINIMUM) continue;
    ceiling.is_shared |= is_shared(limit) || limit.measure() != pb::Limit::TRES;
    if (limit.measure() != pb::Limit::TRES) continue;
    std::optional<std::uint64_t>& most = limit.scope() == pb::Limit::NODE ? ceiling.per_node : ceiling.per_job;
    most = std::min(most.value_or(limit.value()), limit.value());
  }
  return ceiling;
}

std::optional<Minutes> AssocLimits::longest_time(const JobAssoc& assoc, const std::function<TresCounts()>& size) const {
  std::optional<Minutes> longest;
  for (const Rule& rule : limit_set_for(assoc).rules) {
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
