#include "store/job_rows.hpp"

#include "model/job_state.hpp"
#include "model/tres.hpp"
#include "store/history_filter.hpp"
#include "store/latest.hpp"
#include "store/schema.hpp"
#include "store/time_buckets.hpp"
#include "syntax/hostlist.hpp"

namespace spur::sql {
namespace {

Value null_if_zero(std::int64_t number) { return number == 0 ? Value{} : Value{number}; }

Value family_of(const pb::JobRecord& job) {
  const std::uint32_t family = job.has_array() ? job.array().job() : job.het().leader();
  return null_if_zero(family == job.id() ? 0 : family);
}

Value amount_in(const TresCounts& counts, std::string_view tres) {
  return static_cast<std::int64_t>(amount_of(counts, tres));
}

// The first type, for the rare job that has GPUs of several.
std::string_view gpu_type_in(const TresCounts& counts) {
  constexpr std::string_view kTyped = "gres/gpu:";
  const auto typed = counts.lower_bound(kTyped);
  if (typed == counts.end() || !typed->first.starts_with(kTyped)) return {};
  return std::string_view(typed->first).substr(kTyped.size());
}

void add_job_row(Rows& rows, const pb::JobRecord& job) {
  const bool is_over = is_finished(job);
  const pb::JobSpec& spec = job.spec();
  const TresCounts counts = job.nodes().empty() ? requested_counts(job) : allocated_counts(job);
  rows.add({key_of(job),
            is_over ? bucket_of(job.submit_time(), job.end_time()) : kLiveBucket,
            job.id(),
            job.attempt(),
            family_of(job),
            job.payload(),
            job.uid(),
            job.submit_time(),
            is_over ? Value{job.end_time()} : Value{},
            null_if_zero(job.eligible_time()),
            null_if_zero(job.start_time()),
            job.array().has_task() ? Value{job.array().task()} : Value{},
            readable(spec.name()),
            readable(job.user()),
            readable(spec.account()),
            readable(job.partition().empty() ? spec.partitions() : job.partition()),
            readable(spec.qos()),
            Text{std::string(state_name(state_in_history(job)))},
            shell_status(job.exit()),
            job.suspended_seconds(),
            amount_in(counts, kNodeTres),
            amount_in(counts, kCpuTres),
            amount_in(counts, kMemoryTres),
            amount_in(counts, kGpuTres),
            readable(gpu_type_in(counts)),
            amount_in(counts, kBillingTres),
            readable(fold_hosts(job.nodes())),
            rows.keep(job.SerializeAsString())});
}

std::pair<std::int64_t, std::int64_t> step_key(const pb::StepRecord& step) {
  const bool comes_first = StepId{step.id()} == kBatchStep || StepId{step.id()} == kInteractiveStep;
  return {run_key(step.job(), step.attempt()), comes_first ? -1 : std::int64_t{step.id()}};
}

void add_step_row(Rows& rows, const pb::StepRecord& step) {
  TresCounts counts;
  for (const pb::NodeShare& share : step.nodes()) add_share(counts, share);
  const pb::Usage& usage = step.usage();
  const auto [run, place] = step_key(step);
  rows.add({run, place, !has_ended(step.state()) || !step.unfinished().empty() ? 1 : 0, readable(step.name()),
            Text{std::string(state_name(step.state()))}, shell_status(step.exit()), null_if_zero(step.start_time()),
            has_ended(step.state()) ? Value{step.end_time()} : Value{}, step.nodes_size(), amount_in(counts, kCpuTres),
            amount_in(counts, kGpuTres),
            static_cast<std::int64_t>((usage.user_microseconds() + usage.system_microseconds()) / 1000),
            static_cast<std::int64_t>(usage.rss_kb().max().value()), rows.keep(step.SerializeAsString())});
}

}  // namespace

std::int64_t key_of(const pb::JobRecord& job) { return run_key(job.id(), job.attempt()); }

Status write_jobs(Database& database, std::span<const pb::Records> batch) {
  constexpr Sql kWrite = R"(
      INSERT INTO jobs VALUES (...) ON CONFLICT (run) DO UPDATE SET
        shelf = excluded.shelf, family = excluded.family, payload = excluded.payload, uid = excluded.uid,
        submit_time = excluded.submit_time, end_time = excluded.end_time, eligible_time = excluded.eligible_time,
        start_time = excluded.start_time, array_task = excluded.array_task, name = excluded.name,
        user_name = excluded.user_name, account = excluded.account, partition_name = excluded.partition_name,
        qos = excluded.qos, state = excluded.state, exit_status = excluded.exit_status,
        suspended_seconds = excluded.suspended_seconds, nodes = excluded.nodes, cpus = excluded.cpus,
        memory_mb = excluded.memory_mb, gpus = excluded.gpus, gpu_type = excluded.gpu_type, billing = excluded.billing,
        node_list = excluded.node_list, record = excluded.record)";
  // A few at a time, so that the start of a huge array needs little memory.
  constexpr std::size_t kRowsAtOnce = 256;
  Rows rows;
  for (const pb::JobRecord* job : latest<pb::JobRecord>(batch, &pb::Records::jobs, key_of)) {
    add_job_row(rows, *job);
    if (rows.size() == kRowsAtOnce) SPUR_CHECK(database.send_rows(kWrite, std::exchange(rows, {})));
  }
  return database.send_rows(kWrite, rows);
}

Status write_steps(Database& database, std::span<const pb::Records> batch) {
  constexpr Sql kWrite = R"(
      INSERT INTO steps VALUES (...) ON CONFLICT (run, step) DO UPDATE SET
        unfinished = excluded.unfinished, name = excluded.name, state = excluded.state,
        exit_status = excluded.exit_status, start_time = excluded.start_time, end_time = excluded.end_time,
        nodes = excluded.nodes, cpus = excluded.cpus, gpus = excluded.gpus,
        cpu_milliseconds = excluded.cpu_milliseconds, max_rss_kb = excluded.max_rss_kb, record = excluded.record)";
  Rows rows;
  for (const pb::StepRecord* step : latest<pb::StepRecord>(batch, &pb::Records::steps, step_key))
    add_step_row(rows, *step);
  return database.send_rows(kWrite, rows);
}

Status read_jobs(Database& database, Keys runs, const std::function<void(pb::JobRecord&)>& on_job) {
  if (runs.empty()) return {};
  pb::JobRecord job;
  return database.run("SELECT record FROM jobs WHERE run = ANY(?1) ORDER BY run", {runs}, [&](const Row& row) {
    Status decoded = row.decode(0, job);
    if (decoded) on_job(job);
    return decoded;
  });
}

Result<std::vector<std::int64_t>> with_later_attempts(Database& database, Keys runs) {
  constexpr Sql kSelect = R"(
      SELECT run FROM jobs AS earlier
      WHERE run = ANY(?1) AND EXISTS (SELECT 1 FROM jobs WHERE run > earlier.run AND run <= (earlier.run | ?2))
      ORDER BY run)";
  return database.integers(kSelect, {runs, kMaxAttempt});
}

}  // namespace spur::sql
