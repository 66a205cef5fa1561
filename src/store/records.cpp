#include "store/records.hpp"

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include "model/job_state.hpp"
#include "store/cached_replies.hpp"
#include "store/job_rows.hpp"
#include "store/latest.hpp"
#include "store/schema.hpp"
#include "store/site_history.hpp"
#include "store/time_buckets.hpp"

namespace spur::sql {
namespace {

Status write_counters(Database& database, std::span<const pb::Records> batch) {
  const auto last = std::find_if(batch.rbegin(), batch.rend(), std::mem_fn(&pb::Records::has_counters));
  if (last == batch.rend()) return {};
  return database.send("UPDATE cluster SET counters = ?1", {last->counters().SerializeAsString()});
}

Status write_entries(Database& database, std::span<const pb::Records> batch) {
  const auto key = [](const pb::Entry& entry) { return std::pair(entry.kind_case(), std::string_view(entry.key())); };
  Rows rows;
  for (const pb::Entry* entry : latest<pb::Entry>(batch, &pb::Records::entries, key)) {
    const std::int64_t kind = entry->kind_case();
    if (entry->removed()) {
      SPUR_CHECK(database.send("DELETE FROM entries WHERE kind = ?1 AND name = ?2", {kind, entry->key()}));
    } else {
      rows.add({kind, entry->key(), rows.keep(entry->SerializeAsString())});
    }
  }
  return database.send_rows(
      "INSERT INTO entries VALUES (...) ON CONFLICT (kind, name) DO UPDATE SET record = excluded.record", rows);
}

Status write_nodes(Database& database, const pb::Records& records) {
  for (const std::string& name : records.removed_nodes()) {
    SPUR_CHECK(database.send("DELETE FROM nodes WHERE name = ?1", {name}));
  }
  for (const pb::NodeRecord& node : records.nodes()) {
    SPUR_CHECK(database.send("INSERT INTO nodes VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET record = ?2",
                             {node.name(), node.SerializeAsString()}));
  }
  return {};
}

Status write_partition(Database& database, const pb::PartitionChanges& changes) {
  pb::PartitionChanges unchanged;
  unchanged.set_name(changes.name());
  const std::string record = changes.SerializeAsString();
  if (record == unchanged.SerializeAsString()) {
    return database.send("DELETE FROM partitions WHERE name = ?1", {changes.name()});
  }
  return database.send("INSERT INTO partitions VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET record = ?2",
                       {changes.name(), record});
}

template <class Record>
Status append_rows(Database& database, Sql sql, Values values, google::protobuf::RepeatedPtrField<Record>& records) {
  return database.run(sql, values, [&](const Row& row) { return row.decode(0, *records.Add()); });
}

void pack_into(pb::PackedJob& packed, const pb::JobRecord& job, std::string_view encoded) {
  // The controller puts a few bytes before the record, and a string that has to grow for them would double.
  constexpr std::size_t kRoomForFraming = 4;
  packed.mutable_record()->reserve(encoded.size() + kRoomForFraming);
  packed.mutable_record()->append(encoded);
  packed.set_id(job.id());
  packed.set_uid(job.uid());
}

// A job that waits alone stays as it is stored, once it has been seen to decode. Any other goes into `others`.
Status take_job(const Row& row, pb::JobRecord& glanced, pb::Records& live, std::vector<pb::JobRecord>& others) {
  const std::string_view encoded = row.blob(0);
  google::protobuf::io::ArrayInputStream bytes(encoded.data(), static_cast<int>(encoded.size()));
  clear_for_reuse(glanced);
  if (!glanced.MergeFromBoundedZeroCopyStream(&bytes, static_cast<int>(encoded.size())) || !waits_alone(glanced))
    return row.decode(0, others.emplace_back());
  pack_into(*live.add_packed_jobs(), glanced, encoded);
  return {};
}

// This reads them straight from their bucket, since there may be a million.
Status read_unfinished_jobs(Database& database, pb::Records& live, std::vector<pb::JobRecord>& others) {
  constexpr Sql kSelect = "SELECT record, run FROM jobs WHERE shelf = ?1 AND run > ?2 ORDER BY run LIMIT 10000";
  pb::JobRecord glanced;
  for (std::int64_t last = 0, after = -1; last != after;) {
    after = last;
    SPUR_CHECK(database.run(kSelect, {kLiveBucket, after}, [&](const Row& row) {
      last = row.integer(1);
      return take_job(row, glanced, live, others);
    }));
  }
  return {};
}

Status read_finished_jobs(Database& database, std::int64_t ended_since, std::vector<pb::JobRecord>& jobs) {
  std::uint64_t cursor = 0;
  do {
    const RunPage page =
        SPUR_TRY(search_buckets(database, {.ended_from = ended_since, .ended_by = kEndOfTime - 1}, cursor));
    SPUR_CHECK(read_jobs(database, page.runs(), [&](pb::JobRecord& job) { jobs.push_back(std::move(job)); }));
    cursor = page.next();
  } while (cursor != 0);
  return {};
}

// Appends the attempts that are their job's last, with their unfinished steps.
Status add_last_attempts(Database& database, std::span<pb::JobRecord* const> jobs, pb::Records& live) {
  std::vector<std::int64_t> ended;
  for (const pb::JobRecord* job : jobs) {
    if (has_ended(job->state())) ended.push_back(key_of(*job));
  }
  std::vector<std::int64_t> replaced;
  if (!ended.empty()) replaced = SPUR_TRY(with_later_attempts(database, ended));
  std::vector<std::int64_t> started;
  for (pb::JobRecord* job : jobs) {
    if (std::binary_search(replaced.begin(), replaced.end(), key_of(*job))) continue;
    if (job->start_time() != 0) started.push_back(key_of(*job));
    *live.add_jobs() = std::move(*job);
  }
  if (started.empty()) return {};
  return append_rows(database, "SELECT record FROM steps WHERE run = ANY(?1) AND unfinished = 1 ORDER BY run, step",
                     {Keys(started)}, *live.mutable_steps());
}

Status read_live_jobs(Database& database, std::int64_t ended_since, pb::Records& live) {
  std::vector<pb::JobRecord> jobs;
  SPUR_CHECK(read_unfinished_jobs(database, live, jobs));
  SPUR_CHECK(read_finished_jobs(database, ended_since, jobs));
  std::vector<pb::JobRecord*> in_order;
  in_order.reserve(jobs.size());
  for (pb::JobRecord& job : jobs) in_order.push_back(&job);
  std::sort(in_order.begin(), in_order.end(), [](const auto* a, const auto* b) { return key_of(*a) < key_of(*b); });
  for (std::span<pb::JobRecord* const> rest = in_order; !rest.empty();) {
    const auto some = rest.first(std::min<std::size_t>(rest.size(), RunPage::kSize));
    SPUR_CHECK(add_last_attempts(database, some, live));
    rest = rest.subspan(some.size());
  }
  return {};
}

}  // namespace

Status write_records(Database& database, std::span<const pb::Records> batch, Time now) {
  SPUR_CHECK(write_counters(database, batch));
  SPUR_CHECK(write_jobs(database, batch));
  SPUR_CHECK(write_steps(database, batch));
  SPUR_CHECK(write_entries(database, batch));
  SPUR_CHECK(write_cached_replies(database, batch));
  for (const pb::Records& records : batch) {
    SPUR_CHECK(write_nodes(database, records));
    for (const pb::PartitionChanges& changes : records.partitions()) SPUR_CHECK(write_partition(database, changes));
    SPUR_CHECK(note_site_changes(database, records, now));
  }
  return {};
}

Status sweep_records(Database& database, Time now) {
  SPUR_CHECK(database.send("UPDATE cluster SET history_start = ?1 WHERE history_start IS NULL", {to_epoch(now)}));
  return sweep_cached_replies(database, now);
}

Status read_live_records(Database& database, Time now, Seconds min_job_age, pb::Records& live) {
  SPUR_CHECK(database.run("SELECT store_id, counters FROM cluster", {}, [&](const Row& row) {
    live.set_store_id(std::string(row.blob(0)));
    return row.decode(1, *live.mutable_counters());
  }));
  if (live.store_id().empty()) return damaged("it has no id");
  std::int64_t ended_since = min_job_age == Seconds{0} ? 0 : to_epoch(now - min_job_age);
  if (live.counters().queue_since() != 0) ended_since = std::min(ended_since, live.counters().queue_since());
  SPUR_CHECK(read_live_jobs(database, ended_since, live));
  SPUR_CHECK(append_rows(database, "SELECT record FROM nodes ORDER BY name", {}, *live.mutable_nodes()));
  SPUR_CHECK(append_rows(database, "SELECT record FROM partitions ORDER BY name", {}, *live.mutable_partitions()));
  SPUR_CHECK(append_rows(database, "SELECT record FROM entries ORDER BY kind, name", {}, *live.mutable_entries()));
  return read_cached_replies(database, now, live);
}

}  // namespace spur::sql
