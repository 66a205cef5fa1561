#include "scheduler/queue/priority.hpp"

#include <algorithm>
#include <limits>

#include "model/capacity.hpp"
#include "model/job_state.hpp"

namespace spur {
namespace {

// Of a job where nothing has a weight. It leaves room for any --nice on either side.
constexpr double kOrdinaryPriority = 1'000'000'000;
constexpr double kHighestPriority = std::numeric_limits<std::uint32_t>::max() - 1.0;

double fraction(std::uint64_t part, std::uint64_t whole, bool normalize = true) {
  if (!normalize) return static_cast<double>(part);
  return whole == 0 ? 0 : std::min(1.0, static_cast<double>(part) / static_cast<double>(whole));
}

void weigh(pb::PriorityParts::Part& part, double factor, double weight) {
  part.set_factor(factor);
  part.set_weighted(factor * weight);
}

}  // namespace

Priorities::Priorities(const PriorityRules& rules, const AssocTable& assoc_table, const UsageTable& usage_table)
    : assoc_table_(assoc_table), usage_table_(usage_table) {
  set_rules(rules);
}

void Priorities::set_rules(const PriorityRules& rules) {
  rules_ = rules.multifactor ? rules : PriorityRules{};
  weighted_ = rules_.age_weight != 0 || weighted_sum(full_factors()) != 0;
}

void Priorities::survey(std::span<const Partition> partitions, const SchedNodes& sched_nodes) {
  capacity_.clear();
  partitions_.clear();
  if (!weighted_) return;
  top_partition_ = top_association_ = top_qos_ = 0;
  for (const SchedNode& sched_node : sched_nodes) {
    if (!sched_node.name.empty()) add_capacity(capacity_, sched_node.hardware);
  }
  for (const Partition& partition : partitions) {
    PartitionFacts& facts = partitions_[partition.record.name()] = {.factor = partition.record.priority_job_factor()};
    top_partition_ = std::max(top_partition_, facts.factor);
    if (rules_.tres_weights.empty()) continue;
    for (const NodeId node : *partition.nodes) add_capacity(facts.capacity, sched_nodes[number(node)].hardware);
  }
  for (const auto& [id, association] : assoc_table_.associations())
    top_association_ = std::max(top_association_, association.priority());
  for (const auto& [name, qos] : assoc_table_.all_qos()) top_qos_ = std::max(top_qos_, qos.priority());
}

double Priorities::age_factor(std::int64_t since) const {
  if (since == 0 || to_epoch(as_of_) <= since) return 0;
  return rules_.max_age == Seconds{0} ? 1 : fraction(to_epoch(as_of_) - since, rules_.max_age.count());
}

double Priorities::size_factor(const Subject& subject) const {
  const double cpus = fraction(subject.size.cpus(), amount_of(capacity_, kCpuTres));
  const double nodes = fraction(subject.size.nodes(), amount_of(capacity_, kNodeTres));
  const double minutes = static_cast<double>(std::chrono::ceil<Minutes>(run_length(subject.time_limit)).count());
  const double size = rules_.small_relative_to_time ? std::max(cpus, nodes) / minutes : (cpus + nodes) / 2;
  return rules_.favor_small ? 1 - size : size;
}

std::optional<Priorities::Factors> Priorities::factors_of(const Subject& subject) const {
  const JobAssoc& assoc = subject.assoc;
  const auto facts = partitions_.find(subject.partition);
  if (facts == partitions_.end() || assoc.priority) return std::nullopt;
  const pb::Association* association = assoc_table_.in_force(assoc.association);
  const pb::Qos* qos = assoc_table_.qos(assoc.qos);
  Factors factors{.association = fraction(association == nullptr ? 0 : association->priority(), top_association_,
                                          rules_.normalize_association),
                  .fair_share = usage_table_.fair_share(assoc.association),
                  .job_size = size_factor(subject),
                  .partition = fraction(facts->second.factor, top_partition_, rules_.normalize_partition),
                  .qos = fraction(qos == nullptr ? 0 : qos->priority(), top_qos_, rules_.normalize_qos)};
  const TresCounts asked = rules_.tres_weights.empty() ? TresCounts{} : counts_of(subject.size);
  for (const pb::Weight& weight : rules_.tres_weights) {
    factors.tres.push_back(fraction(amount_of(asked, weight.tres()), amount_of(facts->second.capacity, weight.tres()),
                                    rules_.normalize_tres));
  }
  return factors;
}

double Priorities::weighted_sum(const Factors& factors) const {
  double sum = factors.association * rules_.association_weight + factors.fair_share * rules_.fair_share_weight +
               factors.job_size * rules_.job_size_weight + factors.partition * rules_.partition_weight +
               factors.qos * rules_.qos_weight;
  for (std::size_t i = 0; i < factors.tres.size(); ++i) sum += factors.tres[i] * rules_.tres_weights[i].value();
  return sum;
}

void Priorities::fill_parts(const Factors& factors, double age, pb::PriorityParts& parts) const {
  // A part that is absent reads as 0, and costs a long listing nothing.
  if (age != 0) weigh(*parts.mutable_age(), age, rules_.age_weight);
  if (factors.association != 0) weigh(*parts.mutable_association(), factors.association, rules_.association_weight);
  if (factors.fair_share != 0) weigh(*parts.mutable_fair_share(), factors.fair_share, rules_.fair_share_weight);
  if (factors.job_size != 0) weigh(*parts.mutable_job_size(), factors.job_size, rules_.job_size_weight);
  if (factors.partition != 0) weigh(*parts.mutable_partition_part(), factors.partition, rules_.partition_weight);
  if (factors.qos != 0) weigh(*parts.mutable_qos(), factors.qos, rules_.qos_weight);
  for (std::size_t i = 0; i < factors.tres.size(); ++i) {
    pb::PriorityParts::TresPart& tres = *parts.add_tres();
    tres.set_tres(rules_.tres_weights[i].tres());
    weigh(*tres.mutable_part(), factors.tres[i], rules_.tres_weights[i].value());
  }
}

void Priorities::fill_parts(const Subject& subject, std::int64_t since, pb::PriorityParts& parts) const {
  const std::optional<Factors> factors = factors_of(subject);
  if (factors) fill_parts(*factors, age_factor(since), parts);
  parts.set_partition(subject.partition);
  parts.set_priority(subject.assoc.priority.value_or(total(without_age(subject, factors), since)));
}

double Priorities::without_age(const Subject& subject) const { return without_age(subject, factors_of(subject)); }

double Priorities::without_age(const Subject& subject, const std::optional<Factors>& factors) const {
  if (subject.assoc.priority) return *subject.assoc.priority;
  const double weighed = factors ? weighted_sum(*factors) : 0;
  return (weighted_ ? weighed : kOrdinaryPriority) +
         static_cast<double>(std::int64_t{subject.assoc.site_factor} - subject.assoc.nice);
}

std::uint32_t Priorities::total(double without_age, std::int64_t since) const {
  return static_cast<std::uint32_t>(
      std::clamp(without_age + rules_.age_weight * age_factor(since), 1.0, kHighestPriority));
}

pb::PriorityParts Priorities::weights() const {
  pb::PriorityParts parts;
  fill_parts(full_factors(), 1, parts);
  return parts;
}

}  // namespace spur
