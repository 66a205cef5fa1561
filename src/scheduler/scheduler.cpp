// What the scheduler is told: changes to the nodes, to what runs on them, and to the queue.
#include "scheduler/scheduler.hpp"

namespace spur {

Scheduler::Scheduler(const Policy& policy, const AssocTable& assoc_table, const UsageTable& usage_table)
    : policy_(policy),
      sched_nodes_(policy),
      limits_(policy, assoc_table, usage_table),
      priorities_(policy.priority, assoc_table, usage_table),
      preempt_order_(policy.preemption, assoc_table),
      queue_(sched_nodes_, policy, priorities_, preempt_order_) {}

void Scheduler::note_change(bool more_room) {
  ++version_;
  if (!more_room) return;
  ++room_version_;
  ++allocs_version_;
  changed_ = true;
}

void Scheduler::describe(NodeId node, NodeTraits traits) { sched_nodes_.describe(node, std::move(traits)); }

void Scheduler::set_in_service(NodeId node, bool in_service) {
  if (!sched_nodes_.set_in_service(node, in_service)) return;
  ++service_version_;
  note_change(true);
}

void Scheduler::set_power(NodeId node, pb::Power::State power) {
  if (sched_nodes_.set_power(node, power)) note_change(false);
}

void Scheduler::fence_gpus(NodeId node, const pb::GpuFaults& faults) {
  sched_nodes_.fence(node, faults);
  ++service_version_;
  note_change(true);
}

void Scheduler::occupy(JobId job, NodeId node, RunningAlloc alloc) {
  const bool replaces = sched_nodes_[number(node)].allocs.contains(job);
  sched_nodes_.occupy(job, node, std::move(alloc));
  note_change(replaces);
}

void Scheduler::vacate(JobId job, NodeId node) {
  if (sched_nodes_.vacate(job, node)) note_change(true);
}

void Scheduler::survey(std::span<const Partition> partitions, const std::vector<Reservation>& reservations, Time now) {
  sched_nodes_.survey(partitions, reservations);
  has_reservations_ = !reservations.empty();
  limits_.set_reservations(reservations);
  ++service_version_;
  survey_accounts(partitions, now);
}

void Scheduler::survey_accounts(std::span<const Partition> partitions, Time now) {
  end_pass();
  preempt_order_.survey(partitions);
  priorities_.survey(partitions, sched_nodes_);
  priorities_.advance(now);
  limits_.doubt_bars();
  queue_.unsettle();
  note_change(true);
}

void Scheduler::note_new_limits() {
  end_pass();
  limits_.doubt_bars();
  note_change(false);
}

void Scheduler::reorder(Time now) {
  priorities_.advance(now);
  if (priorities_.weighted()) {
    end_pass();
    queue_.unsettle();
    changed_ = true;
  }
  if (limits_.in_use()) limits_.doubt_bars();

  note_change(false);
}

bool Scheduler::follow_policy() {
  end_pass();
  priorities_.set_rules(policy_.priority);
  return limits_.follow_policy();
}

void Scheduler::doubt(const std::function<bool(const ShapeQueue&)>& is_affected) {
  end_pass();
  queue_.doubt(is_affected);
  note_change(true);
}

std::vector<JobId> Scheduler::settle_one() {
  note_change(false);
  return queue_.settle_one();
}

void Scheduler::enqueue(Queue::Entry entry) {
  // Behind the head of a shape queue, a job changes nothing that a pass would find, unless it may preempt.
  for (const ShapeQueueRef& shape_queue : entry.shape_queues)
    changed_ |= preempt_order_.can_preempt_any(shape_queue->preemptor());
  if (queue_.find(entry.rank.job) == nullptr)
    sched_nodes_.note_request(entry.shape_queues.front()->first_component().want);
  changed_ |= queue_.add(std::move(entry));
  note_change(false);
}

void Scheduler::count_running_tasks(JobId array, std::size_t running) {
  if (!queue_.count_running_tasks(array, running)) return;
  changed_ = true;
  note_change(false);
}

bool Scheduler::is_queued(JobId job) const {
  const Queue::Entry* entry = queue_.find(job);
  return entry != nullptr && !entry->shape_queues.front()->paused;
}

void Scheduler::dequeue(JobId job) {
  if (queue_.find(job) == nullptr) return;
  changed_ |= queue_.remove(job);
  note_change(false);
}

}  // namespace spur
