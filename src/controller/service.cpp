#include "controller/service.hpp"

#include <algorithm>
#include <cerrno>

#include "base/host.hpp"
#include "base/log.hpp"
#include "store/outcomes.hpp"

namespace spur {
namespace {

// So that one long question about history does not hold up the short ones.
constexpr std::size_t kReaderThreads = 3;
// Timers run on the monotonic clock, and the Cluster's times are the wall clock's, which can be set.
constexpr Seconds kLongestAlarm{30};

Identity with_spare_key(Identity identity) {
  identity.spare_key = random_bytes(32);
  return identity;
}

}  // namespace

Service::Service(Loop& loop, Store& store, Scripts& scripts, const Site& site, const Identity& identity,
                 pb::Records stored, Handlers handlers)
    : loop_(loop),
      store_(store),
      scripts_(scripts),
      handlers_(std::move(handlers)),
      lookups_(std::make_shared<Lookups>(store, site)),
      last_acknowledged_job_(stored.counters().last_job()),
      cluster_(site, with_spare_key(identity), std::move(stored), wall_clock()),
      tokens_(site, [this] { return cluster_.token_key(); }),
      agents_(loop, store, agent_handlers()),
      sessions_(loop, agents_, identity, tokens_, session_handlers()),
      streams_(stream_handlers()),
      outbox_(loop, store,
              {.on_release = [this](Batch batch) { release(std::move(batch)); },
               .on_failure =
                   [this](const Error& error, const std::deque<Batch>& held) {
                     refuse_unsaved_jobs(error, held);
                     handlers_.on_failure(error);
                   },
               .on_commit = [this](std::chrono::duration<double> time) { cluster_.note_commit(time); }}),
      readers_(loop, kReaderThreads),
      purger_(std::in_place, loop, store, site.policy),
      hooks_(
          loop, site.policy.hooks,
          [this](RunId run, const Status& outcome) {
            cluster_.on_prolog_end(run, outcome, wall_clock());
            settle_soon();
          },
          [this] { return may_speak(); }),
      alarm_(loop),
      nodes_patience_(loop),
      outcomes_retry_(loop) {
  settle_soon();
}

Service::~Service() { readers_.finish(); }

AgentLinks::Handlers Service::agent_handlers() {
  return {.on_message =
              [this](const AgentLink& link, const pb::FromAgent& message) {
                if (message.has_relayed()) return sessions_.on_relayed(link, message.relayed());
                if (message.has_carried()) return streams_.from_agent(link.id, message.carried());
                cluster_.on_agent_message(link, message, wall_clock());
                settle_soon();
              },
          .on_drained = [this](LinkId link) { sessions_.on_link_drained(link); },
          .on_end =
              [this](LinkId link) {
                streams_.on_link_end(link);
                sessions_.on_link_end(link);
                cluster_.on_link_end(link, wall_clock());
                settle_soon();
              },
          .on_store_failure = handlers_.on_failure,
          .on_introduction =
              [this] {
                if (awaited_agents_ != 0 && --awaited_agents_ == 0) sessions_.resume();
              },
          .notice_for = [this](const AgentLink& link) { return handlers_.notice_for(&link); },
          .on_rivalry = handlers_.on_rivalry};
}

void Service::take_request(const Caller& caller, pb::Request request, const pb::JobRecord* saved_job) {
  askers_.push_back(caller.session);
  cluster_.on_request(caller, std::move(request), wall_clock(), saved_job);
  settle_soon();
}

Sessions::Handlers Service::session_handlers() {
  return {.on_request = [this](const Caller& caller, pb::Request request) { take_request(caller, std::move(request)); },
          .on_end =
              [this](SessionId session, bool closed) {
                streams_.on_session_end(session);
                cluster_.on_session_end(session, closed, wall_clock());
                settle_soon();
              },
          .needs = [this](uid_t uid, const pb::Request& request) { return cluster_.needs(uid, request); },
          .notice = [this] { return handlers_.notice_for(nullptr); },
          .on_carried = [this](SessionId session, uid_t uid,
                               pb::CarriedFrame frame) { streams_.from_command(session, uid, std::move(frame)); }};
}

CarriedStreams::Handlers Service::stream_handlers() {
  return {.find_link =
              [this](uid_t uid, JobId job, const std::string& node) {
                return may_speak() ? cluster_.link_to_own_job(uid, job, node) : std::nullopt;
              },
          .to_agent =
              [this](LinkId link, pb::CarriedFrame frame) {
                pb::ToAgent message;
                *message.mutable_carried() = std::move(frame);
                agents_.send(link, std::move(message));
              },
          .to_command =
              [this](SessionId session, pb::CarriedFrame frame) {
                pb::Reply reply;
                *reply.mutable_carried() = std::move(frame);
                sessions_.reply(session, std::move(reply));
              }};
}

Result<pb::Reply> Service::make_web_token(const pb::MakeWebToken& request) {
  pb::Reply reply;
  reply.mutable_token()->set_text(SPUR_TRY(tokens_.make(request.user(), Seconds{request.seconds()}, wall_clock())));
  return reply;
}

Status Service::reconfigure(const Site& next, const Effects::Lookup* request, Callback on_saved) {
  settle();  // What the old configuration has caused leaves under it.
  SPUR_CHECK(cluster_.reconfigure(next, request, wall_clock()));
  if (request != nullptr) askers_.push_back(request->caller.session);
  settle([this, next, on_saved = std::move(on_saved)] {
    follow(next);
    on_saved();
  });
  return {};
}

void Service::follow(const Site& site) {
  lookups_ = std::make_shared<Lookups>(store_, site);
  tokens_ = WebTokens(site, [this] { return cluster_.token_key(); });
  purger_.emplace(loop_, store_, site.policy);
  hooks_.follow(site.policy.hooks);
  sessions_.forget_users();
}

void Service::await_agents(std::size_t count, Duration patience) {
  awaited_agents_ = count;
  if (count == 0) return;
  sessions_.pause();
  nodes_patience_.after(patience, [this] { sessions_.resume(); });
}

void Service::settle_soon() {
  if (std::exchange(*settle_is_due_, true)) return;
  loop_.post([this, alive = std::weak_ptr(settle_is_due_)] {
    if (!alive.expired()) settle();
  });
}

void Service::notice_clock_step() {
  constexpr Duration kLeastStep{100};
  const Time now = wall_clock();
  const Duration offset = now.time_since_epoch() - monotonic_clock();
  if (std::chrono::abs(offset - std::exchange(clock_offset_, offset).value_or(offset)) > kLeastStep)
    cluster_.on_clock_step(now);
}

void Service::settle(Callback on_saved) {
  *settle_is_due_ = false;
  notice_clock_step();
  const auto began = std::chrono::steady_clock::now();
  Effects effects = cluster_.settle(wall_clock());
  cluster_.note_time_taken(std::chrono::ceil<std::chrono::microseconds>(std::chrono::steady_clock::now() - began));
  for (Effects::Reply& reply : effects.replies) {
    if (reply.is_early && may_speak()) sessions_.reply(reply.session, std::move(reply.reply));
  }
  std::erase_if(effects.replies, [](const Effects::Reply& reply) { return reply.is_early; });
  outbox_.add({.effects = std::move(effects), .askers = std::exchange(askers_, {}), .on_saved = std::move(on_saved)});

  // An alarm that rings early costs one idle pass, and most passes need not touch the timer.
  const std::optional<Time> wake = cluster_.next_wake();
  if (!wake || (alarm_time_ && *alarm_time_ <= *wake)) return;
  alarm_time_ = wake;
  alarm_.after(std::clamp<Duration>(*wake - wall_clock(), Duration{0}, kLongestAlarm), [this] {
    alarm_time_.reset();
    settle_soon();
  });
}

void Service::release(Batch batch) {
  if (!may_speak()) return;
  if (batch.on_saved) batch.on_saved();
  Effects& effects = batch.effects;
  for (Effects::Order& order : effects.orders) {
    if (order.message.has_refusal()) effects.dropped_links.push_back(order.link);
    if (order.message.has_lease_terms()) {
      for (pb::LeaseTerms::Witness& witness : *order.message.mutable_lease_terms()->mutable_witnesses())
        sessions_.make_reachable(*witness.mutable_contact(), agents_.way_in(order.link));
    }
    agents_.send(order.link, std::move(order.message));
  }
  for (Effects::Reply& reply : effects.replies) {
    last_acknowledged_job_ = std::max(last_acknowledged_job_, reply.reply.submitted().job());
    sessions_.reply(reply.session, std::move(reply.reply));
  }
  for (const LinkId link : effects.dropped_links) {
    agents_.close(link);
    streams_.on_link_end(link);
    sessions_.on_link_end(link);
  }
  for (Effects::Lookup& lookup : effects.lookups) look_up(std::move(lookup));
  for (Effects::Unfinished& unfinished : effects.unfinished) go_on(std::move(unfinished));
  for (Filtering& filtering : effects.filterings) filter(std::move(filtering));
  for (const JobId job : effects.outcome_questions) look_up_outcomes(job);
  for (Effects::Hook& hook : effects.hooks) hooks_.run(std::move(hook));
  for (Effects::Mail& mail : effects.mail) scripts_.mailer.send(std::move(mail));
  scripts_.completions.record(std::move(effects.completions));
  for (const Effects::Program& program : effects.programs) {
    scripts_.programs.run(program);
    if (program.nodes.empty()) continue;
    cluster_.on_program_start(program, wall_clock());
    settle_soon();
  }
  for (const Effects::Note& note : effects.notes) log::write(note.level, "{}", fmt::make_format_args(note.text));
  for (const SessionId asker : batch.askers) sessions_.done(asker);
}

void Service::go_on(Effects::Unfinished unfinished) {
  const SessionId session = unfinished.caller.session;
  if (!sessions_.is_open(session)) return;
  sessions_.hold(session);
  // Not from here, so that the loop first hands over whatever has come meanwhile.
  loop_.post([this, session, alive = std::weak_ptr(settle_is_due_), unfinished = std::move(unfinished)]() mutable {
    if (alive.expired() || !sessions_.is_open(session)) return;
    askers_.push_back(session);
    cluster_.go_on(std::move(unfinished), wall_clock());
    settle_soon();
  });
}

void Service::look_up(Effects::Lookup lookup) {
  sessions_.hold(lookup.caller.session);
  const Respond respond = [this, session = lookup.caller.session, tag = lookup.request.tag()](Result<pb::Reply> reply) {
    if (reply) reply->set_tag(tag);
    sessions_.reply(session, reply ? std::move(*reply) : failure_reply(tag, reply.error()));
    sessions_.done(session);
  };
  if (lookup.for_the_daemons) {
    // Not from here, since the Outbox is in the middle of a release.
    return loop_.post([this, alive = std::weak_ptr(settle_is_due_), lookup = std::move(lookup), respond] {
      if (!alive.expired() && may_speak()) handlers_.on_control(lookup, respond);
    });
  }
  readers_.submit([this, lookups = lookups_, lookup = std::move(lookup), respond]() -> Callback {
    pb::Reply reply = lookups->answer(lookup);
    if (!(lookup.request.has_open_log() || lookup.request.has_modify_job()) || reply.has_failure()) {
      return [respond, reply = std::move(reply)]() mutable { respond(std::move(reply)); };
    }
    // Only the Cluster knows the job's node, or may change its record. The session stays held until that has answered.
    return [this, lookup, job = reply.jobs().jobs(0).record()] { take_request(lookup.caller, lookup.request, &job); };
  });
}

// A command that has gone gets no job. One that has only lost its connection asks again.
void Service::filter(Filtering filtering) {
  const SessionId session = filtering.caller.session;
  sessions_.hold(session);
  const auto is_wanted = [this, session, alive = std::weak_ptr(settle_is_due_)] {
    return !alive.expired() && sessions_.is_open(session);
  };
  scripts_.submit_script.run(std::move(filtering), is_wanted, [this, session](Filtering filtered) {
    askers_.push_back(session);
    cluster_.on_filtered(std::move(filtered), wall_clock());
    settle_soon();
  });
}

void Service::look_up_outcomes(JobId job) {
  readers_.submit([this, job]() -> Callback {
    return [this, job, outcomes = find_outcomes(store_, job)]() mutable {
      if (outcomes) {
        cluster_.on_outcomes(job, std::move(*outcomes), wall_clock());
        return settle_soon();
      }
      log::warning("cannot read how job {} ended: {}", number(job), describe(outcomes.error()));
      unanswered_outcomes_.push_back(job);
      outcomes_retry_.after(Seconds{1}, [this] {
        for (const JobId again : std::exchange(unanswered_outcomes_, {})) look_up_outcomes(again);
      });
    };
  });
}

// Every other command just loses its connection and asks again. But a full disk lasts, and a submission that met one is
// known not to have been saved, so its user is told why.
void Service::refuse_unsaved_jobs(const Error& error, const std::deque<Batch>& held) {
  if (error.system_error != ENOSPC) return;
  const Error refusal{.message = "I/O error writing script/environment to file",
                      .cause = "the controller's disk is full",
                      .cure = "ask an administrator to make room in StateSaveLocation"};
  for (const Batch& batch : held) {
    for (const Effects::Reply& reply : batch.effects.replies) {
      if (reply.reply.submitted().job() <= last_acknowledged_job_) continue;
      sessions_.reply(reply.session, failure_reply(reply.reply.tag(), refusal));
    }
  }
}

}  // namespace spur
