// squeue and `scontrol show job`: the queue, a page at a time.
#include <algorithm>

#include "cluster/accounting/job_assoc.hpp"
#include "cluster/jobs/job_priority.hpp"
#include "cluster/jobs/obstacles.hpp"
#include "cluster/jobs/partition_limits.hpp"
#include "cluster/jobs/preempt.hpp"
#include "cluster/jobs/selection.hpp"
#include "cluster/requests.hpp"
#include "cluster/steps/steps.hpp"
#include "model/job_filter.hpp"
#include "syntax/hostlist.hpp"

namespace spur {
namespace {

// Small enough that nobody waits long behind one, and that the controller's memory does not swell with the queue.
constexpr int kPageRows = 500;
constexpr std::size_t kPageBytes = 4U << 20U;
constexpr std::size_t kPageJobsLookedAt = 10'000;
constexpr std::size_t kJobsOfBatch = 50;
constexpr std::size_t kStandingBytes = 24;

class JobPage {
 public:
  JobPage(const State& state, const Call& call, const Visibility& visibility, pb::JobList& list)
      : state_(state),
        request_(call.request.list_jobs()),
        visibility_(visibility),
        list_(list),
        filter_(request_.filter(), NameCase::kAny) {
    if (request_.with_hidden() || !request_.filter().jobs().empty() || is_operator(state, call.caller)) return;
    for (const Partition& partition : state.partitions) {
      if (partition.record.hidden() || !admits_groups(partition.record, call.caller))
        hidden_.insert(partition.record.name());
    }
  }

  // `job_at` gives the job that an element of the range stands for.
  template <class Iterator, class JobAt>
  void fill(Iterator next, Iterator end, JobAt job_at) {
    std::size_t looked_at = 0;
    for (std::vector<const Job*> batch; next != end; batch.clear()) {
      JobId last{};
      for (; next != end && batch.size() < kJobsOfBatch && looked_at < kPageJobsLookedAt; ++next, ++looked_at) {
        const Job& job = job_at(*next);
        last = job.id();
        if (filter_.admits(job) && sees_job(visibility_, job) && !is_hidden(job)) batch.push_back(&job);
      }
      prefetch(batch);
      for (const Job* job : batch) {
        add_row(*job);
        if (list_.rows_size() == kPageRows || bytes_ >= kPageBytes) return list_.set_next(number(job->id()));
      }
      if (looked_at == kPageJobsLookedAt) return list_.set_next(number(last));
    }
  }

 private:
  // A row's parts lie all over memory, and waiting for them one by one would take most of the time.
  void prefetch(const std::vector<const Job*>& batch) const {
    for (const Job* job : batch) {
      __builtin_prefetch(job->packed().data());
      if (const Queue::Entry* entry = state_.scheduler.queue().find(job->id()))
        __builtin_prefetch(entry->shape_queues.front().get());
    }
  }

  bool is_hidden(const Job& job) const {
    return !hidden_.empty() && job.glance([&](const pb::JobRecord& record) {
      return hidden_.contains(record.partition().empty() ? record.spec().partitions() : record.partition());
    });
  }

  // Encoded messages, one after the other, read as one that has the fields of all.
  void add_row(const Job& job) {
    info_.Clear();
    add_circumstances(job, info_);
    const Queue::Entry* entry = state_.scheduler.queue().find(job.id());
    const std::string_view packed = entry != nullptr && request_.brief_records() ? "" : packed_or_copied(job);
    std::string& row = *list_.add_rows();
    row.reserve(packed.size() + info_.ByteSizeLong() + kStandingBytes);
    row = packed;
    info_.AppendToString(&row);
    if (entry != nullptr) append_standing(*entry, row);
    bytes_ += row.size();
  }

  // This gives the packed record if it can be shown as it is. Otherwise it copies the record into `info_`.
  std::string_view packed_or_copied(const Job& job) {
    const bool trimmed = !request_.filter().jobs().empty() && is_array_remainder(job.record());
    job.pack();
    if (!trimmed && !job.packed().empty() && !visibility_.may_conceal(job.uid(), job.packed())) return job.packed();
    job.glance([&](const pb::JobRecord& record) { *info_.mutable_record() = record; });
    pb::JobRecord& record = *info_.mutable_record();
    if (trimmed) *record.mutable_array()->mutable_waiting() = selected_tasks(request_.filter(), record).to_ranges();
    visibility_.conceal(info_);
    return {};
  }

  // The scheduler has a queued job's present priority, and all else that a brief record needs.
  void append_standing(const Queue::Entry& entry, std::string& row) {
    if (!request_.brief_records() && !state_.scheduler.priorities().weighted()) return;
    pb::JobRecord& record = *standing_.mutable_record();
    record.set_priority(state_.scheduler.queue().priority_of(entry));
    if (request_.brief_records()) {
      record.set_id(number(entry.rank.job));
      record.mutable_spec()->set_site_factor(entry.shape_queues.front()->assoc().site_factor);
    }
    standing_.AppendToString(&row);
  }

  void add_circumstances(const Job& job, pb::JobInfo& info) {
    if (job.pending()) {
      if (!request_.with_priorities()) info.mutable_reason()->assign(pending_reason(state_, job));
      if (request_.with_forecast()) add_forecast(job, info);
      if (request_.with_priorities()) add_priority_parts(state_, job, info);
    } else if (job.active()) {
      if (job.record().in_prolog()) info.mutable_reason()->assign(reason_name(Reason::kProlog));
      const std::shared_ptr<const Preemptee> preemptee = preemptee_of(state_, job.record());
      if (preemptee && preemptee->mode != pb::PREEMPT_OFF) info.set_preemptible_time(to_epoch(preemptee->exempt_until));
    }
    if (request_.with_steps() && job.lazy_activity) {
      const std::map<StepId, Step>& steps = job.lazy_activity->steps;
      if (steps.contains(kBatchStep)) *info.add_steps() = public_record(steps.at(kBatchStep));
      for (const auto& [id, step] : steps) {
        if (id != kBatchStep) *info.add_steps() = public_record(step);
      }
    }
  }

  void add_forecast(const Job& job, pb::JobInfo& info) {
    // Nearly all of a long queue is too far back to have a forecast, and need not be unpacked to find that out.
    if (state_.scheduler.is_queued(job.id()) && state_.scheduler.forecast(job.id(), state_.now) == nullptr) return;
    std::int64_t begin = to_epoch(begin_time_of(job.record()));
    const pb::Reservation* reservation = reservation_of(state_, job.spec());
    if (reservation != nullptr && !reservation->flexible()) begin = std::max(begin, reservation->start_time());
    if (from_epoch(begin) > state_.now) return info.set_expected_start(begin);
    const JobId leader = job.record().has_het() ? JobId{job.record().het().leader()} : job.id();
    if (!state_.scheduler.is_queued(leader)) return;
    const Slot* slot = state_.scheduler.forecast(leader, state_.now);
    // Behind a job without a time limit there is no telling.
    if (slot == nullptr || slot->start > state_.now + kUnlimitedRun / 2) return;
    std::vector<std::string> names;
    for (const Placed& placed : slot->allocation.at(job.record().het().offset()))
      names.push_back(placed.node_alloc.share.node());
    info.set_expected_start(to_epoch(slot->start));
    info.set_expected_nodes(fold_hosts(names));
  }

  const State& state_;
  const pb::ListJobs& request_;
  const Visibility& visibility_;
  pb::JobList& list_;
  QueueFilter filter_;
  pb::JobInfo info_;
  pb::JobInfo standing_;  // It is kept, so that no record has to be made for each row.
  std::set<std::string> hidden_;
  std::size_t bytes_ = 0;
};

bool takes_only_unfinished(const pb::JobFilter& filter) {
  const auto is_over = [](int state_asked) { return has_ended(static_cast<pb::JobState>(state_asked)); };
  return (!filter.states().empty() || filter.completing()) &&
         std::none_of(filter.states().begin(), filter.states().end(), is_over);
}

// These are all the jobs that the filter can admit, if an index gives them. They may be put into `room`.
const JobIds* candidates_for(const State& state, const pb::JobFilter& filter, JobIds& room) {
  if (!filter.jobs().empty()) return &room;
  if (!takes_only_unfinished(filter)) return nullptr;
  if (filter.uids_size() == 1) {
    const auto own = state.unfinished_by_user.find(filter.uids(0));
    return own == state.unfinished_by_user.end() ? &room : &own->second;
  }
  // The set is made anew for each page, which is worth it only for a few nodes.
  constexpr int kMostNodes = 256;
  if (filter.nodes().empty() || filter.nodes_size() > kMostNodes) return nullptr;
  for (const std::string& name : filter.nodes()) {
    const std::optional<NodeId> node = state.find_node(name);
    if (!node) continue;
    for (const auto& [id, alloc] : state.sched_node(*node).allocs) room.insert(id);
  }
  return &room;
}

}  // namespace

Answer list_jobs(const State& state, const Call& call) {
  const pb::ListJobs& request = call.request.list_jobs();
  const auto& selectors = request.filter().jobs();
  const JobId after{static_cast<std::uint32_t>(request.cursor())};
  const Visibility visibility(state, call.caller);
  for (const std::string& node : request.filter().nodes()) {
    if (request.nodes_must_exist() && !visibility.hidden().nodes && !state.find_node(node))
      return fail("Invalid node name {}", node);
  }
  JobIds named;
  for (const pb::JobSelector& selector : selectors) {
    for (const Job* job : select_jobs(state, selector, visibility)) named.insert(job->id());
    if (named.empty() && request.must_exist() && request.cursor() == 0) return unknown_job();
  }

  pb::Reply reply;
  pb::JobList& list = *reply.mutable_jobs();
  list.set_now(to_epoch(state.now));
  list.set_cluster(state.site.contact.cluster);
  *list.mutable_tracked_tres() = {state.policy().tracked_tres.begin(), state.policy().tracked_tres.end()};
  if (request.with_priorities()) *list.mutable_priority_weights() = state.scheduler.priorities().weights();
  JobPage page(state, call, visibility, list);
  if (const JobIds* ids = candidates_for(state, request.filter(), named)) {
    page.fill(ids->upper_bound(after), ids->end(), [&](JobId id) -> const Job& { return state.jobs.at(id); });
  } else {
    page.fill(state.jobs.upper_bound(after), state.jobs.end(),
              [](const auto& entry) -> const Job& { return entry.second; });
  }
  return reply;
}

}  // namespace spur
