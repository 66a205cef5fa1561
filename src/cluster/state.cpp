#include "cluster/state.hpp"

#include <algorithm>

#include "model/failure.hpp"

namespace spur {

Job* State::find_job(JobId id) {
  const auto job = jobs.find(id);
  return job == jobs.end() ? nullptr : &job->second;
}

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

std::vector<Job*> State::family(JobId id) {
  std::vector<Job*> members;
  if (const auto array = arrays.find(id); array != arrays.end()) {
    for (const JobId member : array->second.records) members.push_back(&jobs.at(member));
  } else if (Job* job = find_job(id)) {
    members = job->record().het().offset() == 0 ? components(*job) : std::vector{job};
  }
  return members;
}

std::vector<Job*> State::components(Job& job) {
  if (!job.record().has_het()) return {&job};
  std::vector<Job*> found;
  for (std::uint32_t offset = 0; offset < job.record().het().size(); ++offset) {
    if (Job* component = find_job(JobId{job.record().het().leader() + offset})) found.push_back(component);
  }
  return found;
}

std::vector<Job*> State::jobs_on_nodes() {
  std::set<JobId> ids;
  for (const SchedNode& each : scheduler.sched_nodes()) {
    for (const auto& [id, holding] : each.holdings) ids.insert(id);
  }
  std::vector<Job*> found;
  found.reserve(ids.size());
  for (const JobId id : ids) found.push_back(&jobs.at(id));
  return found;
}

pb::JobRecord& State::edit(Job& job) {
  edited.insert(job.id());
  if (scheduler.limits().in_use()) to_recount.insert(job.id());
  return job.unpacked();
}

void State::index_by_user(const Job& job) {
  std::set<JobId>& own = unfinished_by_user[job.uid()];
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
