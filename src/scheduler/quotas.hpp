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
#include <string>
#include <tuple>
#include <vector>

#include "accounts/directory.hpp"
#include "accounts/ledger.hpp"
#include "scheduler/claim.hpp"
#include "scheduler/demand.hpp"

namespace spur {

// Why a job may not start, or be submitted.
struct Breach {
  std::string reason;  // Slurm's word.
  std::string cause;   // With the numbers.
  std::string tres;    // What there is too much of, if it is a resource.
};

struct Excess;

class Quotas {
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
    std::string owner;  // In words.
    const Group* group = nullptr;
  };
  // What holds for all jobs on the same terms.
  struct Regime {
    std::vector<Rule> rules;
    std::vector<Group*> groups;
  };

  Quotas(const AccountingRules& rules, const Directory& directory, const Ledger& ledger)
      : accounting_(rules), directory_(directory), ledger_(ledger) {}

  // After the directory has changed. Every job must then be counted again.
  void clear();
  // It holds until clear(), and is empty unless limits are enforced.
  const Regime& regime_for(const Terms& terms) const;

  static void count_submitted(const Regime& regime, std::int64_t change);
  static void count_running(const Regime& regime, const Claim& claim, std::int64_t change);

  // For so many more jobs. One that could never start is refused only under DenyOnLimit.
  std::optional<Breach> bars_submission(const Claim& claim, std::uint64_t jobs);
  // For the components of one job, which could never start if together they pass a limit that they share.
  std::optional<Breach> bars_together(std::span<const Claim> components) const;
  std::optional<Breach> bars_start(const Claim& claim);
  // Not only the first.
  std::vector<Excess> excesses_of(const Claim& claim);
  // For a running job: a budget of minutes that it draws on is used up.
  std::optional<Breach> spent_budget(const Terms& terms, const TresCounts& tres);
  // The longest time limit that a job of that size may have.
  std::optional<Minutes> longest_time(const Terms& terms, const std::function<TresCounts()>& size) const;
  MemoryCeiling memory_ceiling(const Terms& terms) const;

 private:
  using GroupKey = std::tuple<pb::Limit::Scope, std::string, std::string>;  // The QOS, if any, and which of its kind.
  using RegimeKey = std::tuple<uid_t, std::uint32_t, std::string, std::string, std::string>;

  void add_qos_rules(Regime& regime, const Terms& terms, const std::string& name) const;
  void add_association_rules(Regime& regime, const Terms& terms) const;
  void add_rule(Regime& regime, Rule rule, const GroupKey& key) const;
  double spent_minutes(const Rule& rule) const;
  double total_with(const Rule& rule, const Claim& claim) const;

  const AccountingRules& accounting_;
  const Directory& directory_;
  const Ledger& ledger_;
  // Both gain their entries when those are first asked for.
  mutable std::map<GroupKey, Group> groups_;
  mutable std::map<RegimeKey, Regime> regimes_;
  Regime no_rules_;
};

// A breach in figures, for whoever asks why a job waits.
struct Excess {
  Breach breach;
  std::optional<std::uint64_t> wanted;  // Absent for a job that asks for no time limit.
  std::uint64_t available = 0;
  const Quotas::Group* group = nullptr;  // Whose jobs have the rest, if the limit is shared.
  bool is_license = false;
};

}  // namespace spur
