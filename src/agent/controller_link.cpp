#include "agent/controller_link.hpp"

#include <unistd.h>
#include <algorithm>

#include "agent/controller_routes.hpp"
#include "agent/discovery/survey.hpp"
#include "agent/known_epoch.hpp"
#include "base/log.hpp"
#include "config/controller_identity.hpp"
#include "model/leases.hpp"

namespace spur::agent {
namespace {

constexpr Duration kRedialAfterRefusal = Seconds{3};
constexpr Duration kPatienceForDirectory = Seconds{1};

}  // namespace

Cadence cadence_for(Seconds node_timeout) {
  constexpr Duration kLongestSilence = Seconds{30};
  const Duration timeout = node_timeout.count() == 0 ? Duration::max() : Duration(node_timeout);
  const Duration heartbeat = heartbeat_period(node_timeout);
  return {heartbeat, static_cast<int>(std::max<Duration::rep>(std::min(timeout / 2, kLongestSilence) / heartbeat, 3))};
}

ControllerLink::ControllerLink(Loop& loop, Contact contact, std::string spool, Handlers handlers)
    : loop_(loop),
      contact_(std::move(contact)),
      spool_(std::move(spool)),
      handlers_(std::move(handlers)),
      epoch_(load_known_epoch(spool_)),
      cadence_(cadence_for({})),
      trusted_{0, ::geteuid()},
      directory_(loop),
      heartbeat_(loop),
      opening_(loop) {
  opening_.after(contact_.user ? kPatienceForDirectory : Duration{}, [this] { open(); });
  look_up_trusted_users();
}

// The user directory may be slow, or may come up after this agent has, so SlurmUser is looked up until it is found.
void ControllerLink::look_up_trusted_users() {
  if (!contact_.user || std::exchange(is_looking_up_, true)) return;
  directory_.submit([this, contact = contact_]() -> Callback {
    return [this, found = trusted_users(contact)] {
      is_looking_up_ = false;
      const auto is_known = [&](uid_t uid) {
        return std::find(trusted_.begin(), trusted_.end(), uid) != trusted_.end();
      };
      const bool has_news = !std::all_of(found.begin(), found.end(), is_known);
      if (has_news) trusted_ = found;
      if (!link_ || (has_news && !welcomed_)) opening_.after({}, [this] { open(); });
    };
  });
}

void ControllerLink::register_again() {
  if (connection() != nullptr) link_->drop({.code = Errc::kBusy, .message = "this node's hardware has changed"});
}

Duration ControllerLink::steady_for() {
  const Duration now = monotonic_clock();
  if (!beats_.empty() && now - beats_.front() > cadence_.heartbeat) steady_since_.reset();
  return steady_since_ ? std::max(now - *steady_since_, Duration{1}) : Duration{0};
}

void ControllerLink::beat_for(Seconds lease_timeout) {
  if (heartbeat_period(lease_timeout) < cadence_.heartbeat) cadence_ = cadence_for(lease_timeout);
}

void ControllerLink::take_answer() {
  if (beats_.empty()) return;
  answered_at_ = beats_.front();
  beats_.pop_front();
  if (!steady_since_) steady_since_ = monotonic_clock();
  if (handlers_.on_answer) handlers_.on_answer(answered_at_);
}

void ControllerLink::send(const pb::FromAgent& message) {
  if (connection() != nullptr) connection()->send(message);
}

void ControllerLink::answer(const pb::ControlToAgent& question, Result<pb::ControlFromAgent> outcome) {
  if (!outcome) log::error("{}", describe(outcome.error()));
  if (question.tag() == 0) return;
  pb::FromAgent message;
  if (outcome) {
    message.mutable_control()->Swap(&*outcome);
  } else {
    message.mutable_control()->set_failure(describe(outcome.error()));
  }
  message.mutable_control()->set_tag(question.tag());
  send(message);
}

void ControllerLink::open() {
  lose();
  hosts_ = controllers_of(contact_);
  troubles_.assign(hosts_.size(), "");
  link_.emplace(
      loop_,
      net::LeaderLink::Plan{.routes = routes_to_controllers(loop_, contact_, trusted_), .ask_first = hosts_.size() > 1},
      net::LeaderLink::Handlers{
          .on_link = [this] { introduce(); },
          .on_frame = [this](std::string_view frame) { read(frame); },
          .on_drained = handlers_.on_drained,
          .on_lost = [this] { lose(); },
          .on_trouble = [this](std::size_t route, const Error& trouble) { report(route, trouble); },
          .on_leader_status = [this](std::size_t route, const pb::LeaderStatus& leader_status,
                                     net::Connection& connection) { return heed(route, leader_status, connection); }});
}

void ControllerLink::introduce() {
  introduced_at_ = monotonic_clock();
  beats_.clear();
  send(handlers_.introduction());
  unanswered_ = 0;
  heartbeat_.after(cadence_.heartbeat, [this] { beat(); });
}

Status ControllerLink::heed(std::size_t route, const pb::LeaderStatus& leader_status, net::Connection& connection) {
  const Status kept = leader_status.has_keys() ? keep_keys(leader_status.keys(), contact_) : Status{};
  if (!kept) log::warning("cannot keep the key for the other controllers: {}", describe(kept.error()));
  if (leader_status.leads() && leader_status.epoch() != 0 && leader_status.epoch() < epoch_) {
    // If it is the true leader, of a state that was moved or restored, it comes back with a higher one.
    pb::FromAgent objection;
    objection.mutable_control()->set_newer_epoch(epoch_);
    connection.send(objection);
    return fail("its epoch {} is older than {}, which this node has obeyed", leader_status.epoch(), epoch_);
  }
  if (leader_status.epoch() > epoch_) save_known_epoch(spool_, epoch_ = leader_status.epoch());
  // A standby is believed only by an agent that would otherwise never find the leader.
  const bool may_teach = leader_status.leads() || hosts_.size() == 1;
  const bool is_reopening = controllers_of(contact_) != hosts_;
  if (!is_reopening && !(may_teach && learn_controllers(leader_status, route, contact_))) return {};
  opening_.after({}, [this] { open(); });
  return fail(Error{.code = Errc::kBusy, .message = "the list of controllers has changed"});
}

void ControllerLink::read(std::string_view frame) {
  pb::ToAgent message;
  if (!net::decode(frame, message)) return link_->drop({.message = "it sent a garbled message"});
  if (message.has_refusal())
    return link_->drop({.message = "it refuses this node: " + message.refusal()}, kRedialAfterRefusal);
  unanswered_ = 0;
  if (message.has_heartbeat()) take_answer();
  if (message.has_welcome()) {
    answered_at_ = std::max(answered_at_, introduced_at_);
    if (!std::exchange(welcomed_, true)) log::info("registered with controller");
    troubles_.assign(hosts_.size(), "");
    link_->note_service();
    cadence_ = cadence_for(Seconds{message.welcome().settings().silence_seconds()});
    beat();
  }
  if (message.control().has_keys()) {
    return answer(message.control(),
                  keep_keys(message.control().keys(), contact_).map([] { return pb::ControlFromAgent(); }));
  }
  if (welcomed_ || message.has_control()) handlers_.on_message(message);
}

// Beats are counted, not seconds, so that an agent that was itself held up does not blame the controller.
void ControllerLink::beat() {
  if (unanswered_++ >= cadence_.most_unanswered) return link_->drop({.message = "it has stopped answering"});
  pb::FromAgent message;
  *message.mutable_heartbeat() = take_pulse();
  beats_.push_back(monotonic_clock());
  send(message);
  heartbeat_.after(cadence_.heartbeat, [this] { beat(); });
}

void ControllerLink::lose() {
  heartbeat_.cancel();
  beats_.clear();
  steady_since_.reset();
  if (std::exchange(welcomed_, false)) handlers_.on_lost();
}

void ControllerLink::report(std::size_t route, const Error& trouble) {
  if (trouble.code == Errc::kDenied) look_up_trusted_users();
  const std::string why = describe(trouble);
  if (std::exchange(troubles_[route], why) == why) return;
  if (trouble.code == Errc::kBusy) return log::info("{}", why);
  log::warning("no link to the controller at {}:{}: {}", hosts_[route].name, contact_.controller_port, why);
}

}  // namespace spur::agent
