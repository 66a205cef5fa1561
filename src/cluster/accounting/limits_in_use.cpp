#include "cluster/accounting/limits_in_use.hpp"

#include "cluster/accounting/job_assoc.hpp"

namespace spur {
namespace {

constexpr std::size_t kJobsOfBatch = 512;

class InUse {
 public:
  void add(const pb::JobRecord& job, Time now) {
    submitted_ += jobs_in(job);
    if (job.unreleased().empty()) return;
    ++running_;
    const std::uint64_t seconds_left = std::max<std::int64_t>(job.end_time() - to_epoch(now), 0);
    for (const auto& [tres, amount] : allocated_counts(job)) tres_[tres].add({amount, amount * seconds_left / 60});
  }

  void add_waiting(std::uint32_t jobs) { submitted_ += jobs; }

  void add(const InUse& other) {
    submitted_ += other.submitted_;
    running_ += other.running_;
    for (const auto& [tres, held] : other.tres_) tres_[tres].add(held);
  }

  void copy_to(LimitList& list) const {
    const auto put = [&](pb::Limit::Measure measure, const std::string& tres, std::uint64_t amount) {
      if (amount == 0) return;
      pb::Limit& entry = *list.Add();
      entry.set_measure(measure);
      entry.set_tres(tres);
      entry.set_value(amount);
    };
    put(pb::Limit::JOBS, "", running_);
    put(pb::Limit::SUBMITTED_JOBS, "", submitted_);
    for (const auto& [tres, held] : tres_) {
      put(pb::Limit::TRES, tres, held.amount);
      put(pb::Limit::TRES_RUN_MINUTES, tres, held.run_minutes);
    }
  }

 private:
  struct Held {
    void add(const Held& more) {
      amount += more.amount;
      run_minutes += more.run_minutes;
    }

    std::uint64_t amount = 0;
    std::uint64_t run_minutes = 0;
  };

  std::uint64_t submitted_ = 0;
  std::uint64_t running_ = 0;
  std::map<std::string, Held> tres_;
};

// Jobs that agree in their association, user, account, QOS and partition's QOS count towards the same limits.
using AlikeJobs = std::tuple<std::uint32_t, std::string, std::string, std::string, std::string>;

struct QosInUse {
  InUse whole;
  std::map<std::string, InUse> users;
  std::map<std::string, InUse> accounts;
};

void copy_parts(const std::map<std::string, InUse>& parts,
                google::protobuf::RepeatedPtrField<pb::ShareList::QosRow::Part>& list) {
  for (const auto& [name, in_use] : parts) {
    pb::ShareList::QosRow::Part& part = *list.Add();
    part.set_name(name);
    in_use.copy_to(*part.mutable_in_use());
  }
}

}  // namespace

void add_limits_in_use(const State& state, const Visibility& visibility, pb::ShareList& list) {
  std::map<AlikeJobs, InUse> groups;
  InUse unseen;
  const auto count = [&](const pb::JobRecord& job) {
    if (!visibility.sees_job(job) || !visibility.sees_usage(job.uid(), job.spec().account())) return &unseen;
    const Partition* partition = own_partition(state, job);
    InUse& group = groups[{job.association(), job.user(), job.spec().account(), job.spec().qos(),
                           partition != nullptr ? partition->record.qos() : ""}];
    group.add(job, state.now);
    return &group;
  };
  // The scheduler knows which waiting jobs have one owner, so only the first of them is unpacked. The owners are found
  // in a loop of their own, in which the processor can fetch many from memory at once.
  std::vector<std::tuple<const Job*, const Queue::Entry*, const Owner*>> batch;
  std::unordered_map<const Owner*, InUse*> by_owner;
  for (auto next = state.jobs.begin(); next != state.jobs.end(); batch.clear()) {
    for (; next != state.jobs.end() && batch.size() < kJobsOfBatch; ++next) {
      if (!next->second.finished())
        batch.emplace_back(&next->second, state.scheduler.queue().find(next->first), nullptr);
    }
    for (auto& [job, entry, owner] : batch) {
      if (entry != nullptr && entry->shape_queues.front()->throttle.tasks == 0)
        owner = entry->shape_queues.front()->owner.get();
    }
    for (const auto& [job, entry, owner] : batch) {
      if (owner == nullptr) {
        job->glance(count);
      } else if (InUse*& group = by_owner[owner]; group != nullptr) {
        group->add_waiting(entry->tasks);
      } else {
        group = job->glance(count);
      }
    }
  }

  std::map<std::uint32_t, InUse> of_associations;
  std::map<std::string, QosInUse> of_qos;
  for (const auto& [alike, sum] : groups) {
    const auto& [association, user, account, own_qos, partition_qos] = alike;
    for (const auto* level = state.assoc_table.association(association); level != nullptr;
         level = state.assoc_table.association(level->parent()))
      of_associations[level->id()].add(sum);
    for (const std::string& name : std::set{own_qos, partition_qos}) {
      QosInUse& qos = of_qos[name];
      for (InUse* in_use : {&qos.whole, &qos.users[user], &qos.accounts[account]}) in_use->add(sum);
    }
  }

  for (pb::ShareList::Row& row : *list.mutable_rows())
    of_associations[row.association().id()].copy_to(*row.mutable_in_use());
  for (const auto& [name, qos] : state.assoc_table.all_qos()) {
    pb::ShareList::QosRow& row = *list.add_qos();
    *row.mutable_qos() = qos;
    if (!visibility.hidden().usage) *row.mutable_consumption() = state.usage_table.of_qos(name);
    of_qos[name].whole.copy_to(*row.mutable_in_use());
    copy_parts(of_qos[name].users, *row.mutable_users());
    copy_parts(of_qos[name].accounts, *row.mutable_accounts());
  }
}

}  // namespace spur
