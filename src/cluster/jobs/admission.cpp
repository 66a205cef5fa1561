#include "cluster/jobs/admission.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "cluster/accounting/job_assoc.hpp"
#include "cluster/accounting/known_users.hpp"
#include "cluster/explain/partition_patterns.hpp"
#include "cluster/jobs/partition_limits.hpp"
#include "cluster/jobs/queueing.hpp"
#include "cluster/requests.hpp"
#include "cluster/reservations/licenses.hpp"
#include "cluster/reservations/reservations.hpp"
#include "model/failure.hpp"
#include "model/limits.hpp"
#include "syntax/hostlist.hpp"
#include "syntax/times.hpp"

namespace spur {
namespace {

constexpr std::string_view kBadTimeLimit = "Requested time limit is invalid (missing or exceeds some limit)";

Failed refusal(std::string_view message, std::string cause, std::string cure = {}) {
  return fail(Error{.message = std::string(message), .cause = std::move(cause), .cure = std::move(cure)});
}

bool takes_new_jobs(const pb::Partition& partition) {
  return partition.state() != pb::Partition::DRAIN && partition.state() != pb::Partition::INACTIVE;
}

// Only the caller's groups are known. An operator who acts for another user is taken at their word.
Status check_groups(const State& state, const Caller& caller, const pb::JobRecord& job,
                    const pb::Partition& partition) {
  const bool is_own = caller.uid == job.uid();
  if (partition.allow_groups().empty() || is_owner(state, caller) || (!is_own && is_operator(state, caller))) return {};
  if (is_own && admits_groups(partition, caller)) return {};
  const std::string rule =
      fmt::format("partition '{}' is for {}", partition.name(), join(partition.allow_groups(), ", "));
  if (is_own && !caller.groups_known) return directory_is_away(rule + ", and the user's groups are not known");
  return refusal("User's group not permitted to use this partition", rule);
}

// A listed name may be that of a node, whose host or address is then what the caller's machine is known by.
bool admits_machine(const State& state, const pb::Partition& partition, const Caller& caller) {
  if (partition.alloc_nodes().empty()) return true;
  const auto is_callers = [&](const std::string& name) {
    return std::find(caller.machine.begin(), caller.machine.end(), name) != caller.machine.end();
  };
  const std::vector<std::string> names = expand_hosts(partition.alloc_nodes()).value_or(std::vector<std::string>{});
  return std::any_of(names.begin(), names.end(), [&](const std::string& name) {
    const std::optional<NodeId> id = state.find_node(name);
    const pb::NodeRecord* node = id ? &state.nodes[number(*id)].record : nullptr;
    return is_callers(name) || (node != nullptr && (is_callers(node->host()) || is_callers(node->address())));
  });
}

// The rules that can be judged only while the caller is there. The others are objections, which hold as the job waits.
Status check_entry(const State& state, const Caller& caller, const pb::JobRecord& job, const pb::Partition& partition) {
  const std::string of_partition = fmt::format("partition '{}'", partition.name());
  if (!takes_new_jobs(partition)) {
    return refusal("Required partition not available (inactive or drain)", of_partition + " takes no new jobs");
  }
  if (partition.root_only() && !is_administrator(state, caller)) return denied(of_partition + " is for root only");
  const bool bars_root =
      partition.has_disable_root_jobs() ? partition.disable_root_jobs() : state.policy().disable_root_jobs;
  if (job.uid() == 0 && bars_root) {
    return refusal("Invalid user id", of_partition + " takes no jobs of root (DisableRootJobs)",
                   "submit as another user, or with --uid");
  }
  if (!admits_machine(state, partition, caller))
    return denied(fmt::format("{} takes jobs only from {}", of_partition, partition.alloc_nodes()));
  return check_groups(state, caller, job, partition);
}

// Those of the named partitions that the job may use. Under EnforcePartLimits=ALL, that has to be all of them.
Result<std::vector<NamedPartition>> admitting_partitions(const State& state, const Caller& caller,
                                                         std::span<const NamedPartition> named, AdmissionChecks checks,
                                                         pb::JobRecord& job) {
  const bool needs_all = state.policy().enforce_partition_limits == Policy::Enforcement::kAll;
  if (checks.partitions) job.clear_closed_partitions();
  std::vector<NamedPartition> open;
  Status access;
  for (const NamedPartition& each : named) {
    const pb::Partition& partition = each.partition->record;
    access = checks.partitions ? check_entry(state, caller, job, partition) : Status();
    if (!access) job.add_closed_partitions(partition.name());
    if (const auto objection =
            access ? objection_to(state, job, assoc_of(state, job, each.partition), *each.partition) : std::nullopt)
      access = fail(objection->error);
    if (access) {
      open.push_back(each);
    } else if (access.error().code == Errc::kBusy || (needs_all && takes_new_jobs(partition))) {
      return fail(access.error());
    }
  }
  if (open.empty()) return fail(access.error());
  return open;
}

Status check_enforced_limits(const State& state, const pb::JobRecord& job, const JobAssoc& assoc,
                             const Partition& partition) {
  const pb::Partition& record = partition.record;
  if (exceeds_time_limit(state, job, assoc, partition)) {
    return refusal(kBadTimeLimit,
                   fmt::format("partition '{}' allows at most {}", record.name(),
                               short_duration(Minutes{record.max_time_minutes()})),
                   "lower --time, or pick another partition");
  }
  if (exceeds_node_limits(job, assoc, record)) {
    return refusal("Node count specification invalid",
                   fmt::format("it is outside the MinNodes and MaxNodes of partition '{}'", record.name()));
  }
  return {};
}

Status check_fits_reservation(const State& state, const pb::JobRecord& job, const ShapeQueue& shape_queue) {
  const pb::Reservation* reservation = reservation_of(state, job.spec());
  if (reservation == nullptr || shape_queue.assoc().any_nodes || job.spec().reservation_choices_size() > 1) return {};
  const auto is_reserved = [&](NodeId node) {
    const std::vector<Reservation>& reservations = state.sched_node(node).reservations;
    return std::any_of(reservations.begin(), reservations.end(),
                       [&](const Reservation& b) { return b.name == reservation->name(); });
  };
  if (shape_queue.shape()
          .narrowed(is_reserved)
          .place(AssumedLoads(state.scheduler.sched_nodes(), AssumedLoads::Basis::kIdleAndRepaired), state.policy()))
    return {};
  return refusal(kNoSuchNodes,
                 fmt::format("the job does not fit on the nodes that reservation '{}' has in partition '{}'",
                             reservation->name(), shape_queue.first_component().partition),
                 fmt::format("it has {}: ask for less, or for a partition of those", reservation->nodes()));
}

// A partition in which the job could never fit is passed over, as long as one is left. Returns the first that is not.
Result<const Partition*> size_job(const State& state, std::span<const NamedPartition> partitions, pb::JobRecord& job) {
  const Policy::Enforcement enforcement = state.policy().enforce_partition_limits;
  const Partition* first = nullptr;
  pb::Size size;
  Status first_refusal;
  for (const NamedPartition& named : partitions) {
    const Result<ShapeQueueRef> shape_queue =
        state.scheduler.shape_queue_for(queue_request_of(state, job, *named.partition));
    Status verdict = shape_queue.and_then([&](const ShapeQueueRef& fits) {
      *job.mutable_requested() = fits->first_component().size;
      return check_fits_reservation(state, job, *fits);
    });
    if (verdict && (enforcement != Policy::Enforcement::kNo || !named.outright))
      verdict = check_enforced_limits(state, job, (*shape_queue)->assoc(), *named.partition);
    if (!verdict && named.outright && enforcement == Policy::Enforcement::kAll) return fail(verdict.error());
    if (!verdict && first_refusal) first_refusal = verdict;
    if (verdict && first == nullptr) {
      first = named.partition;
      size = job.requested();
    }
  }
  if (first == nullptr) return fail(first_refusal.error());
  *job.mutable_requested() = size;
  return first;
}

Status check_deadline(const State& state, const pb::JobRecord& job) {
  if (job.spec().deadline() == 0 || std::max(state.now, from_epoch(job.spec().begin_time())) <= latest_start(job))
    return {};
  return refusal(
      job.spec().min_time_minutes() != 0 ? "Invalid time-min specification (exceeds job's time or other limits)"
                                         : kBadTimeLimit,
      "the job could not finish by its deadline even if it started at once", "lower --time, or move --deadline");
}

Status list_reservation_choices(const State& state, pb::JobSpec& spec) {
  if (spec.reservation().find(',') == std::string::npos) return {};
  const std::vector<std::string> names = split_list(spec.reservation());
  for (const std::string& name : names) {
    spec.set_reservation(name);
    SPUR_CHECK(named_reservation(state, spec));
    const auto& listed = spec.reservation_choices();
    if (std::find(listed.begin(), listed.end(), name) == listed.end()) spec.add_reservation_choices(name);
  }
  spec.set_reservation(names.empty() ? "" : names.front());
  return {};
}

Status admit_to(const State& state, const Caller& caller, std::span<const NamedPartition> named, AdmissionChecks checks,
                pb::JobRecord& job) {
  std::vector<const Partition*> all;
  std::vector<std::string_view> names;
  for (const NamedPartition& each : named) {
    all.push_back(each.partition);
    names.emplace_back(each.partition->record.name());
  }
  if (checks.partitions) job.mutable_spec()->set_partitions(join(names, ","));
  SPUR_CHECK(settle_account(state, all, job));
  if (const pb::Reservation* reservation = checks.reservation ? reservation_of(state, job.spec()) : nullptr)
    SPUR_CHECK(check_may_use(state, *reservation, job, caller));
  for (const std::string& name : job.spec().reservation_choices()) {
    const auto choice = state.reservations.find(name);
    if (checks.reservation && choice != state.reservations.end())
      SPUR_CHECK(check_may_use(state, choice->second, job, caller));
  }

  const std::vector<NamedPartition> open = SPUR_TRY(admitting_partitions(state, caller, named, checks, job));
  SPUR_CHECK(check_names(state, job.spec().resources()));
  const Partition& first = *SPUR_TRY(size_job(state, open, job));
  note_default_memory(state, first, job);
  job.set_billing(
      static_cast<std::uint64_t>(BillingWeights(first.record, state.policy().priority).billing(requested_counts(job))));
  job.set_time_limit_minutes(time_limit_in(state, job, first));
  SPUR_CHECK(check_submit_limits(state, {&job, 1}));
  return checks.deadline ? check_deadline(state, job) : Status();
}

// With the message of the first refusal, and the first few causes.
Failed refusal_by_all(const std::string& list, std::vector<Error> refusals) {
  constexpr std::size_t kMostCauses = 3;
  std::vector<std::string> causes;
  for (const Error& error : refusals) {
    if (!error.cause.empty() && std::find(causes.begin(), causes.end(), error.cause) == causes.end())
      causes.push_back(error.cause);
  }
  if (causes.size() > 1) {
    causes.resize(std::min(causes.size(), kMostCauses));
    refusals.front().cause =
        fmt::format("no partition that matches '{}' can take the job: {}", list, join(causes, "; "));
  }
  return fail(std::move(refusals.front()));
}

bool rounds_share_up_to_a_card(const State& state, const pb::JobRecord& job, const Partition& partition) {
  if (!job.spec().resources().has_gpu_memory_mb()) return false;
  const Result<ShapeQueueRef> shape_queue = state.scheduler.shape_queue_for(queue_request_of(state, job, partition));
  return shape_queue && (*shape_queue)->first_component().want.gpus != 0;
}

// Of those that a pattern matches, only the ones that would admit the job if it named them alone.
Result<std::vector<NamedPartition>> partitions_for(const State& state, const Caller& caller, const pb::JobRecord& job) {
  std::vector<NamedPartition> partitions;
  std::vector<NamedPartition> last_resorts;
  std::vector<Error> refusals;
  for (const NamedPartition& named : SPUR_TRY(partitions_named(state, job.spec().partitions()))) {
    if (named.outright) {
      partitions.push_back(named);
      continue;
    }
    pb::JobRecord alone = job;
    if (Status admitted = admit_to(state, caller, {&named, 1}, {}, alone); !admitted) {
      if (admitted.error().code == Errc::kBusy) return fail(admitted.error());
      refusals.push_back(std::move(admitted.error()));
    } else {
      (rounds_share_up_to_a_card(state, alone, *named.partition) ? last_resorts : partitions).push_back(named);
    }
  }
  partitions.insert(partitions.end(), last_resorts.begin(), last_resorts.end());
  if (!partitions.empty()) return partitions;
  if (!refusals.empty()) return refusal_by_all(job.spec().partitions(), std::move(refusals));
  for (const Partition& partition : state.partitions) {
    if (partition.record.is_default()) return std::vector{NamedPartition{&partition}};
  }
  return refusal("No partition specified or system default partition", "", partition_choices(state));
}

Result<std::vector<NamedPartition>> partitions_entered(const State& state, const pb::JobRecord& job) {
  std::vector<NamedPartition> partitions;
  for (const std::string_view name : partitions_open_to(job)) {
    if (const Partition* partition = state.find_partition(name)) partitions.push_back({partition});
  }
  if (!partitions.empty()) return partitions;
  return refusal("Invalid partition name specified", "the job's partition is gone", partition_choices(state));
}

Failed over_a_limit(LimitViolation violation) {
  return fail(Error{.message = "Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)",
                    .cause = std::move(violation.cause),
                    .preface = std::move(violation.reason)});
}

}  // namespace

Status check_names(const State& state, const pb::Resources& asked) {
  if (state.nodes_by_name.empty()) return {};  // Nothing is known until the first node joins.
  for (const std::string& list : {asked.node_list(), asked.excluded_nodes()}) {
    if (list.empty()) continue;
    const Result<std::vector<std::string>> names = expand_hosts(list);
    if (!names) return refusal("Invalid node name specified", describe(names.error()));
    for (const std::string& name : *names) {
      if (!state.find_node(name))
        return refusal("Invalid node name specified", fmt::format("there is no node '{}'", name),
                       "`sinfo -N` lists them");
    }
  }
  for (const pb::Gres& gres : asked.gres()) {
    if (count_of(gres) != 0 && !state.gres_names.contains(gres.name())) {
      return refusal(kInvalidGres, fmt::format("there is no resource '{}'", gres.name()),
                     "this cluster knows " + join(state.gres_names, ", "));
    }
  }
  if (asked.constraint().empty()) return {};
  for (const std::string& feature : parse_constraint(asked.constraint()).value_or(Constraint{}).features) {
    if (!state.features.contains(feature)) {
      return refusal("Invalid feature specification", fmt::format("no node has the feature '{}'", feature),
                     "`sinfo -o '%N %f'` lists them");
    }
  }
  return {};
}

Result<const pb::Reservation*> named_reservation(const State& state, const pb::JobSpec& spec) {
  const pb::Reservation* reservation = reservation_of(state, spec);
  if (reservation != nullptr || spec.reservation().empty()) return reservation;
  return refusal("Requested reservation is invalid", fmt::format("there is no reservation '{}'", spec.reservation()),
                 "`sinfo -T` lists them");
}

Status check_spec(const pb::JobSpec& spec) {
  constexpr std::int64_t kLastDate = 253'402'300'799;  // The end of the year 9999.
  if (spec.ByteSizeLong() > limits::kSpecBytes) {
    return refusal("Pathname of a file, directory or other parameter too long",
                   fmt::format("a job's names, paths and lists may come to {} bytes", limits::kSpecBytes));
  }
  if (std::max(spec.time_limit_minutes(), spec.min_time_minutes()) > limits::kTimeLimitMinutes ||
      std::min(spec.begin_time(), spec.deadline()) < 0 || std::max(spec.begin_time(), spec.deadline()) > kLastDate) {
    return refusal(kBadTimeLimit, "a time is out of range");
  }
  if (spec.time_limit_minutes() != 0 && spec.min_time_minutes() > spec.time_limit_minutes()) {
    return refusal(kBadTimeLimit, "--time-min is above --time");
  }
  const std::string& address = spec.mail_user();
  if (address.starts_with('-') || address.find(' ') != std::string::npos || printable(address) != address) {
    return refusal("Invalid mail address", "an address cannot begin with a dash, or hold spaces or control characters");
  }
  return {};
}

Status admit(const State& state, const Caller& caller, pb::JobRecord& job, AdmissionChecks checks) {
  pb::JobSpec& spec = *job.mutable_spec();
  SPUR_CHECK(check_spec(spec));
  if (!spec.has_requeue()) spec.set_requeue(state.policy().requeue);

  if (spec.resources().switches() != 0) {
    const auto most = static_cast<std::uint32_t>(state.policy().max_switch_wait.count());
    spec.set_switch_wait_seconds(spec.has_switch_wait_seconds() ? std::min(spec.switch_wait_seconds(), most) : most);
  }
  if (!spec.licenses().empty()) spec.set_licenses(SPUR_TRY(check_licenses(state.policy(), spec.licenses())));
  if (state.policy().one_task_per_core && !spec.resources().has_tasks_per_core() && !spec.resources().overcommit())
    spec.mutable_resources()->set_tasks_per_core(1);
  if (state.policy().extra_constraints || !spec.resources().extra_constraint().empty())
    spec.mutable_resources()->set_extra_constraint(state.policy().extra_constraints ? spec.extra() : "");
  SPUR_CHECK(list_reservation_choices(state, spec));
  const pb::Reservation* reservation = SPUR_TRY(named_reservation(state, spec));
  if (reservation != nullptr && spec.partitions().empty()) spec.set_partitions(reservation->partition());
  const std::vector<NamedPartition> partitions =
      SPUR_TRY(checks.partitions ? partitions_for(state, caller, job) : partitions_entered(state, job));
  return admit_to(state, caller, partitions, checks, job);
}

Status check_submit_limits(const State& state, std::span<const pb::JobRecord> jobs) {
  if (!state.policy().accounting.limits) return {};
  std::vector<Limits::NewJob> new_jobs;
  for (const pb::JobRecord& job : jobs) new_jobs.push_back({charge_of(state, job), jobs_in(job), JobId{job.id()}});
  std::optional<LimitViolation> violation = state.scheduler.limits().bars_submission(new_jobs);
  return violation ? over_a_limit(std::move(*violation)) : Status();
}

Status check_component_limits(const State& state, std::span<const pb::JobRecord> components) {
  SPUR_CHECK(check_submit_limits(state, components));
  std::vector<TresCharge> charges;
  for (const pb::JobRecord& component : components) charges.push_back(charge_of(state, component));
  std::optional<LimitViolation> violation = state.scheduler.limits().assoc_limits().bars_together(charges);
  return violation ? over_a_limit(std::move(*violation)) : Status();
}

}  // namespace spur
