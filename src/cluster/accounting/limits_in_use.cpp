#include "cluster/accounting/limits_in_use.hpp"

#include "cluster/accounting/job_assoc.hpp"

namespace spur {
namespace {

constexpr std::size_t kJobsCountedInPage = 5000;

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

class JobCounter {
 public:
  JobCounter(const State& state, const Visibility& visibility) : state_(state), visibility_(visibility) {}

  // The scheduler knows which waiting jobs have one owner, so only the first of them is unpacked.
  void add(JobId id) {
    const auto unpack = [&] { return state_.jobs.at(id).glance([&](const pb::JobRecord& job) { return add(job); }); };
    const Queue::Entry* entry = state_.scheduler.queue().find(id);
    if (entry == nullptr || entry->shape_queues.front()->throttle.tasks != 0) {
      unpack();
    } else if (InUse*& group = by_owner_[entry->shape_queues.front()->owner.get()]; group != nullptr) {
      group->add_waiting(entry->tasks);
    } else {
      group = unpack();
    }
  }

  const std::map<AlikeJobs, InUse>& groups() const { return groups_; }

 private:
  InUse* add(const pb::JobRecord& job) {
    if (is_finished(job) || !visibility_.sees_job(job) || !visibility_.sees_usage(job.uid(), job.spec().account()))
      return &uncounted_;
    const Partition* partition = own_partition(state_, job);
    InUse& group = groups_[{job.association(), job.user(), job.spec().account(), job.spec().qos(),
                            partition != nullptr ? partition->record.qos() : ""}];
    group.add(job, state_.now);
    return &group;
  }

  const State& state_;
  const Visibility& visibility_;
  std::map<AlikeJobs, InUse> groups_;
  InUse uncounted_;
  std::unordered_map<const Owner*, InUse*> by_owner_;
};

// Jobs are counted user by user, so that a page has few groups. A cursor has the user and the job to go on with.
constexpr std::uint64_t cursor_at(uid_t user, JobId job) { return std::uint64_t{user} << 32U | number(job); }

// This returns the next cursor.
std::uint64_t count_page(const State& state, std::uint64_t cursor, JobCounter& counter) {
  const auto first_user = static_cast<uid_t>(cursor >> 32U);
  std::size_t counted = 0;
  for (auto own = state.unfinished_by_user.lower_bound(first_user); own != state.unfinished_by_user.end(); ++own) {
    const auto& [user, jobs] = *own;
    const JobId first_job{user == first_user ? static_cast<std::uint32_t>(cursor) : 0};
    for (auto job = jobs.lower_bound(first_job); job != jobs.end(); ++job) {
      if (counted++ == kJobsCountedInPage) return cursor_at(user, *job);
      counter.add(*job);
    }
  }
  return 0;
}

}  // namespace

void add_qos_rows(const State& state, const Visibility& visibility, pb::ShareList& list) {
  for (const auto& [name, qos] : state.assoc_table.all_qos()) {
    pb::ShareList::QosRow& row = *list.add_qos();
    *row.mutable_qos() = qos;
    if (!visibility.hidden().usage) *row.mutable_consumption() = state.usage_table.of_qos(name);
  }
  list.set_next(cursor_at(0, JobId{1}));
}

pb::ShareList count_limits_in_use(const State& state, const Visibility& visibility, std::uint64_t cursor) {
  pb::ShareList page;
  JobCounter counter(state, visibility);
  page.set_next(count_page(state, cursor, counter));

  std::map<std::uint32_t, InUse> of_associations;
  std::map<std::string, QosInUse> of_qos;
  for (const auto& [alike, sum] : counter.groups()) {
    const auto& [association, user, account, own_qos, partition_qos] = alike;
    for (const auto* level = state.assoc_table.association(association); level != nullptr;
         level = state.assoc_table.association(level->parent()))
      of_associations[level->id()].add(sum);
    for (const std::string& name : std::set{own_qos, partition_qos}) {
      QosInUse& qos = of_qos[name];
      for (InUse* in_use : {&qos.whole, &qos.users[user], &qos.accounts[account]}) in_use->add(sum);
    }
  }

  for (const auto& [id, in_use] : of_associations) {
    if (!visibility.sees_shares(*state.assoc_table.association(id))) continue;
    pb::ShareList::Row& row = *page.add_rows();
    row.mutable_association()->set_id(id);
    in_use.copy_to(*row.mutable_in_use());
  }
  for (const auto& [name, in_use] : of_qos) {
    if (state.assoc_table.qos(name) == nullptr) continue;
    pb::ShareList::QosRow& row = *page.add_qos();
    row.mutable_qos()->set_name(name);
    in_use.whole.copy_to(*row.mutable_in_use());
    copy_parts(in_use.users, *row.mutable_users());
    copy_parts(in_use.accounts, *row.mutable_accounts());
  }
  return page;
}

}  // namespace spur
