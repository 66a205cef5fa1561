#include "cluster/requests.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "cluster/accounting/account_requests.hpp"
#include "cluster/jobs/crontabs.hpp"
#include "cluster/reservations/licenses.hpp"
#include "cluster/reservations/reservations.hpp"
#include "model/failure.hpp"
#include "model/limits.hpp"

namespace spur {
namespace {

constexpr std::size_t kLongestRequestId = 64;

Answer ping(const State& state, const Call& /*call*/) {
  pb::Reply reply;
  reply.mutable_pong()->set_cluster(state.site.contact.cluster);
  reply.mutable_pong()->set_host(state.identity.host);
  return reply;
}

Answer get_config(const State& state, const Call& /*call*/) {
  pb::Reply reply;
  reply.mutable_config()->set_cluster(state.site.contact.cluster);
  reply.mutable_config()->mutable_settings()->Add(state.site.listing.begin(), state.site.listing.end());
  return reply;
}

Answer ask_store(State& state, const Call& call) {
  pass_on(state, call);
  return std::nullopt;
}

Answer ask_daemons(State& state, const Call& call) {
  pass_on(state, call).for_the_daemons = true;
  return std::nullopt;
}

Answer get_script(State& state, const Call& call) {
  const std::vector<Job*> family = state.family(JobId{call.request.get_script().job()});
  if (family.empty()) return unknown_job();
  const Job& job = *family.front();
  if (!is_operator(state, call.caller)) SPUR_CHECK(check_may_enter(state, call.caller, job));
  if (job.spec().kind() != pb::JobSpec::BATCH) return fail("Job is not a batch job, and has no script");
  pass_on(state, call).payload = JobId{job.record().payload()};
  return std::nullopt;
}

// The owners are root and the controller's own user. What only they may ask for would give anyone else their powers.
enum class Who { kAnyone, kOperator, kAdministrator, kOwner };

struct Route {
  pb::Request::KindCase kind;
  Who who;  // Requests that name a job are checked against its owner as well.
  Answer (*answer)(State&, const Call&);
  bool needs_receipt = false;  // Doing it twice would differ from doing it once.
};

// A query gets a state that it cannot change.
template <Answer (*Query)(const State&, const Call&)>
Answer query(State& state, const Call& call) {
  return Query(state, call);
}

constexpr std::array kRoutes{
    Route{pb::Request::kSubmit, Who::kAnyone, submit_job, true},
    Route{pb::Request::kActOnJobs, Who::kAnyone, act_on_jobs, true},
    Route{pb::Request::kFinishJob, Who::kAnyone, finish_job},
    Route{pb::Request::kAwaitJob, Who::kAnyone, await_job},
    Route{pb::Request::kAwaitStep, Who::kAnyone, await_step},
    Route{pb::Request::kWithdraw, Who::kAnyone, withdraw_request},
    Route{pb::Request::kCreateStep, Who::kAnyone, create_step},
    Route{pb::Request::kJoinStep, Who::kAnyone, join_step},
    Route{pb::Request::kListJobs, Who::kAnyone, list_jobs},
    Route{pb::Request::kListHistory, Who::kAnyone, ask_store},
    Route{pb::Request::kGetSavedPayload, Who::kAnyone, ask_store},
    Route{pb::Request::kSumUsage, Who::kAnyone, ask_store},
    Route{pb::Request::kExamine, Who::kAnyone, ask_daemons},
    Route{pb::Request::kBackup, Who::kOwner, ask_store},
    Route{pb::Request::kMakeToken, Who::kOwner, ask_daemons},
    Route{pb::Request::kReplaceKey, Who::kOwner, ask_daemons},
    Route{pb::Request::kShutdown, Who::kAdministrator, ask_daemons},
    Route{pb::Request::kTakeover, Who::kAdministrator, ask_daemons},
    Route{pb::Request::kReconfigure, Who::kAdministrator, ask_daemons, true},
    Route{pb::Request::kSampleSteps, Who::kAnyone, sample_steps},
    Route{pb::Request::kWatchJobs, Who::kAnyone, watch_jobs},
    Route{pb::Request::kOpenLog, Who::kAnyone, open_log},
    Route{pb::Request::kExplainJob, Who::kAnyone, explain_job},
    Route{pb::Request::kListFree, Who::kAnyone, list_free},
    Route{pb::Request::kListGpuUse, Who::kAnyone, query<list_gpu_use>},
    Route{pb::Request::kListAccounts, Who::kAnyone, query<list_accounts>},
    Route{pb::Request::kListShares, Who::kAnyone, list_shares},
    Route{pb::Request::kChangeAccounts, Who::kAnyone, change_accounts, true},
    Route{pb::Request::kListReservations, Who::kAnyone, query<list_reservations>},
    Route{pb::Request::kChangeReservation, Who::kOperator, change_reservation, true},
    Route{pb::Request::kListLicenses, Who::kAnyone, query<list_licenses>},
    Route{pb::Request::kGetCrontab, Who::kAnyone, query<get_crontab>},
    Route{pb::Request::kSetCrontab, Who::kAnyone, set_crontab, true},
    Route{pb::Request::kGetScript, Who::kAnyone, get_script},
    Route{pb::Request::kListNodes, Who::kAnyone, query<list_nodes>},
    Route{pb::Request::kGetConfig, Who::kAnyone, query<get_config>},
    Route{pb::Request::kGetStatistics, Who::kAnyone, get_statistics},
    Route{pb::Request::kPing, Who::kAnyone, query<ping>},
    Route{pb::Request::kUpdateNodes, Who::kAdministrator, update_nodes, true},
    Route{pb::Request::kUpdatePartition, Who::kAdministrator, update_partition, true},
};

Status check_cluster_name(const State& state, const std::string& clusters) {
  if (clusters.empty()) return {};
  for (const std::string& name : split_list(clusters)) {
    if (equal_ignoring_case(name, "all") || equal_ignoring_case(name, state.site.contact.cluster)) return {};
  }
  return fail(Error{.message = fmt::format("No cluster '{}' known by database", clusters),
                    .cause = fmt::format("this cluster is named '{}'", state.site.contact.cluster)});
}

// A set of tasks costs time for each index that its ranges list, however short they are to write.
Status check_selectors(const google::protobuf::RepeatedPtrField<pb::JobSelector>& selectors) {
  constexpr std::uint64_t kMostIndexes = 2ULL * limits::kArraySize;
  std::uint64_t listed = 0;
  for (const pb::JobSelector& selector : selectors) {
    for (const pb::IndexRange& range : selector.tasks()) {
      listed += std::min(range.last() - std::min(range.first(), range.last()), limits::kArraySize) /
                    std::max(range.step(), 1U) +
                1;
    }
  }
  if (listed <= kMostIndexes) return {};
  return fail(Error{.message = std::string(kInvalidJobId),
                    .cause = fmt::format("one request may list {} tasks", kMostIndexes)});
}

// Names are keys in the store, and a database bounds those. Host lists bound the names of nodes.
Status check_new_names(const pb::Request& request) {
  constexpr std::size_t kLongestName = 255;
  if (std::max(request.change_reservation().name().size(), request.update_partition().name().size()) <= kLongestName)
    return {};
  return fail(Error{.message = "Pathname of a file, directory or other parameter too long",
                    .cause = fmt::format("a name may have {} bytes", kLongestName)});
}

Status check_size(const pb::Request& request) {
  SPUR_CHECK(check_selectors(request.act_on_jobs().filter().jobs()));
  SPUR_CHECK(check_selectors(request.list_jobs().filter().jobs()));
  SPUR_CHECK(check_selectors(request.list_history().filter().jobs()));
  SPUR_CHECK(check_selectors(request.sum_usage().filter().jobs()));
  SPUR_CHECK(check_selectors(request.sample_steps().jobs()));
  for (const pb::JobSelector* one : {&request.join_step().step(), &request.watch_jobs().job(),
                                     &request.open_log().job(), &request.explain_job().job()})
    SPUR_CHECK(check_selectors({one, one + 1}));
  return check_new_names(request);
}

Result<const Route*> authorise(const State& state, const Call& call) {
  const auto* route =
      std::find_if(kRoutes.begin(), kRoutes.end(), [&](const Route& r) { return r.kind == call.request.kind_case(); });
  if (route == kRoutes.end() || call.request.id().size() > kLongestRequestId) {
    return fail(Error{.message = "Invalid RPC received", .cause = "the command may be newer than the controller"});
  }
  const Identity& self = state.identity;
  const bool personal = self.uid != 0 && self.uid != self.slurm_user;
  if (!is_owner(state, call.caller)) {
    if (personal) return denied("the controller was started by another user, and serves only that one");
    if (route->who == Who::kOwner) return denied("only root or SlurmUser may do this");
    if (route->who == Who::kAdministrator && !is_administrator(state, call.caller))
      return denied("only an administrator may do this");
    if (route->who == Who::kOperator && !is_operator(state, call.caller))
      return denied("only an operator or an administrator may do this");
  }
  SPUR_CHECK(check_cluster_name(state, call.request.clusters()));
  SPUR_CHECK(check_size(call.request));
  return route;
}

}  // namespace

void handle_request(State& state, const Call& call) {
  for (const std::string& id : call.request.answered()) state.receipts.forget(id, call.caller.uid);
  if (call.request.kind_case() == pb::Request::KIND_NOT_SET && call.request.tag() == 0) return;
  const Asker asker = call.asker();
  const Result<const Route*> route = authorise(state, call);
  if (!route) return state.refuse(asker, route.error());

  const bool needs_receipt = (*route)->needs_receipt;
  const std::optional<pb::Reply> earlier =
      needs_receipt ? state.receipts.find(call.request.id(), call.caller.uid) : std::nullopt;
  Answer answer = earlier ? earlier : (*route)->answer(state, call);
  if (!answer) return state.refuse(asker, answer.error());
  if (!*answer) return;
  if (needs_receipt && !earlier)
    state.receipts.keep(call.request.id(), call.caller.uid, **answer, state.now, state.effects.records);
  (*answer)->set_tag(asker.tag);
  state.reply_to(asker) = std::move(**answer);
}

Effects::Lookup& pass_on(State& state, const Call& call) {
  return state.effects.lookups.emplace_back(Effects::Lookup{
      .caller = call.caller, .request = std::move(call.request), .visibility = Visibility(state, call.caller)});
}

bool is_owner(const State& state, const Caller& caller) {
  return caller.uid == 0 || caller.uid == state.identity.uid || caller.uid == state.identity.slurm_user;
}

bool is_administrator(const State& state, const Caller& caller) {
  return is_owner(state, caller) || state.assoc_table.level_of(caller.user) == pb::User::ADMINISTRATOR;
}

bool is_operator(const State& state, const Caller& caller) {
  return is_owner(state, caller) || state.assoc_table.level_of(caller.user) != pb::User::NONE;
}

Status check_may_act_on(const State& state, const Caller& caller, const Job& job) {
  if (is_operator(state, caller) || state.assoc_table.coordinates(caller.user, job.spec().account())) return {};
  return check_may_enter(state, caller, job);
}

Status check_may_enter(const State& state, const Caller& caller, const Job& job) {
  if (caller.uid == job.uid() || is_owner(state, caller)) return {};
  return denied(fmt::format("job {} belongs to another user", job.record().id()));
}

Failed denied(std::string cause) {
  return fail(Error{.code = Errc::kDenied, .message = std::string(kAccessDenied), .cause = std::move(cause)});
}

Failed unknown_job() { return fail(Error{.code = Errc::kNotFound, .message = std::string(kInvalidJobId)}); }

Failed job_is_over() {
  return fail(Error{.code = Errc::kFinished, .message = "Job/step already completing or completed"});
}

}  // namespace spur
