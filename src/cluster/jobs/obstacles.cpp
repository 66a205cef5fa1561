#include "cluster/jobs/obstacles.hpp"

#include <algorithm>

#include "cluster/accounting/job_assoc.hpp"
#include "cluster/jobs/dependencies.hpp"
#include "cluster/jobs/partition_limits.hpp"
#include "cluster/reservations/reservations.hpp"

namespace spur {
namespace {

std::optional<Reason> first_obstacle(const State& state, const pb::JobRecord& job) {
  const std::vector<Reason> own = own_obstacles(state, job);
  // A throttle passes by itself, so a partition that is closed to the job matters more.
  if (!own.empty() && own.front() != Reason::kJobArrayTaskLimit) return own.front();
  if (open_partitions(state, job).empty()) {
    const std::vector<Reason> of_partition = partition_obstacles(state, job, own_partition(state, job));
    if (!of_partition.empty()) return of_partition.front();
  }
  return own.empty() ? std::nullopt : std::optional(own.front());
}

}  // namespace

Time begin_time_of(const pb::JobRecord& job) {
  return from_epoch(std::max(job.eligible_time(), job.spec().begin_time()));
}

std::vector<Reason> own_obstacles(const State& state, const pb::JobRecord& job) {
  // One component of a heterogeneous job may be pending again while another has yet to leave its nodes.
  if (phase_of(job) != Phase::kPending) return {Reason::kCleaning};
  std::vector<Reason> obstacles;
  if (job.hold() != pb::NOT_HELD) obstacles.push_back(hold_reason(job.hold()));
  if (!job.dependencies().list().empty())
    obstacles.push_back(never_satisfied(job.dependencies()) ? Reason::kDependencyNeverSatisfied : Reason::kDependency);
  if (begin_time_of(job) > state.now) obstacles.push_back(Reason::kBeginTime);
  if (!job.spec().reservation().empty() && job.hold() != pb::HELD_FOR_RESERVATION &&
      open_reservation_choices(state, job).empty()) {
    const pb::Reservation* reservation = reservation_of(state, job.spec());
    if (reservation == nullptr) {
      obstacles.push_back(Reason::kReservationDeleted);
    } else if (!reservation->flexible() && from_epoch(reservation->start_time()) > state.now) {
      obstacles.push_back(Reason::kReservation);
    }
  }
  const std::uint32_t throttle = job.array().throttle();
  if (throttle != 0 && state.arrays.at(JobId{job.array().job()}).on_nodes.size() >= throttle)
    obstacles.push_back(Reason::kJobArrayTaskLimit);
  return obstacles;
}

std::vector<Reason> partition_obstacles(const State& state, const pb::JobRecord& job, const Partition* partition) {
  if (partition == nullptr) return {Reason::kPartitionConfig};
  std::vector<Reason> obstacles;
  if (partition->record.state() == pb::Partition::DOWN) obstacles.push_back(Reason::kPartitionDown);
  if (partition->record.state() == pb::Partition::INACTIVE) obstacles.push_back(Reason::kPartitionInactive);
  const JobAssoc assoc = assoc_of(state, job, partition);
  if (const std::optional<Objection> objection = objection_to(state, job, assoc, *partition))
    obstacles.push_back(objection->reason);
  if (exceeds_time_limit(state, job, assoc, *partition)) obstacles.push_back(Reason::kPartitionTimeLimit);
  if (exceeds_node_limits(job, assoc, partition->record)) obstacles.push_back(Reason::kPartitionNodeLimit);
  return obstacles;
}

std::vector<const Partition*> open_partitions(const State& state, const pb::JobRecord& job) {
  std::vector<const Partition*> partitions;
  for (const std::string_view name : partitions_open_to(job)) {
    const Partition* partition = state.find_partition(name);
    if (partition_obstacles(state, job, partition).empty()) partitions.push_back(partition);
  }
  return partitions;
}

std::string_view pending_reason(const State& state, const Job& job) {
  if (state.scheduler.is_queued(job.id())) return state.scheduler.why_waiting(job.id(), state.now);
  const std::vector<const Job*> components = state.components(job);
  const JobId leader = components.front()->id();
  if (state.scheduler.is_queued(leader)) return state.scheduler.why_waiting(leader, state.now);
  for (const Job* component : components) {
    if (const std::optional<Reason> obstacle = first_obstacle(state, component->record()))
      return reason_name(*obstacle);
  }
  // Otherwise the job is in the backlog.
  return reason_name(state.shut_out.contains(leader) ? Reason::kBadConstraints : Reason::kNone);
}

}  // namespace spur
