#include "cluster/explain/trials.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "cluster/accounting/job_assoc.hpp"
#include "cluster/jobs/admission.hpp"
#include "cluster/jobs/queueing.hpp"
#include "syntax/hostlist.hpp"

namespace spur::explain {
namespace {

constexpr std::size_t kWorkOfTrial = 500;
constexpr std::size_t kWorkOfEachNodeTaken = 20;

}  // namespace

bool Trials::spend(std::size_t work) {
  spent_ += work;
  return !gave_up();
}

std::optional<Trials::Start> Trials::start(const Caller& caller, Candidate candidate) {
  pb::JobRecord& job = candidate.components.at(candidate.changed);
  if (!spend(kWorkOfTrial) ||
      !admit(state_, caller, job,
             {.partitions = !candidate.keeps_partitions, .reservation = !candidate.keeps_partitions}))
    return std::nullopt;
  const pb::Reservation* reservation = reservation_of(state_, job.spec());
  if (reservation != nullptr && !reservation->flexible() && from_epoch(reservation->start_time()) > state_.now)
    return std::nullopt;
  if (candidate.components.size() > 1) return start_in_partition(candidate);
  const std::vector<std::string_view> open = partitions_open_to(job);
  for (const std::string& partition : std::vector<std::string>(open.begin(), open.end())) {
    job.mutable_spec()->set_partitions(partition);
    if (std::optional<Start> start = start_in_partition(candidate)) return start;
  }
  return std::nullopt;
}

std::optional<Trials::Start> Trials::start_in_partition(const Candidate& candidate) {
  std::vector<const pb::JobRecord*> components;
  for (const pb::JobRecord& component : candidate.components) {
    if (!spend(state_.nodes.size() / 4 + kWorkOfEachNodeTaken * component.requested().nodes())) return std::nullopt;
    components.push_back(&component);
  }
  Result<ShapeQueueRef> shape_queue = joint_shape_queue(state_, components);
  // A joint line has no room for --time-min.
  if (const pb::JobRecord& job = *components.front();
      shape_queue && components.size() == 1 && job.spec().min_time_minutes() != 0)
    shape_queue = state_.scheduler.shape_queue_for(queue_request_of(state_, job, *own_partition(state_, job)));
  if (!shape_queue) return std::nullopt;
  const Shape& shape = (*shape_queue)->form->shape;
  std::optional<Slot> slot = state_.scheduler.would_start_now(**shape_queue, state_.now, candidate.in_place_of);
  if (!slot) return std::nullopt;
  return Start{shape.components[candidate.changed].partition, std::move(slot->allocation[candidate.changed]),
               slot->time_limit};
}

std::string node_list_of(const Placement& placement) {
  std::vector<std::string> names;
  names.reserve(placement.size());
  for (const Placed& placed : placement) names.push_back(placed.node_alloc.share.node());
  return fold_hosts(names);
}

}  // namespace spur::explain
