#include "scheduler/limits/limits.hpp"

#include <algorithm>

namespace spur {

void Limits::reset(const std::vector<Reservation>& reservations) {
  counted_.clear();
  promised_.clear();
  assoc_limits_.clear();
  licenses_.reset(reservations);
  ++version_;
}

void Limits::count_running(const TresCharge& charge, std::int64_t change) {
  AssocLimits::count_running(assoc_limits_.limit_set_for(charge.terms), charge, change);
  licenses_.count(charge, change);
}

void Limits::count(JobId job, const JobAssoc& terms, std::uint32_t unfinished, std::optional<TresCharge> running) {
  if (const auto before = counted_.extract(job)) {
    const Counted& counted = before.mapped();
    AssocLimits::count_submitted(*counted.limit_set, -std::int64_t{counted.unfinished});
    if (counted.running) {
      count_running(*counted.running, -1);
      ++version_;
    }
  }
  if ((unfinished == 0 && !running) || !concerns(terms)) return;
  Counted& counted = counted_[job] = {.limit_set = &assoc_limits_.limit_set_for(terms), .unfinished = unfinished};
  AssocLimits::count_submitted(*counted.limit_set, unfinished);
  if (!running) return;
  count_running(*running, 1);
  counted.running = std::make_unique<TresCharge>(std::move(*running));
}

std::optional<LimitViolation> Limits::bars_start(std::span<const TresCharge> charges) {
  const std::size_t promised = promised_.size();
  std::optional<LimitViolation> violation;
  for (std::size_t i = 0; i < charges.size() && !violation; ++i) {
    if (i != 0) promise(charges.subspan(i - 1, 1));
    violation = assoc_limits_.bars_start(charges[i]);
    if (violation) break;
    if (std::vector<Excess> lacking = licenses_.excesses_of(charges[i]); !lacking.empty())
      violation = std::move(lacking.front().violation);
  }
  take_back_promises(promised);
  return violation;
}

std::vector<Excess> Limits::excesses_of(const TresCharge& charge) {
  std::vector<Excess> excesses = assoc_limits_.excesses_of(charge);
  for (Excess& lacking : licenses_.excesses_of(charge)) excesses.push_back(std::move(lacking));
  return excesses;
}

bool Limits::adds_to(JobId job, const Excess& excess) const {
  const auto counted = counted_.find(job);
  if (counted == counted_.end() || !counted->second.running) return false;
  const std::string& tres = excess.violation.tres;
  if (!tres.empty() && amount_of(counted->second.running->tres, tres) == 0) return false;
  const std::vector<AssocLimits::Group*>& groups = counted->second.limit_set->groups;
  return excess.is_license || std::find(groups.begin(), groups.end(), excess.group) != groups.end();
}

void Limits::promise(std::span<const TresCharge> charges) {
  for (const TresCharge& charge : charges) count_running(promised_.emplace_back(charge), 1);
}

void Limits::take_back_promises(std::size_t keep) {
  for (; promised_.size() > keep; promised_.pop_back()) count_running(promised_.back(), -1);
}

std::optional<LimitViolation> Limits::bars_submission(std::span<const Entrant> entrants) {
  std::vector<std::pair<const AssocLimits::LimitSet*, std::int64_t>> assumed;
  const auto assume = [&](const AssocLimits::LimitSet& limit_set, std::int64_t change) {
    AssocLimits::count_submitted(limit_set, change);
    assumed.emplace_back(&limit_set, change);
  };
  std::optional<LimitViolation> violation;
  for (const Entrant& entrant : entrants) {
    const AssocLimits::LimitSet& limit_set = assoc_limits_.limit_set_for(entrant.charge.terms);
    const auto before = counted_.find(entrant.replaces);
    // A job that stays under the same limits is no newcomer, even if they have been lowered since.
    const bool stays = before != counted_.end() && before->second.limit_set == &limit_set;
    if (before != counted_.end()) assume(*before->second.limit_set, -std::int64_t{before->second.unfinished});
    violation = assoc_limits_.bars_submission(entrant.charge, stays ? 0 : entrant.jobs);
    if (violation) break;
    assume(limit_set, entrant.jobs);
  }
  for (const auto& [limit_set, change] : assumed) AssocLimits::count_submitted(*limit_set, -change);
  return violation;
}

}  // namespace spur
