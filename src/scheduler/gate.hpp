// All that can keep a job from starting although there is room for it: limits and licences.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "model/site.hpp"
#include "scheduler/license_pool.hpp"
#include "scheduler/quotas.hpp"

namespace spur {

class Gate {
 public:
  Gate(const Policy& policy, const Directory& directory, const Ledger& ledger)
      : limits_enforced_(policy.accounting.limits),
        quotas_(policy.accounting, directory, ledger),
        licenses_(policy.licenses) {}

  // If not, there is nothing to count or to check, for any job.
  bool in_use() const { return limits_enforced_ || !licenses_.empty(); }
  bool concerns(const Terms& terms) { return !terms.licenses.empty() || !quotas_.regime_for(terms).rules.empty(); }

  // Every job must then be counted again.
  void reset(const std::vector<Booking>& bookings);
  // In place of what was counted for that record, which may stand for many tasks.
  void count(JobId job, const Terms& terms, std::uint32_t unfinished, std::optional<Claim> running);
  // Rises whenever a job that was barred may no longer be.
  std::uint64_t version() const { return version_; }
  void note_passing_time() { ++version_; }

  // For the components of one job.
  std::optional<Breach> bars_start(std::span<const Claim> claims);
  // All that bars one component, and whether a running job is part of the cause.
  std::vector<Excess> excesses_of(const Claim& claim);
  bool adds_to(JobId job, const Excess& excess) const;
  // A job for which others are making way counts as running, until drop_promises().
  void promise(std::span<const Claim> claims);
  bool has_promises() const { return !promised_.empty(); }
  void drop_promises() { take_back_promises(0); }

  struct Entrant {
    Claim claim;
    std::uint32_t jobs = 1;
    JobId replaces{};  // For a job that is being changed.
  };
  std::optional<Breach> bars_submission(std::span<const Entrant> entrants);

  Quotas& quotas() { return quotas_; }
  const Quotas& quotas() const { return quotas_; }
  const LicensePool& licenses() const { return licenses_; }

 private:
  struct Counted {
    const Quotas::Regime* regime = nullptr;
    std::uint32_t unfinished = 0;
    std::unique_ptr<Claim> running;
  };

  void count_running(const Claim& claim, std::int64_t change);
  void take_back_promises(std::size_t keep);

  bool limits_enforced_;
  Quotas quotas_;
  LicensePool licenses_;
  std::unordered_map<JobId, Counted> counted_;
  std::vector<Claim> promised_;
  std::uint64_t version_ = 1;
};

}  // namespace spur
