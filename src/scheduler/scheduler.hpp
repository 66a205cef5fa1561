// Decides which job starts next, and where. In order of rank, each job that no limit bars starts if it can do so
// without disturbing the backfill slot of a job above it. Failing that, it preempts others if it may. Failing that too,
// the other jobs of its shape are skipped, and it gets a backfill slot itself, up to a depth in each partition.
//
// The queue holds only jobs that nothing but a limit, a licence, an array's throttle or a lack of room keeps waiting.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "scheduler/limits/limits.hpp"
#include "scheduler/queue/queue.hpp"

namespace spur {

class Scheduler {
 public:
  struct Start {
    std::vector<std::string> partitions;  // One for each component.
    Slot slot;
    bool backfilled = false;  // Ahead of a blocked job of its partition.
    std::string reservation;  // This is the one that its first component starts in, if any.
  };

  struct Decision {
    JobId job{};
    std::set<JobId> victims;
    std::optional<Start> start;  // Absent if the victims have to leave first.
  };

  struct Effort {
    std::uint64_t shapes_looked_at = 0;
    bool made_backfill_slots = false;
  };

  Scheduler(const Policy& policy, const AssocTable& assoc_table, const UsageTable& usage_table);

  const SchedNodes& sched_nodes() const { return sched_nodes_; }
  // Adds the node if its id is the next one. Follow up with survey().
  void describe(NodeId node, NodeTraits traits);
  void set_in_service(NodeId node, bool in_service);
  void set_power(NodeId node, pb::Power::State power);
  // Follow this up with survey().
  void set_topologies(std::vector<std::shared_ptr<const Topology>> all) { sched_nodes_.set_topologies(std::move(all)); }
  // In place of those that were fenced before.
  void fence_gpus(NodeId node, const pb::GpuFaults& faults);
  // Replaces what the job held on that node.
  void occupy(JobId job, NodeId node, RunningAlloc alloc);
  void vacate(JobId job, NodeId node);

  // Each of these five leaves the queue to be settled. Call the first after the nodes, the partitions or the
  // reservations have changed, and the second after the accounts have.
  void survey(std::span<const Partition> partitions, const std::vector<Reservation>& reservations, Time now);
  void survey_accounts(std::span<const Partition> partitions, Time now);
  // This takes note of new usage, and of the time that has passed.
  void reorder(Time now);
  // Follow this up with survey(). It returns whether the limits have dropped all their counts.
  bool follow_policy();
  // The jobs of the shape queues that pass are to be reviewed.
  void doubt(const std::function<bool(const ShapeQueue&)>& is_affected);
  // No decision may be asked for until the queue is settled, which is done a step at a time. The jobs that a step
  // returns must be enqueued again, or dequeued, before the next step.
  std::vector<JobId> settle_one();
  // Call this after a change to the accounts that leaves the order of the queue as it is.
  void note_new_limits();

  Limits& limits() { return limits_; }
  const Limits& limits() const { return limits_; }
  const Priorities& priorities() const { return priorities_; }

  Result<ShapeQueueRef> shape_queue_for(const QueueRequest& request) const { return queue_.shape_queue_for(request); }
  // In a shape queue for each partition that it may use, in place of any earlier entry.
  void enqueue(Queue::Entry entry);
  void dequeue(JobId job);
  const Queue& queue() const { return queue_; }
  // While its array has reached its throttle, a task keeps its entry, and does not count as queued.
  void count_running_tasks(JobId array, std::size_t running);
  bool is_queued(JobId job) const;

  // The caller applies each answer, by ending or suspending its victims, occupying its nodes and dequeuing or
  // re-ranking its job, and then asks again. A round ends with no answer: when nothing more can be done, or its budget
  // is spent.
  std::optional<Decision> decide(Time now);
  // Whether another round could do something.
  bool has_work() const { return changed_ || pass_.has_value() || limits_seen_ != limits_.version(); }
  // This is the room on the node that is being made for preemptors, as far as the latest pass has got.
  Load promised_on(NodeId node) const;
  // The same, but it also has what the pass before had promised, if the latest is not over.
  Load recently_promised_on(NodeId node) const;
  // Since the last call.
  Effort take_effort() { return std::exchange(effort_, {}); }

  // These are for a job that is in the queue. The first gives Slurm's word for it.
  std::string_view why_waiting(JobId job, Time now) const;
  // A forecast is known only for the first jobs of the queue.
  const Slot* forecast(JobId job, Time now) const;
  // For a job that would join the end of the queue.
  std::optional<Slot> forecast(const Shape& shape, Time now) const;
  // For a job that would take the place of a queued one, or else join the end. It would preempt nobody.
  std::optional<Slot> would_start_now(const ShapeQueue& like, Time now,
                                      std::optional<JobId> in_place_of = std::nullopt) const;

 private:
  // In nodes looked at: a few milliseconds' worth.
  static constexpr std::size_t kRoundBudget = 100'000;
  static constexpr std::size_t kWorkOfBackfillSlot = 20;  // Times that of a placement.

  // Room that is being made for a job, and that nobody else may take meanwhile.
  struct Promise {
    Slot slot;
    std::vector<TresCharge> charges;
  };

  // A shape queue that was still getting its victims when a round's budget ran out.
  struct UnfinishedQueue {
    ShapeQueueRef shape_queue;
    std::uint64_t served = 0;  // So many of its jobs have their promise.
  };

  // One walk down the queue, which may take several rounds.
  struct Pass {
    std::optional<Place> cursor;
    std::vector<ShapeQueueRef> blocked;
    std::map<std::string, std::uint32_t> blocked_in;  // By lane.
    // Backfill slots cost far more than finding that nothing fits, so they wait until something does.
    std::optional<Timeline> timeline;
    std::size_t reserved = 0;
    std::vector<Promise> promises;
    std::optional<UnfinishedQueue> unfinished;
    std::size_t work = 0;
    std::map<BackfillGroup, Vacancies> vacancies;  // Since the last start or backfill slot.
  };

  struct Plan {
    std::uint64_t version = 0;
    Time made;
    Timeline timeline;
    std::unordered_map<JobId, Slot> slots;
  };

  // A pass that has got as far as some job, and in which nothing starts.
  struct Trial {
    std::tuple<std::uint64_t, Time, std::optional<JobId>> basis;
    Pass pass;
  };

  // The first job of each lane that only a lack of room keeps waiting, as far down the queue as anyone has asked.
  struct FirstInLanes {
    std::uint64_t version = 0;
    std::map<std::string, JobId> jobs;
    std::size_t unjudged = 0;
    std::optional<Place> cursor;
  };

  void note_change(bool more_room);
  void end_pass();
  static Load load_of(const std::vector<Promise>& promises, NodeId node);

  Queue::Heads::const_iterator next_head(Pass& pass, Time now) const;
  const Vacancies* vacancies_for(const BackfillGroup& backfill_group, Pass& pass, Time now) const;
  const Vacancies& present_vacancies(const BackfillGroup& backfill_group, Pass& pass, Time now) const;
  std::optional<Decision> consider(const ShapeQueueRef& shape_queue, Pass& pass, Time now);
  bool is_known_to_be_barred(const ShapeQueue& shape_queue) const {
    return limits_.in_use() && shape_queue.known.barred_in == limits_.version();
  }
  const std::string* word_for(std::optional<LimitViolation> violation) const;
  const std::string* violation_of(const ShapeQueue& shape_queue, Time now) const;
  std::optional<Slot> find_slot(const Shape& shape, Pass& pass, Time now, bool& has_room) const;
  std::optional<Slot> find_permitted_slot(const ShapeQueue& shape_queue, Pass& pass, Time now) const;
  std::optional<Decision> preempt_for(const ShapeQueueRef& shape_queue, Pass& pass, Time now, std::uint64_t served = 0);
  bool choose_victims(const ShapeQueueRef& shape_queue, Pass& pass, Time now, std::uint64_t served, Decision& decision);
  Timeline& timeline_of(Pass& pass, Time now) const;
  Start start_of(const ShapeQueue& shape_queue, const Pass& pass, Slot slot) const;
  bool has_all_its_slots(const std::string& lane, const Pass& pass) const;
  void note_blocked(const ShapeQueueRef& shape_queue, Pass& pass, Time now) const;
  bool could_run(const ShapeQueue& shape_queue, Time now) const;

  bool is_first_in_lane(JobId job, const ShapeQueue& shape_queue, Time now) const;
  const std::string* bar_of(const ShapeQueue& shape_queue, Time now) const;
  Reason why_nodes_are_unavailable(const ShapeQueue& shape_queue, Time now) const;
  Reason why_there_is_no_room(const ShapeQueue& shape_queue, Time now) const;
  const Plan& plan(Time now) const;
  Pass& pass_up_to(std::optional<JobId> job, Time now) const;

  const Policy& policy_;
  SchedNodes sched_nodes_;
  Limits limits_;
  Priorities priorities_;
  PreemptOrder preempt_order_;
  Queue queue_;
  bool has_reservations_ = false;

  bool changed_ = false;  // Since the present pass began.
  std::uint64_t limits_seen_ = limits_.version();
  std::optional<Pass> pass_;
  std::vector<Promise> last_promises_;           // Those of the last pass that got to its end.
  std::vector<ShapeQueueRef> barred_as_placed_;  // Since the last pass began.
  Effort effort_{};
  // These count changes, so that what was worked out before one is known to be stale.
  std::uint64_t version_ = 1;
  std::uint64_t room_version_ = 1;
  std::uint64_t allocs_version_ = 1;
  std::uint64_t service_version_ = 1;

  // Questions about waiting jobs share their work through these. No decision depends on them.
  mutable std::optional<Plan> plan_;
  mutable std::optional<Trial> trial_;
  mutable FirstInLanes first_in_lanes_;
  mutable std::set<std::string> limit_words_;  // The shape queues point to these.
};

}  // namespace spur
