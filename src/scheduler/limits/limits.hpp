// All that can keep a job from starting although there is room for it: limits and licences.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "model/site.hpp"
#include "scheduler/limits/assoc_limits.hpp"
#include "scheduler/limits/license_pool.hpp"

namespace spur {

class Limits {
 public:
  Limits(const Policy& policy, const AssocTable& assoc_table, const UsageTable& usage_table)
      : policy_(policy),
        limits_enforced_(policy.accounting.limits),
        assoc_limits_(policy.accounting, assoc_table, usage_table),
        licenses_(policy.licenses) {}

  // If not, there is nothing to count or to check, for any job.
  bool in_use() const { return limits_enforced_ || !licenses_.empty(); }
  bool concerns(const JobAssoc& assoc) const {
    return !assoc.licenses.empty() || !assoc_limits_.limit_set_for(assoc).rules.empty();
  }

  // Call this after the policy has changed. It returns whether it has dropped all its counts.
  bool follow_policy();
  // The user's limits are read anew. Each of the user's jobs counts as it did until it is counted again.
  void retire_limits_of(uid_t user);
  void set_reservations(const std::vector<Reservation>& reservations);
  // In place of what was counted for that record, which may stand for many tasks.
  void count(JobId job, const JobAssoc& assoc, std::uint32_t unfinished, std::optional<TresCharge> running);
  // Rises whenever a job that was barred may no longer be.
  std::uint64_t version() const { return version_; }
  void doubt_bars() { ++version_; }

  // For the components of one job.
  std::optional<LimitViolation> bars_start(std::span<const TresCharge> charges) const;
  // All that bars one component, and whether a running job is part of the cause.
  std::vector<Excess> excesses_of(const TresCharge& charge) const;
  bool adds_to(JobId job, const Excess& excess) const;
  // A job for which others are making way counts as running, until drop_promises().
  void promise(std::span<const TresCharge> charges);
  bool has_promises() const { return !promised_.empty(); }
  void drop_promises();

  struct NewJob {
    TresCharge charge;
    std::uint32_t jobs = 1;
    JobId replaces{};  // For a job that is being changed.
  };
  std::optional<LimitViolation> bars_submission(std::span<const NewJob> new_jobs) const;

  AssocLimits& assoc_limits() { return assoc_limits_; }
  const AssocLimits& assoc_limits() const { return assoc_limits_; }
  const LicensePool& licenses() const { return licenses_; }

 private:
  struct Counted {
    AssocLimits::LimitSetRef limit_set;
    std::uint32_t unfinished = 0;
    std::unique_ptr<TresCharge> running;
  };

  void uncount(JobId job);
  void count_running(const AssocLimits::LimitSet& limit_set, const TresCharge& charge, std::int64_t change);
  std::optional<LimitViolation> bars_component(const TresCharge& charge, const LicensePool& licenses) const;

  const Policy& policy_;
  bool limits_enforced_;
  AssocLimits assoc_limits_;
  LicensePool licenses_;
  std::unordered_map<JobId, Counted> counted_;
  std::vector<TresCharge> promised_;
  std::uint64_t version_ = 1;
};

}  // namespace spur
