// The limits of associations and QOS, and what counts against them.
//
// A job is under its partition's QOS, its own QOS, its association and the accounts above that. Where several of them
// set the same limit, the first one's holds, though the job still counts towards all. Only the GROUP limits of the
// accounts do not hide each other.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "accounts/assoc_table.hpp"
#include "accounts/usage_table.hpp"
#include "scheduler/limits/tres_charge.hpp"
#include "scheduler/placement/demand.hpp"

namespace spur {

// Why a job may not start, or be submitted.
struct LimitViolation {
  std::string reason;  // Slurm's word.
  std::string cause;   // With the numbers.
  std::string tres;    // What there is too much of, if it is a resource.
};

struct Excess;

class AssocLimits {
 public:
  // The jobs that share a limit.
  struct Group {
    std::int64_t submitted = 0;
    std::int64_t running = 0;
    std::map<std::string, std::int64_t, std::less<>> tres;
    // With `tres`, this gives the minutes that they have left to run, at any time.
    std::map<std::string, double, std::less<>> tres_times_end;
    std::map<std::string, std::int64_t> jobs_on;  // By node. A node counts once, however many of them are on it.
  };
  struct Rule {
    pb::Limit limit;
    std::string qos;  // Whose it is: this QOS's, or else
    std::uint32_t association = 0;

    const Group* group = nullptr;
  };
  // The limits that hold for all jobs with the same user, association and QOS.
  struct LimitSet {
    std::vector<Rule> rules;
    std::vector<Group*> groups;
    bool counts_submissions = false;  // If not, a job that waits need not be counted at all.
  };

  AssocLimits(const AccountingRules& rules, const AssocTable& assoc_table, const UsageTable& usage_table)
      : accounting_(rules), assoc_table_(assoc_table), usage_table_(usage_table) {}

  using LimitSetRef = std::shared_ptr<const LimitSet>;

  // Nothing may be counted at the time.
  void clear();
  // The user's limit sets are made anew when they are next needed. What has been counted in the old ones stays in their
  // groups until it is taken out through them.
  void retire_limit_sets(uid_t user);
  // These are the users whose jobs have been in any of the associations, or under any of the QOS.
  std::set<uid_t> users_of(const std::set<std::uint32_t>& associations, const std::set<std::string>& qos) const;
  // It is empty unless limits are enforced.
  const LimitSetRef& shared_limit_set_for(const JobAssoc& assoc) const;
  const LimitSet& limit_set_for(const JobAssoc& assoc) const { return *shared_limit_set_for(assoc); }

  static void count_submitted(const LimitSet& limit_set, std::int64_t change);
  static void count_running(const LimitSet& limit_set, const TresCharge& charge, std::int64_t change);

  // For so many more jobs. One that could never start is refused only under DenyOnLimit.
  std::optional<LimitViolation> bars_submission(const TresCharge& charge, std::uint64_t jobs) const;
  // For the components of one job, which could never start if together they pass a limit that they share.
  std::optional<LimitViolation> bars_together(std::span<const TresCharge> components) const;
  std::optional<LimitViolation> bars_start(const TresCharge& charge) const;
  // Not only the first.
  std::vector<Excess> excesses_of(const TresCharge& charge) const;
  // For a running job: a budget of minutes that it draws on is used up.
  std::optional<LimitViolation> spent_budget(const JobAssoc& assoc, const TresCounts& tres) const;
  // The longest time limit that a job of that size may have.
  std::optional<Minutes> longest_time(const JobAssoc& assoc, const std::function<TresCounts()>& size) const;
  MemoryCeiling memory_ceiling(const JobAssoc& assoc) const;

 private:
  using GroupKey = std::tuple<pb::Limit::Scope, std::string, std::string>;  // The QOS, if any, and which of its kind.
  using LimitSetKey = std::tuple<uid_t, std::uint32_t, std::string, std::string, std::string>;

  LimitSet make_limit_set(const JobAssoc& assoc) const;
  void add_qos_rules(LimitSet& limit_set, const JobAssoc& assoc, const std::string& name) const;
  void add_association_rules(LimitSet& limit_set, const JobAssoc& assoc) const;
  void add_rule(LimitSet& limit_set, Rule rule, const GroupKey& key) const;
  LimitViolation violation_of(const Rule& rule, double total) const;
  double spent_minutes(const Rule& rule) const;
  double total_with(const Rule& rule, const TresCharge& charge) const;

  const AccountingRules& accounting_;
  const AssocTable& assoc_table_;
  const UsageTable& usage_table_;
  // Both gain their entries when those are first asked for.
  mutable std::map<GroupKey, Group> groups_;
  mutable std::map<LimitSetKey, LimitSetRef, std::less<>> limit_sets_;  // A retired one is null.
  LimitSetRef no_rules_ = std::make_shared<LimitSet>();
};

// A violation in figures, for whoever asks why a job waits.
struct Excess {
  LimitViolation violation;
  std::optional<std::uint64_t> wanted;  // Absent for a job that asks for no time limit.
  std::uint64_t available = 0;
  const AssocLimits::Group* group = nullptr;  // Whose jobs have the rest, if the limit is shared.
  bool is_license = false;
};

}  // namespace spur
