// What keeps a job from starting in each of its partitions.
#include <algorithm>

#include "base/text.hpp"
#include "cluster/accounting/job_assoc.hpp"
#include "cluster/explain/inquiry.hpp"
#include "cluster/jobs/queueing.hpp"
#include "syntax/plain_words.hpp"

namespace spur::answers {
namespace {

using Blockers = google::protobuf::RepeatedPtrField<pb::Blocker>;

constexpr std::size_t kWorkOfDiagnosis = 4;  // For each of the partition's nodes.

void add_rule_blockers(Inquiry& inquiry, const Partition& partition) {
  const pb::JobRecord& job = inquiry.job();
  const pb::Partition& record = partition.record;
  const auto add = [&](std::string_view words) -> pb::Blocker& {
    return inquiry.add_blocker(pb::Blocker::PARTITION, fmt::format("partition '{}' {}", record.name(), words));
  };
  if (record.state() == pb::Partition::DOWN) add("is down");
  if (record.state() == pb::Partition::INACTIVE) add("is inactive");
  const JobAssoc terms = assoc_of(inquiry.state, job, &partition);
  if (const std::optional<Objection> objection = objection_to(inquiry.state, job, terms, partition))
    inquiry.add_blocker(pb::Blocker::PARTITION, objection->error.cause, objection->error.cure);
  if (exceeds_time_limit(inquiry.state, job, terms, partition)) {
    const std::uint32_t asked = time_limit_in(inquiry.state, job, partition);
    pb::Blocker& blocker = add(fmt::format("allows a time limit of {}, and it asks for {}",
                                           spoken_duration(Minutes{record.max_time_minutes()}),
                                           asked == 0 ? "none" : spoken_duration(Minutes{asked})));
    if (asked != 0) blocker.set_wanted(asked);
    blocker.set_available(record.max_time_minutes());
  }
  if (exceeds_node_limits(job, terms, record)) {
    const bool too_few = job.requested().nodes() < record.min_nodes();
    const std::uint32_t bound = too_few ? record.min_nodes() : record.max_nodes();
    pb::Blocker& blocker = add(fmt::format("gives a job {} {}, and it asks for {}", too_few ? "at least" : "at most",
                                           spoken_count(bound, "node"), job.requested().nodes()));
    blocker.set_resource(std::string(kNodeTres));
    blocker.set_wanted(job.requested().nodes());
    blocker.set_available(bound);
  }
}

// Returns whether there were any.
bool add_limit_blockers(Inquiry& inquiry, const TresCharge& charge) {
  Limits& limits = inquiry.state.scheduler.limits();
  const std::vector<Excess> excesses = limits.excesses_of(charge);
  for (const Excess& excess : excesses) {
    const LimitViolation& violation = excess.violation;
    pb::Blocker& blocker =
        excess.is_license
            ? inquiry.add_blocker(
                  pb::Blocker::LICENSE,
                  fmt::format("it needs {}, and can have {}", spoken_amount(violation.tres, excess.wanted.value_or(0)),
                              excess.available))
            : inquiry.add_blocker(pb::Blocker::LIMIT, fmt::format("{} ({})", violation.cause, violation.reason));
    blocker.set_resource(violation.tres);
    if (excess.wanted) blocker.set_wanted(*excess.wanted);
    blocker.set_available(excess.available);
    if (!excess.is_license && excess.group == nullptr) continue;
    const auto counts = [&](JobId id, const RunningAlloc& /*holding*/) { return limits.adds_to(id, excess); };
    note_holders(inquiry, inquiry.state.nodes_by_name, counts, blocker);
  }
  return !excesses.empty();
}

void add_queue_blocker(Inquiry& inquiry, const ShapeQueue& shape_queue, std::span<const NodeId> suitable,
                       bool is_decisive) {
  pb::Blocker blocker;
  const std::uint64_t ahead = note_jobs_ahead(inquiry, shape_queue, suitable, blocker);
  if (ahead == 0 && !is_decisive) return;
  const std::string jobs = ahead == 0 ? "jobs in the queue" : spoken_count(ahead, "job") + " ahead of it";
  if (!is_decisive) {
    blocker.set_text(fmt::format("{} in the queue can use the same nodes", jobs));
  } else if (inquiry.state.policy().backfill) {
    blocker.set_text(
        fmt::format("there is room for it now, but it would delay {}{}", ahead > 1 ? "one of the " : "", jobs));
  } else {
    blocker.set_text(fmt::format("there is room for it now, but without backfill it may not pass {}", jobs));
  }
  blocker.set_kind(pb::Blocker::PRIORITY);
  *inquiry.wait.add_blockers() = std::move(blocker);
}

void add_blockers_in(Inquiry& inquiry, const Partition& partition) {
  State& state = inquiry.state;
  add_rule_blockers(inquiry, partition);
  const Result<ShapeQueueRef> shape_queue = state.scheduler.shape_queue_for(ask_of(state, inquiry.job(), partition));
  if (!shape_queue) {
    inquiry.add_blocker(pb::Blocker::RESOURCES, "it no longer fits at all: " + shape_queue.error().cause,
                        shape_queue.error().cure);
    return;
  }
  const Shape& shape = (*shape_queue)->shape;
  const std::optional<Allocation> room = shape.place(
      Outlook(state.scheduler.sched_nodes(), Outlook::Basis::kPresent, shape.shortest_run(state.now)), state.policy());
  if (room && state.scheduler.would_start_now(shape, state.now, inquiry.leader())) return;

  // Some limits show only once the job is on particular nodes and GPUs.
  const bool is_barred =
      add_limit_blockers(inquiry, shape.charges(state.now).front()) ||
      (room && add_limit_blockers(inquiry, shape.charges(Slot{state.now, *room, shape.time_limit}).front()));
  const std::vector<NodeId> suitable = suitable_nodes(state, shape);
  if (!room) add_room_blockers(inquiry, shape, suitable);
  if (!room || !is_barred) add_queue_blocker(inquiry, **shape_queue, suitable, room.has_value());
}

// One that holds in several partitions is told once.
void merge_blockers(Blockers& all, Blockers found, const std::string& partition) {
  for (pb::Blocker& blocker : found) {
    const auto same =
        std::find_if(all.begin(), all.end(), [&](const pb::Blocker& it) { return it.text() == blocker.text(); });
    if (same != all.end()) {
      same->mutable_partition()->append("," + partition);
    } else {
      blocker.set_partition(partition);
      all.Add(std::move(blocker));
    }
  }
}

}  // namespace

void add_partition_blockers(Inquiry& inquiry) {
  const std::string& partitions = inquiry.job().spec().partitions();
  pb::Wait apart;
  *apart.mutable_job() = inquiry.job();
  Inquiry within{inquiry.state, inquiry.visibility, inquiry.trials, apart};
  Blockers all;
  for (const std::string_view open : partitions_open_to(inquiry.job())) {
    const std::string name(open);
    const Partition* partition = inquiry.state.find_partition(name);
    if (partition == nullptr) {
      within.add_blocker(pb::Blocker::PARTITION, fmt::format("partition '{}' is gone", name));
    } else if (inquiry.trials.spend(kWorkOfDiagnosis * partition->nodes->size())) {
      add_blockers_in(within, *partition);
    } else {
      break;
    }
    if (apart.blockers().empty()) return;
    merge_blockers(all, std::move(*apart.mutable_blockers()), name);
    apart.clear_blockers();
  }
  for (pb::Blocker& blocker : all) {
    if (blocker.partition() == partitions) blocker.clear_partition();
    *inquiry.wait.add_blockers() = std::move(blocker);
  }
  inquiry.holders.merge(within.holders);
  inquiry.ahead.merge(within.ahead);
  if (apart.counts_cut_short()) inquiry.wait.set_counts_cut_short(true);
}

}  // namespace spur::answers
