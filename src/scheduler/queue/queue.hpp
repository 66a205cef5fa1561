// The jobs that wait for room, in a shape queue for each shape, and the shape queues in the order of their first jobs.
#pragma once

#include <functional>
#include <set>
#include <unordered_map>

#include "scheduler/preemption/preemption.hpp"
#include "scheduler/queue/fit_index.hpp"
#include "scheduler/queue/priority.hpp"
#include "scheduler/queue/shape_catalog.hpp"

namespace spur {

class Queue {
 public:
  struct Entry {
    Rank rank;
    std::uint32_t tasks = 1;  // How many of an array's could start.
    ShapeQueuesOfJob shape_queues;
  };
  using Heads = std::set<ShapeQueueRef, ByPlace>;

  Queue(const SchedNodes& sched_nodes, const Policy& policy, const Priorities& priorities,
        const PreemptOrder& preempt_order)
      : sched_nodes_(sched_nodes),
        priorities_(priorities),
        preempt_order_(preempt_order),
        catalog_(sched_nodes, policy) {}

  Result<ShapeQueueRef> shape_queue_for(const QueueRequest& request) const;
  // These three return whether the first job of any shape queue has changed.
  bool add(Entry entry);
  bool remove(JobId job);
  // Call this after adding a task of a throttled array, and whenever the count changes.
  bool count_running_tasks(JobId array, std::size_t running);

  // Call this after the priorities or the nodes have changed. Every shape queue then has to be settled again.
  void unsettle();
  // This does the same, and the jobs of the shape queues that pass are to be reviewed as well.
  void doubt(const std::function<bool(const ShapeQueue&)>& is_affected);
  bool is_settled() const { return unsettled_.empty(); }
  // This gives one shape queue its new place, or else returns the jobs that have to be added again or removed first.
  std::vector<JobId> settle_one();
  std::uint64_t forms_made() const { return catalog_.forms_made(); }

  const Entry* find(JobId job) const;
  const Heads& heads() const { return heads_; }
  const FitIndex& fit_index() const { return fit_index_; }
  Place place_of(const ShapeQueue& shape_queue, const Rank& rank) const {
    return place_of(shape_queue.place, shape_queue.priority, rank);
  }
  // In the partition where it is highest.
  std::uint32_t priority_of(const Entry& entry) const;

 private:
  // This is all of a shape queue's standing that does not depend on its first job.
  struct Appraisal {
    double priority = 0;
    Place place;
    Extent extent;
  };

  Appraisal appraise(const ShapeQueue& shape_queue) const;
  static void adopt(const Appraisal& appraisal, ShapeQueue& shape_queue);
  Place place_of(Place place, double priority, const Rank& rank) const;
  BackfillGroup backfill_group_of(const ShapeQueue& shape_queue) const;
  void list_head(const ShapeQueueRef& shape_queue);
  void unlist_head(const ShapeQueueRef& shape_queue);

  const SchedNodes& sched_nodes_;
  const Priorities& priorities_;
  const PreemptOrder& preempt_order_;
  mutable ShapeCatalog catalog_;
  mutable std::uint64_t shape_queues_begun_ = 0;
  std::unordered_map<JobId, std::vector<ShapeQueueRef>> throttled_;  // Those that have jobs, by their array.
  Heads heads_;
  FitIndex fit_index_;  // The same heads.
  std::unordered_map<JobId, Entry> entries_;
  std::vector<ShapeQueueRef> unsettled_;
};

}  // namespace spur
