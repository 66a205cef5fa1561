// A job in the controller's memory.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cluster/effects.hpp"
#include "model/job_state.hpp"

namespace spur {

// Where the answer to a request goes.
struct Asker {
  SessionId session{};
  std::uint64_t tag = 0;
  bool operator==(const Asker&) const = default;
};

// The srun or salloc that a job or a step ends with.
struct ClientLiveness {
  std::optional<SessionId> session;
  std::optional<Time> expected_by;  // While it is out of sight.
};

struct Step {
  pb::StepRecord record;
  ClientLiveness client_liveness;
  bool abandoned = false;
  std::vector<Asker> waiters;
};

struct WaitingStep {
  Asker asker;
  std::string request_id;
  pb::CreateStep request;
  std::string key;
};

// What only a started or attended job has. The many that merely wait go without.
struct Activity {
  ClientLiveness client_liveness;
  std::map<StepId, Step> steps;  // The unfinished ones.
  std::deque<WaitingStep> waiting_steps;
  Time mailed_until;  // Warnings about the time limit that were due by then have been sent.
  Time gpu_work_saved_at;
  Time moved_by;  // Its nodes have until then to park or unpark it.
};

// How many jobs the record stands for.
std::uint32_t jobs_in(const pb::JobRecord& record);

// Nearly all of a long queue is jobs to which nothing is happening. Those are kept packed, as they would be sent, which
// takes a sixth of the memory and lets a listing copy them as they are.
class Job {
 public:
  explicit Job(pb::JobRecord record);
  explicit Job(pb::PackedJob job);

  // This unpacks the job if need be. The reference holds until pack(). To change the record, call State::edit().
  const pb::JobRecord& record() const { return unpacked(); }
  const pb::JobSpec& spec() const { return record().spec(); }
  // For a look at each job of the queue, which would otherwise unpack them all.
  template <class Look>
  auto glance(Look look) const {
    return record_ ? look(*record_) : look(*decode());
  }

  // This packs the job if it is pending or finished. Like unpacking, it changes only the form in which the job is kept.
  void pack() const;
  // This is an encoded JobInfo that has only the record. It is empty from an edit until the job is packed again.
  const std::string& packed() const { return packed_; }

  // These leave it packed.
  // If this is false, the text is nowhere in the record. It is far cheaper than a glance.
  bool may_mention(std::string_view text) const { return record_ || packed_.find(text) != std::string::npos; }
  JobId id() const { return id_; }
  uid_t uid() const { return uid_; }
  pb::JobState state() const { return record_ ? record_->state() : packed_state_; }
  bool pending() const { return state() == pb::JOB_PENDING; }
  bool active() const { return state() == pb::JOB_RUNNING || state() == pb::JOB_SUSPENDED; }
  bool ended() const { return has_ended(state()); }
  // Over for good, with its resources given back. A requeued job is pending again as soon as that happens.
  bool finished() const { return record_ ? is_finished(*record_) : ended(); }

  Activity& activity() { return *(lazy_activity ? lazy_activity : lazy_activity = std::make_unique<Activity>()); }

  Time alarm = Time::max();  // That is none.
  std::unique_ptr<Activity> lazy_activity;

 private:
  friend struct State;

  pb::JobRecord& unpacked() const;
  std::unique_ptr<pb::JobRecord> decode() const;

  JobId id_;
  uid_t uid_;
  mutable pb::JobState packed_state_ = pb::JOB_PENDING;
  // At least one of the two has the record. Both have it while the job has been read, and not changed.
  mutable std::unique_ptr<pb::JobRecord> record_;
  mutable std::string packed_;
};

// To an srun or salloc that waits for the job, it is not over. It may be on its way back to the queue.
inline bool goes_on(const Job& job) {
  return !job.ended() || (job.state() == pb::JOB_REQUEUED && job.spec().kind() != pb::JobSpec::BATCH);
}

}  // namespace spur
