// Who may preempt whom, and which jobs are to give way to one that does not fit.
//
// Nobody is chosen unless the new job can then start, without delaying a job that ranks above it. Among the sets that
// will do, the one that loses the least work is sought. For a job of one node it is found, unless a node has very many
// candidates; for a wider job, no victim could be spared.
#pragma once

#include <optional>
#include <set>

#include "accounts/assoc_table.hpp"
#include "scheduler/backfill/timeline.hpp"

namespace spur {

class PreemptOrder {
 public:
  PreemptOrder(const PreemptionRules& rules, const AssocTable& assoc_table)
      : by_(rules.by), assoc_table_(assoc_table) {}

  void survey(std::span<const Partition> partitions);
  // The longest chain of QOS that give way to this one. Jobs are tried in this order before any other, or else a victim
  // that was requeued might take its own place back.
  std::uint32_t depth(const std::string& qos) const;
  bool can_preempt_any(const Preemptor& preemptor) const;
  bool may_preempt(const Preemptor& preemptor, const Preemptee& preemptee, Time now) const;

 private:
  std::uint32_t find_depth(const std::string& qos);

  const PreemptionRules::By& by_;
  const AssocTable& assoc_table_;
  std::uint32_t lowest_tier_ = 0;
  std::map<std::string, std::uint32_t> depths_;
};

struct Eviction {
  std::set<JobId> victims;  // None, if those that are leaving anyway make the room.
  Slot slot;
  double loss = 0;
  bool at_once = false;  // The victims are parked or need only be suspended, and nobody has to leave.
};

// Whether it would fit if all gave way who must. Far cheaper than a plan.
bool could_evict(const Shape& shape, const PreemptOrder& order, const Timeline& timeline);

// Plans for one job of a shape after another. The caller reserves each plan's slot before it asks for the next.
class EvictionSeries {
 public:
  EvictionSeries(const Shape& shape, const PreemptOrder& order, const Timeline& timeline)
      : shape_(shape), order_(order), timeline_(timeline) {}

  // `doomed` are the victims of earlier plans, which the nodes do not yet show as leaving.
  std::optional<Eviction> next(const std::set<JobId>& doomed);
  // Counts from the last call.
  std::size_t take_nodes_looked_at() { return std::exchange(nodes_looked_at_, 0); }

 private:
  void plan_on(NodeId node, const std::set<JobId>& doomed);

  const Shape& shape_;
  const PreemptOrder& order_;
  const Timeline& timeline_;
  std::size_t plans_made_ = 0;
  std::size_t nodes_looked_at_ = 0;
  // A job of one node changes the plan of no other node. So each node's is kept, by its loss and the node's order.
  std::map<std::pair<double, std::uint32_t>, Eviction> plans_by_node_;
  std::optional<NodeId> last_taken_;
};

}  // namespace spur
