#include "scheduler/queue/queue.hpp"

#include <algorithm>

namespace spur {

Result<ShapeQueueRef> Queue::shape_queue_for(const QueueRequest& request) const {
  ShapeQueueRef shape_queue = SPUR_TRY(catalog_.find(request));
  if (shape_queue->jobs.empty()) {
    shape_queue->place.shape_queue = ++shape_queues_begun_;
    shape_queue->known.bar_as_placed = nullptr;
    adopt(appraise(*shape_queue), *shape_queue);
  }
  return shape_queue;
}

Queue::Appraisal Queue::appraise(const ShapeQueue& shape_queue) const {
  const Shape::Component& first = shape_queue.first_component();
  const JobAssoc& assoc = shape_queue.assoc();
  const std::uint32_t shortest =
      shape_queue.min_time_minutes != 0 ? shape_queue.min_time_minutes : shape_queue.time_limit_minutes;
  return {.priority = priorities_.without_age(shape_queue.subject()),
          .place = {.minus_depth = static_cast<std::int16_t>(-std::int64_t{preempt_order_.depth(assoc.qos)}),
                    .unreserved = assoc.reservation.empty(),
                    .minus_tier = -static_cast<std::int32_t>(shape_queue.form->shape.tier),
                    .shape_queue = shape_queue.place.shape_queue},
          .extent = extent_of(first.demand, run_length(as_limit(shortest)))};
}

// The shape queue must not be listed.
void Queue::adopt(const Appraisal& appraisal, ShapeQueue& shape_queue) {
  shape_queue.priority = appraisal.priority;
  shape_queue.place = appraisal.place;
  shape_queue.extent = appraisal.extent;
}

Place Queue::place_of(Place place, double priority, const Rank& rank) const {
  place.minus_priority = -std::int64_t{priorities_.total(priority, rank.since)};
  place.rank = rank;
  return place;
}

BackfillGroup Queue::backfill_group_of(const ShapeQueue& shape_queue) const {
  const Shape::Component& first = shape_queue.first_component();
  BackfillGroup group{.lane = shape_queue.lane(),
                      .kinds = first.eligible->kinds(),
                      .reserved = !shape_queue.assoc().reservation.empty(),
                      .share_cpus = first.demand.jobs_per_cpu != 1};
  if (Preemptor preemptor = shape_queue.preemptor(); preempt_order_.can_preempt_any(preemptor))
    group.preemptor = std::move(preemptor);
  return group;
}

void Queue::list_head(const ShapeQueueRef& shape_queue) {
  if (shape_queue->paused) return;
  shape_queue->place = place_of(*shape_queue, *shape_queue->jobs.begin());
  heads_.insert(shape_queue);
  fit_index_.add(*shape_queue, backfill_group_of(*shape_queue));
}

void Queue::unlist_head(const ShapeQueueRef& shape_queue) {
  if (shape_queue->paused) return;
  fit_index_.remove(*shape_queue);
  heads_.erase(heads_.find(shape_queue));
}

std::uint32_t Queue::priority_of(const Entry& entry) const {
  std::uint32_t highest = 0;
  for (const ShapeQueueRef& shape_queue : entry.shape_queues)
    highest = std::max(highest, priorities_.total(shape_queue->priority, entry.rank.since));
  return highest;
}

bool Queue::add(Entry entry) {
  const auto known = entries_.find(entry.rank.job);
  if (known != entries_.end() && known->second.rank == entry.rank && known->second.shape_queues == entry.shape_queues) {
    known->second.tasks = entry.tasks;
    return false;
  }
  bool new_head = remove(entry.rank.job);
  for (const ShapeQueueRef& shape_queue : entry.shape_queues) {
    const bool leads = shape_queue->jobs.empty() || entry.rank < *shape_queue->jobs.begin();
    if (leads && !shape_queue->jobs.empty()) unlist_head(shape_queue);
    if (shape_queue->jobs.empty() && shape_queue->throttle.tasks != 0)
      throttled_[shape_queue->throttle.array].push_back(shape_queue);
    shape_queue->jobs.insert(shape_queue->jobs.end(), entry.rank);
    if (leads) list_head(shape_queue);
    new_head |= leads;
  }
  const JobId job = entry.rank.job;
  entries_.emplace(job, std::move(entry));
  return new_head;
}

bool Queue::remove(JobId job) {
  const auto entry = entries_.extract(job);
  if (!entry) return false;
  bool new_head = false;
  for (const ShapeQueueRef& shape_queue : entry.mapped().shape_queues) {
    const bool led = *shape_queue->jobs.begin() == entry.mapped().rank;
    if (led) unlist_head(shape_queue);
    shape_queue->jobs.erase(entry.mapped().rank);
    if (led && !shape_queue->jobs.empty()) list_head(shape_queue);
    new_head |= led;
    if (shape_queue->jobs.empty() && shape_queue->throttle.tasks != 0) {
      shape_queue->paused = false;
      const auto of_array = throttled_.find(shape_queue->throttle.array);
      std::erase(of_array->second, shape_queue);
      if (of_array->second.empty()) throttled_.erase(of_array);
    }
  }
  return new_head;
}

bool Queue::count_running_tasks(JobId array, std::size_t running) {
  const auto of_array = throttled_.find(array);
  if (of_array == throttled_.end()) return false;
  bool new_head = false;
  for (const ShapeQueueRef& shape_queue : of_array->second) {
    if (shape_queue->paused == (running >= shape_queue->throttle.tasks)) continue;
    unlist_head(shape_queue);
    shape_queue->paused = !shape_queue->paused;
    list_head(shape_queue);
    new_head = true;
  }
  return new_head;
}

void Queue::unsettle() { unsettled_ = catalog_.occupied(); }

void Queue::doubt(const std::function<bool(const ShapeQueue&)>& is_affected) {
  unsettle();
  for (const ShapeQueueRef& shape_queue : unsettled_) shape_queue->in_doubt |= is_affected(*shape_queue);
}

std::vector<JobId> Queue::settle_one() {
  const ShapeQueueRef shape_queue = unsettled_.back();
  Form& form = *shape_queue->form;
  const bool in_doubt = std::exchange(shape_queue->in_doubt, false);
  std::vector<JobId> jobs;
  if (!shape_queue->jobs.empty() && (in_doubt || !form.holds_for(sched_nodes_))) {
    // One job's review makes the form again for all. If that has been tried, the others need a new form too.
    if (!in_doubt && std::exchange(form.asked_for_in, sched_nodes_.surveys()) != sched_nodes_.surveys())
      return {shape_queue->jobs.begin()->job};
    for (const Rank& rank : shape_queue->jobs) jobs.push_back(rank.job);
    return jobs;
  }
  unsettled_.pop_back();
  if (unsettled_.empty()) unsettled_.shrink_to_fit();
  if (shape_queue->jobs.empty()) return jobs;
  const Appraisal next = appraise(*shape_queue);
  const bool stays = !shape_queue->paused && next.priority == shape_queue->priority &&
                     next.extent == shape_queue->extent &&
                     place_of(next.place, next.priority, shape_queue->place.rank) == shape_queue->place &&
                     backfill_group_of(*shape_queue) == *shape_queue->backfill_group;
  if (stays) return jobs;
  unlist_head(shape_queue);
  adopt(next, *shape_queue);
  list_head(shape_queue);
  return jobs;
}

const Queue::Entry* Queue::find(JobId job) const {
  const auto entry = entries_.find(job);
  return entry == entries_.end() ? nullptr : &entry->second;
}

}  // namespace spur
