// What each association and QOS has used, and the fair share that follows from it by Fair Tree.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <unordered_map>

#include "accounts/assoc_table.hpp"
#include "accounts/fair_tree.hpp"
#include "base/time.hpp"
#include "model/tres.hpp"

namespace spur {

// A stretch of one job's running.
struct Charge {
  std::uint32_t association = 0;  // 0 for none. Those above it are charged too.
  std::string qos;
  std::string partition_qos;  // Charged too, if it is another.
  Time from;
  Time until;
  double rate = 0;  // RawUsage for each second, before the QOS's UsageFactor.
  TresCounts tres;
};

class UsageTable {
 public:
  // A half-life of 0 is no decay.
  explicit UsageTable(Seconds half_life = {});
  void set_half_life(Seconds half_life) { half_life_ = half_life; }
  // Takes the entries that are its own, and passes over the rest. They show after the next recalculation.
  void restore(const pb::Records& stored);

  void charge(const AssocTable& assoc_table, const Charge& charge);
  // Brings all usage up to that time, and works out every fair share anew.
  void recalculate(const AssocTable& assoc_table, Time now);
  // But for that of a QOS with NoDecay.
  void forget_all_usage(const AssocTable& assoc_table);
  // Adds what has changed since the last call. Decay alone is no change, since each record has its time.
  void save(pb::Records& records);

  // For changes to the association table. A recalculation must follow.
  void forget_usage(std::uint32_t association);
  void forget_usage(const std::string& qos);
  // What a removed association has used still counts against the accounts that were above it.
  void bequeath(std::uint32_t association, std::uint32_t heir);
  // This replaces an association's own usage, or a QOS's, unless that is higher already.
  void raise_to(pb::Consumption used, Time now);
  // Brings a QOS's usage up to that time under the flags that it had until then.
  void settle(const pb::Qos& before, Time now);

  // Empty for one that has used nothing.
  const pb::Consumption& of_association(std::uint32_t id) const;
  const pb::Consumption& of_qos(const std::string& name) const;
  // From 0 to 1, as of the last recalculation. 0 for an association that it does not know.
  double fair_share(std::uint32_t association) const { return fair_share_of(association).fair_share; }
  FairShare fair_share_of(std::uint32_t association) const;

 private:
  Seconds half_life_of(const pb::Qos& qos) const;
  void charge_qos(const pb::Qos& qos, const Charge& charge, double factor);

  Seconds half_life_;
  // Only an association's own usage is stored. The sums follow from that, so they are right after an account has moved.
  std::map<std::uint32_t, pb::Consumption> own_;
  std::unordered_map<std::uint32_t, pb::Consumption> sums_;
  std::map<std::string, pb::Consumption> of_qos_;
  FairShares fair_shares_;
  std::set<std::uint32_t> changed_associations_;
  std::set<std::string> changed_qos_;
};

}  // namespace spur
