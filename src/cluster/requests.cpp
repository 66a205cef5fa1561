#include "cluster/requests.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "cluster/access/caller_needs.hpp"
#include "cluster/accounting/account_requests.hpp"
#include "cluster/jobs/crontabs.hpp"
#include "cluster/jobs/submit_filters.hpp"
#include "cluster/queries/statistics.hpp"
#include "cluster/request_sizes.hpp"
#include "cluster/reservations/licenses.hpp"
#include "cluster/reservations/reservations.hpp"
#include "cluster/triggers.hpp"
#include "model/failure.hpp"

namespace spur {
namespace {

constexpr std::size_t kLongestRequestId = 64;

Answer ping(const State& state, const Call& /*call*/) {
  pb::Reply reply;
  reply.mutable_pong()->set_cluster(state.site.contact.cluster);
  reply.mutable_pong()->set_host(state.identity.host);
  reply.mutable_pong()->set_runs_containers(true);
  return reply;
}

Answer get_config(const State& state, const Call& /*call*/) {
  pb::Reply reply;
  reply.mutable_config()->set_cluster(state.site.contact.cluster);
  *reply.mutable_config()->mutable_settings() = {state.site.listing.begin(), state.site.listing.end()};
  pb::Setting& next_id = *reply.mutable_config()->add_settings();
  next_id.set_key("NEXT_JOB_ID");
  next_id.set_value(std::to_string(std::max(state.counters.last_job() + 1, state.policy().first_job_id)));
  for (const pb::Setting& change : state.power_saving.changes.settings()) {
    for (pb::Setting& setting : *reply.mutable_config()->mutable_settings()) {
      if (setting.key() == change.key()) setting.set_value(change.value().empty() ? "(null)" : change.value());
    }
  }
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

// A command sends its request again if it loses the answer. One that must not act twice gets the answer of the first.
enum class Repeat { kHarmless, kOnce };

struct Route {
  pb::Request::KindCase kind;
  Who who;  // Requests that name a job are checked against its owner as well.
  Answer (*answer)(State&, const Call&);
  Repeat repeat = Repeat::kHarmless;
  CallerNeeds (*needs)(const State&, uid_t, const pb::Request&) = nullptr;
  bool (*awaits_backlog)(const State&, const pb::Request&) = nullptr;
};

// If a request that leaves a backlog did not wait for the one before, a stream of them could keep every job from
// starting.
bool leaves_a_backlog(const State& /*state*/, const pb::Request& /*request*/) { return true; }

bool changes_layout(const State& /*state*/, const pb::Request& request) {
  const pb::UpdateNodes& nodes = request.update_nodes();
  return nodes.edit() != pb::EDIT_UPDATE || nodes.has_features() || nodes.has_weight();
}

// The answer to such a request would be wrong if some jobs were missing from the queue.
bool needs_whole_queue(const State& /*state*/, const pb::Request& /*request*/) { return true; }

// A job is admitted only when all the others count against their limits.
bool admits_jobs(const State& state, const pb::Request& request) {
  if (request.submit().immediate() || request.submit().test_only()) return true;
  if (request.has_act_on_jobs() && !request.act_on_jobs().has_update()) return false;
  return state.backlog.lacks_counts && state.policy().accounting.limits;
}

// A query gets a state that it cannot change.
template <Answer (*Query)(const State&, const Call&)>
Answer query(State& state, const Call& call) {
  return Query(state, call);
}

// Some queries come with a change, which is made first.
template <Status (*Change)(State&, const Call&), Answer (*Query)(const State&, const Call&)>
Answer change_and_query(State& state, const Call& call) {
  SPUR_CHECK(Change(state, call));
  return Query(state, call);
}

constexpr std::array kRoutes{
    Route{pb::Request::kSubmit, Who::kAnyone, submit_job, Repeat::kOnce, needs_to_submit, admits_jobs},
    Route{pb::Request::kActOnJobs, Who::kAnyone, act_on_jobs, Repeat::kOnce, needs_to_act, admits_jobs},
    Route{pb::Request::kFinishJob, Who::kAnyone, finish_job},
    Route{pb::Request::kAwaitJob, Who::kAnyone, await_job},
    Route{pb::Request::kAwaitStep, Who::kAnyone, await_step},
    Route{pb::Request::kWithdraw, Who::kAnyone, withdraw_request},
    Route{pb::Request::kCreateStep, Who::kAnyone, create_step, Repeat::kHarmless, needs_a_key},
    Route{pb::Request::kJoinStep, Who::kAnyone, join_step},
    Route{pb::Request::kListJobs, Who::kAnyone, query<list_jobs>, Repeat::kHarmless, needs_to_list},
    Route{pb::Request::kListHistory, Who::kAnyone, ask_store},
    Route{pb::Request::kGetSavedPayload, Who::kAnyone, ask_store},
    Route{pb::Request::kSumUsage, Who::kAnyone, ask_store},
    Route{pb::Request::kDoctorQuery, Who::kAnyone, ask_daemons},
    Route{pb::Request::kBackup, Who::kOwner, ask_store},
    Route{pb::Request::kMakeToken, Who::kOwner, ask_daemons},
    Route{pb::Request::kReplaceKey, Who::kOwner, ask_daemons},
    Route{pb::Request::kShutdown, Who::kAdministrator, ask_daemons},
    Route{pb::Request::kTakeover, Who::kAdministrator, ask_daemons},
    Route{pb::Request::kReconfigure, Who::kAdministrator, ask_daemons, Repeat::kOnce, nullptr, leaves_a_backlog},
    Route{pb::Request::kSampleSteps, Who::kAnyone, sample_steps},
    Route{pb::Request::kWatchJobs, Who::kAnyone, watch_jobs},
    Route{pb::Request::kOpenLog, Who::kAnyone, open_log, Repeat::kHarmless, needs_a_key},
    Route{pb::Request::kExplainJob, Who::kAnyone, query<explain_job>, Repeat::kHarmless, needs_to_try_jobs,
          needs_whole_queue},
    Route{pb::Request::kListFree, Who::kAnyone, query<list_free>, Repeat::kHarmless, needs_to_try_jobs,
          needs_whole_queue},
    Route{pb::Request::kListGpuUse, Who::kAnyone, query<list_gpu_use>},
    Route{pb::Request::kListAccounts, Who::kAnyone, query<list_accounts>},
    Route{pb::Request::kListShares, Who::kAnyone, change_and_query<update_shares, list_shares>},
    Route{pb::Request::kChangeAccounts, Who::kAnyone, change_accounts, Repeat::kOnce, nullptr, leaves_a_backlog},
    Route{pb::Request::kListReservations, Who::kAnyone, query<list_reservations>, Repeat::kHarmless, needs_to_list},
    Route{pb::Request::kChangeReservation, Who::kOperator, change_reservation, Repeat::kOnce, nullptr,
          leaves_a_backlog},
    Route{pb::Request::kListLicenses, Who::kAnyone, query<list_licenses>},
    Route{pb::Request::kGetCrontab, Who::kAnyone, query<get_crontab>},
    Route{pb::Request::kSetCrontab, Who::kAnyone, set_crontab, Repeat::kOnce, needs_to_set_crontab, admits_jobs},
    Route{pb::Request::kGetScript, Who::kAnyone, get_script},
    Route{pb::Request::kListNodes, Who::kAnyone, query<list_nodes>, Repeat::kHarmless, needs_to_list},
    Route{pb::Request::kGetConfig, Who::kAnyone, query<get_config>},
    Route{pb::Request::kGetStatistics, Who::kAnyone, change_and_query<reset_statistics_if_asked, get_statistics>},
    Route{pb::Request::kPing, Who::kAnyone, query<ping>},
    Route{pb::Request::kUpdateNodes, Who::kAdministrator, update_nodes, Repeat::kOnce, nullptr, changes_layout},
    Route{pb::Request::kUpdateCluster, Who::kAdministrator, update_cluster, Repeat::kOnce},
    Route{pb::Request::kChangeTriggers, Who::kAnyone, change_triggers, Repeat::kOnce},
    Route{pb::Request::kListEvents, Who::kAnyone, ask_store},
    Route{pb::Request::kModifyJob, Who::kAnyone, modify_finished_job},
    Route{pb::Request::kMigrate, Who::kOwner, take_over_from_slurm},
    Route{pb::Request::kMakeWebToken, Who::kAnyone, make_web_token, Repeat::kHarmless, needs_a_key},
    Route{pb::Request::kIdentify, Who::kAnyone, query<identify_caller>, Repeat::kHarmless, needs_to_list},
    Route{pb::Request::kListChanges, Who::kAnyone, query<list_changes>},
    Route{pb::Request::kListGpuTrend, Who::kAnyone, query<list_gpu_trend>},
    Route{pb::Request::kListTopology, Who::kAnyone, query<list_topology>},
    Route{pb::Request::kUpdatePartition, Who::kAdministrator, update_partition, Repeat::kOnce, nullptr,
          leaves_a_backlog},
};

Status check_cluster_name(const State& state, const std::string& clusters) {
  if (clusters.empty()) return {};
  for (const std::string& name : split_list(clusters)) {
    if (equal_ignoring_case(name, "all") || equal_ignoring_case(name, state.site.contact.cluster)) return {};
  }
  return fail(Error{.message = fmt::format("No cluster '{}' known by database", clusters),
                    .cause = fmt::format("this cluster is named '{}'", state.site.contact.cluster)});
}

bool has_to_wait(const State& state, const Route& route, const Call& call) {
  if (call.filtering != nullptr) return false;
  if (call.request.submit().immediate() && !state.reconfiguration.awaited.empty()) return true;
  return has_backlog(state) && route.awaits_backlog != nullptr && route.awaits_backlog(state, call.request);
}

const Route* find_route(const pb::Request& request) {
  const auto* route =
      std::find_if(kRoutes.begin(), kRoutes.end(), [&](const Route& it) { return it.kind == request.kind_case(); });
  return route == kRoutes.end() ? nullptr : route;
}

Result<const Route*> authorise(const State& state, const Call& call) {
  const Route* route = find_route(call.request);
  if (route == nullptr || call.request.id().size() > kLongestRequestId) {
    return fail(Error{.message = "Invalid RPC received", .cause = "the command may be newer than the controller"});
  }
  const Identity& self = state.identity;
  const bool personal = self.uid != 0 && self.uid != self.slurm_user;
  if (!is_owner(state, call.caller)) {
    if (personal && call.caller.uid != kAnonymous)
      return denied("the controller was started by another user, and serves only that one");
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

CallerNeeds needs_of(const State& state, uid_t uid, const pb::Request& request) {
  const Route* route = find_route(request);
  return route != nullptr && route->needs != nullptr ? route->needs(state, uid, request) : CallerNeeds{};
}

void handle_request(State& state, const Call& call) {
  for (const std::string& id : call.request.answered()) state.reply_cache.forget(id, call.caller.uid);
  if (call.request.kind_case() == pb::Request::KIND_NOT_SET && call.request.tag() == 0) return;
  const Asker asker = call.asker();
  const Result<const Route*> route = authorise(state, call);
  if (!route) return state.refuse(asker, route.error());

  if (has_to_wait(state, **route, call)) return void(put_off(state, call));
  const bool acts_once = (*route)->repeat == Repeat::kOnce;
  const std::optional<pb::Reply> earlier =
      acts_once ? state.reply_cache.find(call.request.id(), call.caller.uid) : std::nullopt;
  Answer answer = earlier ? earlier : apply_submit_filters(state, call).and_then([&](bool is_handed_over) {
    return is_handed_over ? Answer(std::nullopt) : (*route)->answer(state, call);
  });
  if (!answer) return state.refuse(asker, with_filter_messages(call, answer.error()));
  if (!*answer) return;
  if (acts_once && !earlier)
    state.reply_cache.keep(call.request.id(), call.caller.uid, **answer, state.now, state.effects.records);
  (*answer)->set_tag(asker.tag);
  state.reply_to(asker) = std::move(**answer);
}

Effects::Lookup& pass_on(State& state, const Call& call) {
  return state.effects.lookups.emplace_back(Effects::Lookup{
      .caller = call.caller, .request = std::move(call.request), .visibility = Visibility(state, call.caller)});
}

Effects::Unfinished& put_off(State& state, const Call& call) {
  return state.effects.unfinished.emplace_back(Effects::Unfinished{call.caller, std::move(call.request)});
}

Failed unknown_job() { return fail(Error{.code = Errc::kNotFound, .message = std::string(kInvalidJobId)}); }

Failed job_is_over() {
  return fail(Error{.code = Errc::kFinished, .message = "Job/step already completing or completed"});
}

}  // namespace spur
