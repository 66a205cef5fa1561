#include "cluster/state.hpp"

#include <algorithm>

#include "model/failure.hpp"

namespace spur {
namespace {

template <class AnyState>
JobOf<AnyState>* job_in(AnyState& state, JobId id) {
  const auto job = state.jobs.find(id);
  return job == state.jobs.end() ? nullptr : &job->second;
}

template <class AnyState>
std::vector<JobOf<AnyState>*> components_in(AnyState& state, JobOf<AnyState>& job) {
  if (!job.record().has_het()) return {&job};
  std::vector<JobOf<AnyState>*> found;
  for (std::uint32_t offset = 0; offset < job.record().het().size(); ++offset) {
    if (auto* component = job_in(state, JobId{job.record().het().leader() + offset})) found.push_back(component);
  }
  return found;
}

template <class AnyState>
std::vector<JobOf<AnyState>*> family_in(AnyState& state, JobId id) {
  std::vector<JobOf<AnyState>*> members;
  if (const auto array = state.arrays.find(id); array != state.arrays.end()) {
    for (const JobId member : array->second.records) members.push_back(&state.jobs.at(member));
  } else if (auto* job = job_in(state, id)) {
    members = job->record().het().offset() == 0 ? components_in(state, *job) : std::vector{job};
  }
  return members;
}

template <class AnyState>
std::vector<JobOf<AnyState>*> jobs_on_nodes_in(AnyState& state) {
  JobIds ids;
  for (const SchedNode& node : state.scheduler.sched_nodes()) {
    for (const auto& [id, alloc] : node.allocs) ids.insert(id);
  }
  std::vector<JobOf<AnyState>*> found;
  found.reserve(ids.size());
  for (const JobId id : ids) found.push_back(&state.jobs.at(id));
  return found;
}

}  // namespace

Job* State::find_job(JobId id) { return job_in(*this, id); }
const Job* State::find_job(JobId id) const { return job_in(*this, id); }
std::vector<Job*> State::family(JobId id) { return family_in(*this, id); }
std::vector<const Job*> State::family(JobId id) const { return family_in(*this, id); }
std::vector<Job*> State::components(Job& job) { return components_in(*this, job); }
std::vector<const Job*> State::components(const Job& job) const { return components_in(*this, job); }
std::vector<Job*> State::jobs_on_nodes() { return jobs_on_nodes_in(*this); }
std::vector<const Job*> State::jobs_on_nodes() const { return jobs_on_nodes_in(*this); }

const Partition* State::find_partition(std::string_view name) const {
  const auto partition =
      std::find_if(partitions.begin(), partitions.end(), [&](const Partition& p) { return p.record.name() == name; });
  return partition == partitions.end() ? nullptr : &*partition;
}

std::optional<NodeId> State::find_node(const std::string& name) const {
  const auto id = node_ids.find(name);
  if (id == node_ids.end()) return std::nullopt;
  return id->second;
}

pb::JobRecord& State::edit(Job& job) {
  edited.insert(job.id());
  if (scheduler.limits().in_use()) to_recount.insert(job.id());
  pb::JobRecord& record = job.unpacked();
  std::string().swap(job.packed_);
  return record;
}

void State::index(const Job& job) {
  if (!job.spec().reservation().empty()) in_reservations.insert(job.id());
  if (!job.pending()) shut_out.erase(job.id());
  JobIds& own = unfinished_by_user[job.uid()];
  if (job.finished()) {
    own.erase(job.id());
  } else {
    own.insert(own.end(), job.id());
  }
}

pb::Reply& State::reply_to(Asker asker) {
  effects.replies.push_back({.session = asker.session});
  effects.replies.back().reply.set_tag(asker.tag);
  return effects.replies.back().reply;
}

void State::refuse(Asker asker, const Error& error) { *reply_to(asker).mutable_failure() = to_failure(error); }

pb::ToAgent& State::send(LinkId link) {
  effects.orders.push_back({.link = link});
  return effects.orders.back().message;
}

void State::order(NodeId id, const Job& job, pb::RunOrder order) {
  this->order(id, run_of(job.record()), std::move(order));
}

void State::order(NodeId id, RunId run, pb::RunOrder order) {
  constexpr std::size_t kMostUndeliveredSignals = 1000;
  order.mutable_run()->set_job(number(run.job));
  order.mutable_run()->set_attempt(number(run.attempt));
  Node& target = node(id);
  if (target.link) {
    *send(*target.link).mutable_order() = std::move(order);
  } else if (order.has_signal() && target.undelivered_signals.size() < kMostUndeliveredSignals) {
    // A signal is an event: unlike the other orders, it cannot be worked out again from the state.
    target.undelivered_signals.push_back(std::move(order));
  }
}

void State::order_all(const Job& job, const pb::RunOrder& order) {
  for (const std::uint32_t index : job.record().unreleased()) {
    if (const auto id = find_node(job.record().nodes(static_cast<int>(index)).node())) this->order(*id, job, order);
  }
}

}  // namespace spur
