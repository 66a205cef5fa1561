#include "cli/sacct/history_choice.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "model/job_filter.hpp"
#include "model/job_state.hpp"
#include "syntax/constraint.hpp"
#include "syntax/times.hpp"
#include "views/rows/job_usage.hpp"
#include "views/rows/tres.hpp"

namespace spur::cli {
namespace {

Status choose_period(const HistoryChoice& choice, Time now, pb::ListHistory& query) {
  if (choice.jobs && !choice.states && !choice.since && !choice.until) return {};
  Time since = now;
  if (choice.since || choice.jobs) {
    since = choice.since.value_or(Time{});
  } else if (!choice.states) {
    since = SPUR_TRY(parse_date("00:00", now, Tense::kPast));
  }
  // States with a start and no end ask about that one moment.
  const Time usual_end = choice.states && choice.since ? since : now;
  const Time until = choice.until ? choice.until->after(since) : usual_end;
  if (since > until) {
    return fail("Start time ({}) requested is after end time ({}).", format_date(since), format_date(until));
  }
  query.set_since(to_epoch(since));
  query.set_until(to_epoch(until));
  return {};
}

bool has_item(const std::vector<std::string>& items, std::string_view wanted) {
  return std::any_of(items.begin(), items.end(), [&](const auto& item) { return equal_ignoring_case(item, wanted); });
}

bool asks_for_features(const JobRow& row, const std::string& list) {
  const Result<Constraint> constraint = parse_constraint(row.asked.constraint());
  const std::vector<std::string> wanted = split_list(list);
  return constraint && std::all_of(wanted.begin(), wanted.end(),
                                   [&](const std::string& feature) { return has_item(constraint->features, feature); });
}

bool has_flags(const JobRow& row, const std::string& list) {
  const std::vector<std::string> flags = history_flags(row.job);
  const std::vector<std::string> wanted = split_list(list);
  return std::any_of(wanted.begin(), wanted.end(), [&](const std::string& flag) { return has_item(flags, flag); });
}

Status check_flags(const std::string& list) {
  const std::vector<std::string> known{"SchedSubmit", "SchedMain", "SchedBackfill", "StartReceived"};
  for (const std::string& flag : split_list(list)) {
    if (has_item(known, flag)) continue;
    return fail(Error{.message = fmt::format("Invalid job flag {}", flag), .cure = "write " + join(known, ", ")});
  }
  return {};
}

Status choose_associations(const std::string& list, pb::ListHistory& query) {
  for (const std::string_view item : split(list, ',')) {
    const std::optional<std::uint32_t> id = to_integer<std::uint32_t>(trim(item));
    if (!id) return fail("Invalid association id: {}", item);
    query.add_associations(*id);
  }
  return {};
}

// The controller has the names of accounts and QOS in lower case, if it knows them.
void add_lower_case(google::protobuf::RepeatedPtrField<std::string>& names) {
  for (int i = names.size() - 1; i >= 0; --i) names.Add(to_lower(names.Get(i)));
}

template <class Record>
void truncate_times(Record& record, const pb::ListHistory& query) {
  if (record.start_time() == 0) return;
  record.set_start_time(std::clamp(record.start_time(), query.since(), query.until()));
  if (has_ended(record.state())) record.set_end_time(std::clamp(record.end_time(), query.since(), query.until()));
}

}  // namespace

Result<std::optional<pb::ListHistory>> history_query(const HistoryChoice& choice, uid_t caller, Time now) {
  JobChoice jobs = choice;
  if (choice.all_users || choice.users == "-1") {
    jobs.users.reset();
  } else if (!choice.users && !choice.jobs && caller != 0) {
    jobs.users = std::to_string(caller);
  }
  std::optional<pb::JobFilter> filter = SPUR_TRY(to_filter(jobs));
  if (!filter) return std::nullopt;
  if (choice.without_steps) {
    for (pb::JobSelector& selector : *filter->mutable_jobs()) selector.clear_step();
  }
  add_lower_case(*filter->mutable_accounts());
  add_lower_case(*filter->mutable_qos());
  if (choice.flags) SPUR_CHECK(check_flags(*choice.flags));
  pb::ListHistory query;
  if (choice.associations) SPUR_CHECK(choose_associations(*choice.associations, query));
  *query.mutable_filter() = std::move(*filter);
  query.set_with_steps(!choice.without_steps);
  query.set_every_attempt(choice.every_attempt);
  SPUR_CHECK(choose_period(choice, now, query));
  return query;
}

bool passes(const HistoryChoice& choice, const JobRow& row) {
  if (const auto least = choice.least_limit_minutes) {
    const HistoryChoice::Bounds limits{*least, choice.most_limit_minutes.value_or(*least)};
    if (!limits.contain(row.job.time_limit_minutes())) return false;
  }
  if (choice.constraints && !asks_for_features(row, *choice.constraints)) return false;
  if (choice.reasons && !has_item(split_list(*choice.reasons), blocking_reason(row))) return false;
  if (choice.flags && !has_flags(row, *choice.flags)) return false;
  return choice.node_count.contain(row.job.nodes_size()) && choice.cpu_count.contain(cpus_in(row.job.nodes()));
}

bool is_named_itself(const pb::JobFilter& filter, const pb::JobRecord& job) {
  if (!job.has_het() || filter.jobs().empty()) return true;
  return std::any_of(filter.jobs().begin(), filter.jobs().end(), [&](const pb::JobSelector& selector) {
    return selector.has_het_offset() ? selects(selector, job) : selector.job() == job.id();
  });
}

void truncate_to_period(pb::JobInfo& info, const pb::ListHistory& query) {
  if (!query.has_since()) return;
  truncate_times(*info.mutable_record(), query);
  for (pb::StepRecord& step : *info.mutable_steps()) truncate_times(step, query);
}

}  // namespace spur::cli
