// Multifactor priority. All but its age is the same for the jobs of one shape, so a queue is put in order again at
// the cost of its shapes, not of its jobs.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>

#include "accounts/assoc_table.hpp"
#include "accounts/usage_table.hpp"
#include "scheduler/queue/shape.hpp"

namespace spur {

class Priorities {
 public:
  // What the factors are worked out from.
  struct Subject {
    const JobAssoc& assoc;
    const std::string& partition;
    const pb::Size& size;
    std::optional<Minutes> time_limit;
  };

  Priorities(const PriorityRules& rules, const AssocTable& assoc_table, const UsageTable& usage_table);
  // Follow this up with survey().
  void set_rules(const PriorityRules& rules);

  // If not, jobs go by their nice values and then in order of submission.
  bool weighted() const { return weighted_; }
  bool counts_age() const { return rules_.age_weight != 0; }

  // Finds what the factors are relative to.
  void survey(std::span<const Partition> partitions, const SchedNodes& sched_nodes);
  // Ages stand still between two calls, so that the queue's order does.
  void advance(Time now) { as_of_ = now; }

  double without_age(const Subject& subject) const;
  // `since` is when its age began to count, or 0 if it does not.
  std::uint32_t total(double without_age, std::int64_t since) const;

  void fill_parts(const Subject& subject, std::int64_t since, pb::PriorityParts& parts) const;
  pb::PriorityParts weights() const;

 private:
  struct PartitionFacts {
    std::uint32_t factor = 0;
    TresCounts capacity;
  };

  // Each is from 0 to 1, unless it is not normalized.
  struct Factors {
    double association = 0;
    double fair_share = 0;
    double job_size = 0;
    double partition = 0;
    double qos = 0;
    std::vector<double> tres;  // One for each of the rules' weights.
  };

  // There are none if the job's priority was set outright, or if nothing has a weight.
  std::optional<Factors> factors_of(const Subject& subject) const;
  double weighted_sum(const Factors& factors) const;
  double without_age(const Subject& subject, const std::optional<Factors>& factors) const;
  void fill_parts(const Factors& factors, double age, pb::PriorityParts& parts) const;
  Factors full_factors() const { return {1, 1, 1, 1, 1, std::vector<double>(rules_.tres_weights.size(), 1)}; }
  double age_factor(std::int64_t since) const;
  double size_factor(const Subject& subject) const;

  PriorityRules rules_;
  const AssocTable& assoc_table_;
  const UsageTable& usage_table_;
  bool weighted_ = false;
  Time as_of_;
  TresCounts capacity_;
  std::map<std::string, PartitionFacts> partitions_;
  std::uint32_t top_partition_ = 0;
  std::uint32_t top_association_ = 0;
  std::uint32_t top_qos_ = 0;
};

}  // namespace spur
