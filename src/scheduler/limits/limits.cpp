#include "scheduler/limits/limits.hpp"

#include <algorithm>

namespace spur {

bool Limits::follow_policy() {
  SPUR_ASSERT(promised_.empty());
  ++version_;
  const bool was_in_use = in_use();
  licenses_.set_totals(policy_.licenses);
  const bool were_enforced = std::exchange(limits_enforced_, policy_.accounting.limits);
  if (were_enforced == limits_enforced_ && was_in_use == in_use()) return false;
  counted_.clear();
  assoc_limits_.clear();
  licenses_.clear();
  return true;
}

void Limits::retire_limits_of(uid_t user) {
  drop_promises();
  assoc_limits_.retire_limit_sets(user);
  ++version_;
}

void Limits::set_reservations(const std::vector<Reservation>& reservations) {
  licenses_.set_reservations(reservations);
  ++version_;
}

void Limits::count_running(const AssocLimits::LimitSet& limit_set, const TresCharge& charge, std::int64_t change) {
  AssocLimits::count_running(limit_set, charge, change);
  licenses_.count(charge, change);
}

void Limits::uncount(JobId job) {
  const auto before = counted_.extract(job);
  if (!before) return;
  const Counted& counted = before.mapped();
  AssocLimits::count_submitted(*counted.limit_set, -std::int64_t{counted.unfinished});
  if (!counted.running) return;
  count_running(*counted.limit_set, *counted.running, -1);
  ++version_;
}

void Limits::count(JobId job, const JobAssoc& assoc, std::uint32_t unfinished, std::optional<TresCharge> running) {
  uncount(job);
  if (running ? !concerns(assoc) : unfinished == 0 || !assoc_limits_.limit_set_for(assoc).counts_submissions) return;
  Counted& counted = counted_[job] = {.limit_set = assoc_limits_.shared_limit_set_for(assoc), .unfinished = unfinished};
  AssocLimits::count_submitted(*counted.limit_set, unfinished);
  if (!running) return;
  count_running(*counted.limit_set, *running, 1);
  counted.running = std::make_unique<TresCharge>(std::move(*running));
}

std::optional<LimitViolation> Limits::bars_component(const TresCharge& charge, const LicensePool& licenses) const {
  if (std::optional<LimitViolation> violation = assoc_limits_.bars_start(charge)) return violation;
  std::vector<Excess> lacking = licenses.excesses_of(charge);
  return lacking.empty() ? std::nullopt : std::optional(std::move(lacking.front().violation));
}

std::optional<LimitViolation> Limits::bars_start(std::span<const TresCharge> charges) const {
  if (charges.size() == 1) return bars_component(charges.front(), licenses_);
  // Each component is judged as if those before it were running.
  LicensePool licenses = licenses_;
  const auto assume = [&](const TresCharge& charge, std::int64_t change) {
    AssocLimits::count_running(assoc_limits_.limit_set_for(charge.assoc), charge, change);
    licenses.count(charge, change);
  };
  std::optional<LimitViolation> violation;
  std::size_t assumed = 0;
  for (; assumed < charges.size() && !violation; ++assumed) {
    violation = bars_component(charges[assumed], licenses);
    assume(charges[assumed], 1);
  }
  for (const TresCharge& charge : charges.first(assumed)) assume(charge, -1);
  return violation;
}

std::vector<Excess> Limits::excesses_of(const TresCharge& charge) const {
  std::vector<Excess> excesses = assoc_limits_.excesses_of(charge);
  for (Excess& lacking : licenses_.excesses_of(charge)) excesses.push_back(std::move(lacking));
  return excesses;
}

bool Limits::adds_to(JobId job, const Excess& excess) const {
  const auto counted = counted_.find(job);
  if (counted == counted_.end() || !counted->second.running) return false;
  const std::string& tres = excess.violation.tres;
  if (!tres.empty() && exact_amount_of(counted->second.running->tres, tres) == 0) return false;
  const std::vector<AssocLimits::Group*>& groups = counted->second.limit_set->groups;
  return excess.is_license || std::find(groups.begin(), groups.end(), excess.group) != groups.end();
}

void Limits::promise(std::span<const TresCharge> charges) {
  for (const TresCharge& charge : charges)
    count_running(assoc_limits_.limit_set_for(charge.assoc), promised_.emplace_back(charge), 1);
}

void Limits::drop_promises() {
  for (; !promised_.empty(); promised_.pop_back())
    count_running(assoc_limits_.limit_set_for(promised_.back().assoc), promised_.back(), -1);
}

std::optional<LimitViolation> Limits::bars_submission(std::span<const NewJob> new_jobs) const {
  std::vector<std::pair<const AssocLimits::LimitSet*, std::int64_t>> assumed;
  const auto assume = [&](const AssocLimits::LimitSet& limit_set, std::int64_t change) {
    AssocLimits::count_submitted(limit_set, change);
    assumed.emplace_back(&limit_set, change);
  };
  std::optional<LimitViolation> violation;
  for (const NewJob& new_job : new_jobs) {
    const AssocLimits::LimitSet& limit_set = assoc_limits_.limit_set_for(new_job.charge.assoc);
    const auto before = counted_.find(new_job.replaces);
    // A job that stays under the same limits is no newcomer, even if they have been lowered since.
    const bool stays = before != counted_.end() && before->second.limit_set.get() == &limit_set;
    if (before != counted_.end()) assume(*before->second.limit_set, -std::int64_t{before->second.unfinished});
    violation = assoc_limits_.bars_submission(new_job.charge, stays ? 0 : new_job.jobs);
    if (violation) break;
    assume(limit_set, new_job.jobs);
  }
  for (const auto& [limit_set, change] : assumed) AssocLimits::count_submitted(*limit_set, -change);
  return violation;
}

}  // namespace spur
