// This is all that the controller knows. The other files of this folder are functions over it.
//
// A job is changed through edit(), and whoever changes what a pending job waits for calls review_later(). Saving,
// alarms, limits, waiting clients and the scheduler's queue all follow from those two, so no change has to remember
// them.
#pragma once

#include <absl/container/btree_set.h>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#include "accounts/assoc_table.hpp"
#include "accounts/usage_table.hpp"
#include "cluster/cluster.hpp"
#include "cluster/jobs/backlog.hpp"
#include "cluster/jobs/departed_jobs.hpp"
#include "cluster/jobs/dependents.hpp"
#include "cluster/jobs/job.hpp"
#include "cluster/jobs/singletons.hpp"
#include "cluster/nodes/fencing.hpp"
#include "cluster/nodes/power_saving.hpp"
#include "cluster/queries/changes.hpp"
#include "cluster/reconfigure.hpp"
#include "cluster/reply_cache.hpp"
#include "cluster/steps/sampling.hpp"
#include "scheduler/scheduler.hpp"

namespace spur {

// A job is as changeable as the state that it is found in.
template <class AnyState>
using JobOf = std::conditional_t<std::is_const_v<AnyState>, const Job, Job>;

// This takes a tenth of the memory of a std::set, but any change to it invalidates its iterators.
using JobIds = absl::btree_set<JobId>;

// An index of an array's records.
struct Array {
  bool has_waiting_tasks() const { return unfinished.size() > on_nodes.size(); }

  std::set<JobId> records;
  std::set<JobId> unfinished;
  std::map<std::uint32_t, JobId> by_task;
  std::set<JobId> shared;  // Those that stand for several tasks.
  std::set<JobId> on_nodes;
  pb::ArrayPlace outcome;  // Its `started`, `failed` and `worst_exit`.
  // For each symptom, the nodes and GPUs that have failed in that way under its tasks. A restart forgets them.
  std::map<std::string, std::set<std::pair<NodeId, std::uint32_t>>> failed_gpus;
};

struct Node {
  pb::NodeRecord record;
  const NodeDefinition* definition = nullptr;
  std::unique_ptr<const NodeDefinition> own_definition;  // Of a dynamic node: what `definition` points to.
  std::vector<std::string> hardware_notes;
  std::vector<std::string> shortfalls;  // In its confinement.
  std::optional<LinkId> link;
  Time heard_at;
  bool alarm_set = false;
  bool awaits_health_check = false;
  std::uint64_t lease_generation = 0;  // Of the lease terms that it has confirmed.
  pb::Heartbeat heartbeat;
  pb::GpuReadings gpu_readings;
  Time gpus_read_at;
  std::int64_t agent_start_time = 0;
  std::int64_t last_busy_time = 0;
  std::uint32_t trigger_conditions = 0;  // Those of pb::Trigger's DOWN, DRAINED and DRAINING that it was last seen in.
  Time program_issued;  // When the program that its record calls owed was handed over to be run, if it has been.
  // Runs that are not ours to account for. The node takes no jobs while it has any.
  std::set<RunId> stale_runs;    // They have been told to stop.
  std::set<RunId> foreign_runs;  // From another store: left alone until the node is resumed.
  std::vector<pb::RunOrder> undelivered_signals;
};

struct JobWaiter {
  Asker asker;
  pb::AwaitJob::Until until = pb::AwaitJob::STARTED;
  std::shared_ptr<const pb::WatchJobs> watch;  // If present, in place of `until`.
  Visibility visibility;
};

// Answered after the scheduler's next round, so that the answer can say whether the job has started.
struct Submission {
  Asker asker;
  std::string request_id;
  uid_t uid = 0;
  bool immediate = false;
  pb::Submitted answer;
  std::optional<pb::CreateStep> first_step;
  std::string step_key;
};

// Work that falls due at some time, and that is no one job's or node's.
enum class Chore {
  kReservationTurns,
  kChargeUsage,
  kDeferredDependents,
  kFencing,
  kReservations,
  kSamples,
  kPowerSaving,
  kReboots,
  kReconfiguration,
  kTriggers
};

struct State {
  State(Site site_to_serve, Identity own_identity, Time start)
      : site(std::move(site_to_serve)),
        identity(std::move(own_identity)),
        now(start),
        loaded_at(start),
        usage_table(site.policy.priority.half_life),
        scheduler(site.policy, assoc_table, usage_table) {}

  Site site;  // Only reconfigure() changes it.
  const Identity identity;
  std::string store_id;
  pb::Counters counters;
  Time now;
  const Time loaded_at;

  std::vector<Node> nodes;  // By NodeId, like the scheduler's machines.
  std::unordered_map<std::string, NodeId> node_ids;
  std::unordered_map<LinkId, NodeId> links;
  std::vector<Partition> partitions;
  std::map<std::string, pb::PartitionChanges> partition_changes;
  // These, and the partitions' nodes, are worked out again by refresh_layout() after a node or a partition has changed.
  bool layout_changed = true;
  std::vector<NodeId> nodes_by_name;
  std::set<std::string> features;
  std::set<std::string> gres_names;

  std::map<JobId, Job> jobs;
  std::map<uid_t, JobIds> unfinished_by_user;
  std::unordered_map<JobId, Array> arrays;
  std::unordered_map<std::string, std::set<uid_t>> uids_by_user;  // Every user name that a pending job has had.
  std::set<JobId> in_reservations;                                // These jobs name a reservation, or once did.
  std::unordered_map<JobId, Dependents> dependents;               // By the id that they name.
  std::map<JobId, std::uint64_t> deferred_news;  // So many events have yet to be reviewed for each dependent job.
  NamesakesByUser namesakes;
  std::set<JobId> shut_out;   // These were left out of the queue of one of their partitions, for a cause of its own.
  std::set<JobId> displaced;  // Those that were suspended for another or parked, and perhaps still are.
  DepartedJobs departed;

  AssocTable assoc_table;
  UsageTable usage_table;
  std::int64_t usage_tended_at = 0;
  Scheduler scheduler;
  std::map<std::string, pb::Reservation> reservations;
  bool reservations_changed = false;  // The scheduler has yet to be told.
  std::map<uid_t, pb::Crontab> crontabs;
  std::map<std::pair<JobId, std::uint32_t>, pb::Trigger> triggers;  // By job, which is 0 for all others, and by id.
  std::unordered_map<uid_t, pb::KnownUser> known_users;
  Samplings samplings;
  Fencing fencing;
  Reconfiguration reconfiguration;
  PowerSaving power_saving;
  std::set<NodeId> rebooting;  // The nodes whose records have a `reboot`, and perhaps some that no longer do.

  std::set<std::pair<Time, std::variant<JobId, NodeId, Chore>>> alarms;
  std::multimap<JobId, JobWaiter> job_waiters;
  std::unordered_map<SessionId, std::set<JobId>> watched_jobs;  // The jobs that a session waits for or attends.
  std::vector<Submission> submissions;
  ReplyCache reply_cache;
  pb::Statistics statistics;
  RecentChanges recent_changes{loaded_at};
  std::map<std::int64_t, pb::GpuTrend> gpu_trend;  // By hours since the epoch.
  std::int64_t gpu_trend_minute = 0;               // This is when a point was last due.
  std::string token_key;                           // This is empty until the first token is made.

  std::set<JobId> edited;
  std::set<JobId> to_recount;
  std::set<JobId> to_review;
  Backlog backlog;
  Effects effects;

  const Policy& policy() const { return site.policy; }
  Node& node(NodeId id) { return nodes[number(id)]; }
  const Node& node(NodeId id) const { return nodes[number(id)]; }
  const SchedNode& sched_node(NodeId id) const { return scheduler.sched_nodes()[number(id)]; }

  Job* find_job(JobId id);
  const Job* find_job(JobId id) const;
  const Partition* find_partition(std::string_view name) const;
  std::optional<NodeId> find_node(const std::string& name) const;
  // The records that an id stands for: all of an array's or a heterogeneous job's, or else its own.
  std::vector<Job*> family(JobId id);
  std::vector<const Job*> family(JobId id) const;
  // A heterogeneous job's components from the first, or else the job alone.
  std::vector<Job*> components(Job& job);
  std::vector<const Job*> components(const Job& job) const;

  // The running, suspended and completing ones, without a look at the rest.
  std::vector<Job*> jobs_on_nodes();
  std::vector<const Job*> jobs_on_nodes() const;

  // This is the only way to change a job. It marks the job to be saved with the next commit.
  pb::JobRecord& edit(Job& job);
  // This files the job by its user and its reservation. Saving an edited job does so too.
  void index(const Job& job);
  bool scheduler_is_behind() const { return layout_changed || reservations_changed; }
  void review_later(JobId id) { to_review.insert(id); }
  // It is done then, besides any other time that was asked for.
  void remind(Chore chore, Time when) { alarms.emplace(when, chore); }

  pb::Reply& reply_to(Asker asker);
  void refuse(Asker asker, const Error& error);
  pb::ToAgent& send(LinkId link);
  // Dropped if the node has no link: it is brought up to date when it has one again.
  void order(NodeId id, const Job& job, pb::RunOrder order);
  void order(NodeId id, RunId run, pb::RunOrder order);
  // To each of the job's nodes that may still have its processes.
  void order_all(const Job& job, const pb::RunOrder& order);

  template <class... Args>
  void note(log::Level level, fmt::format_string<Args...> format, Args&&... args) {
    effects.notes.push_back({level, fmt::format(format, std::forward<Args>(args)...)});
  }
};

}  // namespace spur
