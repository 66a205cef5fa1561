// The queued jobs of one shape, and their place among all the others.
//
// A long queue has nearly as many shapes as jobs, but few different requests and few owners. So a shape queue does not
// hold its shape: it shares those two parts with other shape queues, and puts them together when asked.
#pragma once

#include <absl/container/btree_set.h>
#include <absl/container/inlined_vector.h>

#include <memory>

#include "model/reason.hpp"
#include "scheduler/backfill/vacancies.hpp"
#include "scheduler/queue/priority.hpp"
#include "scheduler/queue/shape.hpp"

namespace spur {

// A job's place in its shape queue. Lower comes first.
struct Rank {
  std::uint32_t since = 0;  // From when its age counts; 0 where age does not.
  JobId submission{};       // The array's id, for a task.
  std::uint32_t task = 0;
  JobId job{};
  auto operator<=>(const Rank&) const = default;
};

// A job's place in the whole queue. Lower comes first.
struct Place {
  std::int16_t minus_depth = 0;  // Of its QOS in the order of preemption.
  bool unreserved = false;
  std::int32_t minus_tier = 0;
  std::int64_t minus_priority = 0;
  Rank rank;
  std::uint64_t shape_queue = 0;
  auto operator<=>(const Place&) const = default;
};

// What a request comes to on the site's nodes, whoever makes it and for however long.
struct Form {
  std::uint64_t serial = 0;
  Shape shape;  // Its owner and its times are those of the job that it was made for.
  std::string lane;
  std::unique_ptr<const Error> misfit;  // If this is set, `shape` is empty or out of date.
  // These two count surveys of the nodes. A form is made again after each.
  std::uint64_t made_in = 0;
  std::uint64_t asked_for_in = 0;

  bool holds_for(const SchedNodes& sched_nodes) const { return made_in == sched_nodes.surveys() && !misfit; }
};

// Whose a job is, and on what terms it runs.
struct Owner {
  std::uint64_t serial = 0;
  std::vector<JobAssoc> components;
};

struct ShapeQueue {
  // What has been found out, each with the version of what it depends on.
  struct Verdicts {
    std::uint64_t no_room_in = 0;
    std::uint64_t no_victims_in = 0;
    std::uint64_t judged_in = 0;
    std::uint64_t topology_judged_in = 0;
    std::uint64_t barred_in = 0;
    std::uint64_t cleared_in = 0;
    // These two are Slurm's word for a limit. The second is passed by the nodes or the GPUs that the job would get.
    const std::string* bar = nullptr;
    const std::string* bar_as_placed = nullptr;
    std::optional<Reason> unavailable;  // Why it could not run. This is worked out only when someone asks.
    bool could_run = false;
    bool lacks_topology = false;  // There is room for it, but not within few enough blocks.
  };

  Shape shape() const;
  const Shape::Component& first_component() const { return form->shape.components.front(); }  // Without its owner.
  const JobAssoc& assoc() const { return owner->components.front(); }
  Preemptor preemptor() const { return {form->shape.tier, assoc().qos}; }
  Priorities::Subject subject() const {
    return {assoc(), first_component().partition, first_component().size, as_limit(time_limit_minutes)};
  }
  const std::string& lane() const { return form->lane; }
  bool competes() const { return !jobs.empty() && !paused; }

  // These five tell it from every other.
  std::shared_ptr<Form> form;
  std::shared_ptr<const Owner> owner;
  std::uint32_t time_limit_minutes = 0;  // 0 is none, here and in the next.
  std::uint32_t min_time_minutes = 0;
  Throttle throttle;

  absl::btree_set<Rank> jobs;
  bool paused = false;    // Its array has reached the throttle, so it has no place in the queue.
  bool in_doubt = false;  // Its jobs are to be reviewed.
  double priority = 0;    // Without age.

  // These three say where it is filed, and hold while it competes.
  Place place;
  Extent extent;
  const BackfillGroup* backfill_group = nullptr;

  mutable Verdicts known;
};
using ShapeQueueRef = std::shared_ptr<ShapeQueue>;
// A job is in one shape queue for each of its partitions, and most jobs have one.
using ShapeQueuesOfJob = absl::InlinedVector<ShapeQueueRef, 1>;

// Orders pointers to shape queues, and finds them by a place.
struct ByPlace {
  using is_transparent = void;
  static const Place& place_of(const Place& place) { return place; }
  static const Place& place_of(const ShapeQueue* shape_queue) { return shape_queue->place; }
  static const Place& place_of(const ShapeQueueRef& shape_queue) { return shape_queue->place; }
  bool operator()(const auto& a, const auto& b) const { return place_of(a) < place_of(b); }
};

}  // namespace spur
