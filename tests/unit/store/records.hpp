// Records for the store's tests.
#pragma once

#include <gmock/gmock.h>

#include "store/store.hpp"

namespace spur::test {

constexpr Time kNow = from_epoch(10'000);
constexpr Seconds kMinJobAge{300};

struct Attempt {
  std::uint32_t id = 1;
  std::uint32_t attempt = 0;
  pb::JobState state = pb::JOB_PENDING;
  std::int64_t eligible = 100;
  std::int64_t start = 0;
  std::int64_t end = 0;
};

inline pb::JobRecord& add_job(pb::Records& records, const Attempt& attempt) {
  pb::JobRecord& job = *records.add_jobs();
  job.set_id(attempt.id);
  job.set_attempt(attempt.attempt);
  job.set_state(attempt.state);
  job.set_submit_time(100);
  job.set_eligible_time(attempt.eligible);
  job.set_start_time(attempt.start);
  job.set_end_time(attempt.end);
  return job;
}

inline pb::Payload& add_payload(pb::Records& records, std::uint32_t id, std::string script) {
  pb::StoredPayload& stored = *records.add_payloads();
  stored.set_id(id);
  stored.mutable_payload()->set_script(std::move(script));
  return *stored.mutable_payload();
}

// Commits the records, and empties them for the next use.
inline Status save(Store& store, pb::Records& records, Time now = kNow) {
  const pb::Records batch = std::exchange(records, {});
  return store.commit({&batch, 1}, now);
}

}  // namespace spur::test
