#include "controller/lookups.hpp"

#include <algorithm>

#include "accounts/assoc_table.hpp"
#include "base/erase.hpp"
#include "cluster/queries/logs.hpp"
#include "cluster/requests.hpp"
#include "controller/sessions.hpp"

namespace spur {
namespace {

// A QOS that every cluster starts with is in the store only once it has been changed.
void number_built_in_qos(pb::JobList& page) {
  const AssocTable built_in;
  for (pb::JobInfo& info : *page.mutable_jobs()) {
    const pb::Qos* qos = built_in.qos(info.record().spec().qos());
    if (qos != nullptr && info.qos_id() == 0) info.set_qos_id(qos->id());
  }
}

Result<pb::JobRecord> find_saved_job(Store& store, std::uint32_t id) {
  pb::ListHistory query;
  query.mutable_filter()->add_jobs()->set_job(id);
  query.set_every_attempt(true);
  // An id also stands for the rest of its array, whose ids are higher.
  const pb::JobList page = SPUR_TRY(store.history(query));
  if (page.jobs().empty() || page.jobs(0).record().id() != id) return unknown_job();
  const auto is_later_job = [&](const pb::JobInfo& info) { return info.record().id() != id; };
  return std::prev(std::find_if(page.jobs().begin(), page.jobs().end(), is_later_job))->record();
}

// The last attempt that has started, or else the first. A bare id is that of one record here.
Result<pb::JobRecord> find_attempt_with_log(Store& store, const pb::JobSelector& selector) {
  pb::ListHistory query;
  *query.mutable_filter()->add_jobs() = selector;
  query.set_every_attempt(true);
  std::optional<pb::JobRecord> found;
  do {
    const pb::JobList page = SPUR_TRY(store.history(query));
    for (const pb::JobInfo& info : page.jobs()) {
      const pb::JobRecord& attempt = info.record();
      if (selector.tasks().empty() && attempt.id() != selector.job()) break;
      if (!found || may_have_output(attempt)) found = attempt;
    }
    const bool is_past_it =
        page.jobs().empty() ? found.has_value() : !found || page.jobs().rbegin()->record().id() != found->id();
    query.set_cursor(is_past_it ? 0 : page.next());
  } while (query.cursor() != 0);
  if (!found) return unknown_job();
  return *found;
}

Result<pb::Payload> find_saved_payload(Store& store, const Effects::Lookup& lookup) {
  const pb::GetSavedPayload& request = lookup.request.get_saved_payload();
  const pb::JobRecord job = SPUR_TRY(find_saved_job(store, request.job()));
  if (!lookup.visibility.sees_job(job)) return unknown_job();
  if (job.uid() != lookup.caller.uid && !lookup.visibility.is_of_operator()) {
    return denied(fmt::format("job {} belongs to another user", job.id()));
  }
  if (request.whole() && job.uid() != lookup.caller.uid) return denied("only its own user may run a job again");
  pb::Payload part;
  if (job.spec().kind() != pb::JobSpec::BATCH) return part;
  if (request.environment() && job.environment_expires()) return part;
  pb::Payload whole = SPUR_TRY(store.payload(job.payload()));
  if (job.environment_expires()) whole.mutable_process()->clear_environment();
  if (request.whole()) return whole;
  if (request.environment()) {
    part.mutable_process()->set_environment(whole.process().environment());
  } else {
    part.set_script(whole.script());
  }
  return part;
}

Result<pb::JobList> find_history(Store& store, const Effects::Lookup& lookup) {
  const Visibility& visibility = lookup.visibility;
  pb::ListHistory query = lookup.request.list_history();
  // This spares the store a search through everyone's jobs.
  if (visibility.sees_only_own_jobs() && query.filter().uids().empty())
    query.mutable_filter()->add_uids(lookup.caller.uid);
  pb::JobList page = SPUR_TRY(store.history(query));
  erase_where(*page.mutable_jobs(), [&](const pb::JobInfo& info) { return !visibility.sees_job(info.record()); });
  for (pb::JobInfo& info : *page.mutable_jobs()) {
    visibility.conceal(info);
    if (!query.with_series()) info.mutable_record()->clear_series();
  }
  return page;
}

// Encoded here, the jobs of a long listing cost the scheduler's thread only a copy, and the command can read them all
// into one message.
void encode_jobs(pb::JobList& page) {
  const google::protobuf::RepeatedPtrField<pb::JobInfo> jobs = std::move(*page.mutable_jobs());
  page.clear_jobs();
  for (const pb::JobInfo& info : jobs) info.SerializeToString(page.add_rows());
}

Result<pb::UsageSums> find_usage(Store& store, const Effects::Lookup& lookup, Time now) {
  const Visibility& visibility = lookup.visibility;
  pb::SumUsage query = lookup.request.sum_usage();
  query.set_until(std::min(query.until(), to_epoch(now)));
  pb::UsageSums page = SPUR_TRY(store.usage(query));
  // A sum over a narrow choice of jobs tells as much as a listing of them.
  pb::JobFilter narrowing = query.filter();
  narrowing.clear_uids();
  narrowing.clear_accounts();
  const bool tells_of_jobs = narrowing.ByteSizeLong() != 0 || !query.size_tres().empty();
  const int sums = page.sums_size();
  erase_where(*page.mutable_sums(), [&](const pb::UsageSum& sum) {
    return !visibility.sees_usage(sum.uid(), sum.account()) ||
           (tells_of_jobs && !visibility.sees_job(sum.uid(), sum.account()));
  });
  if (page.sums_size() != sums && query.filter().ByteSizeLong() != 0) page.clear_hours();
  if (visibility.hidden().events || visibility.hidden().nodes) page.clear_downtimes();
  if (visibility.hidden().reservations) page.clear_reservations();
  return page;
}

Result<pb::EventList> find_events(Store& store, const Effects::Lookup& lookup) {
  const pb::ListEvents& query = lookup.request.list_events();
  const PrivateData& hidden = lookup.visibility.hidden();
  if (query.of_accounts() ? hidden.accounts || hidden.users : hidden.events || hidden.nodes)
    return denied("PrivateData shows these only to operators");
  return store.events(query);
}

}  // namespace

pb::Reply Lookups::answer(const Effects::Lookup& lookup) const {
  Result<pb::Reply> reply = find(lookup);
  if (!reply) return failure_reply(lookup.request.tag(), reply.error());
  reply->set_tag(lookup.request.tag());
  return std::move(*reply);
}

Result<pb::Reply> Lookups::find(const Effects::Lookup& lookup) const {
  const pb::Request& request = lookup.request;
  const Time now = wall_clock();
  pb::Reply reply;
  switch (request.kind_case()) {
    case pb::Request::kGetScript:
      reply.mutable_script()->set_script(SPUR_TRY(store_.payload(number(lookup.payload))).script());
      return reply;
    case pb::Request::kListHistory:
      *reply.mutable_jobs() = SPUR_TRY(find_history(store_, lookup));
      number_built_in_qos(*reply.mutable_jobs());
      if (request.list_history().filter().jobs().empty()) encode_jobs(*reply.mutable_jobs());
      reply.mutable_jobs()->set_now(to_epoch(now));
      reply.mutable_jobs()->set_cluster(cluster_);
      *reply.mutable_jobs()->mutable_tracked_tres() = {tracked_tres_.begin(), tracked_tres_.end()};
      return reply;
    case pb::Request::kGetSavedPayload:
      *reply.mutable_script() = SPUR_TRY(find_saved_payload(store_, lookup));
      return reply;
    case pb::Request::kOpenLog:
      *reply.mutable_jobs()->add_jobs()->mutable_record() =
          SPUR_TRY(find_attempt_with_log(store_, request.open_log().job()));
      return reply;
    case pb::Request::kModifyJob:
      *reply.mutable_jobs()->add_jobs()->mutable_record() =
          SPUR_TRY(find_saved_job(store_, request.modify_job().job()));
      return reply;
    case pb::Request::kListEvents:
      *reply.mutable_events() = SPUR_TRY(find_events(store_, lookup));
      reply.mutable_events()->set_cluster(cluster_);
      return reply;
    case pb::Request::kSumUsage:
      *reply.mutable_usage() = SPUR_TRY(find_usage(store_, lookup, now));
      return reply;
    case pb::Request::kBackup:
      *reply.mutable_backup() = SPUR_TRY(store_.backup(request.backup(), now));
      return reply;
    default:
      return fail("Invalid RPC received");
  }
}

}  // namespace spur
