#include "controller/standby/election.hpp"

#include "base/log.hpp"

namespace spur {
namespace {

// What has failed will often fail again, and every new term makes all agents register. Our lease outlasts this.
constexpr Duration kPauseBetweenOwnTerms = kLeaseLength / 2;
constexpr Duration kPauseForAnother = 2 * kLeaseLength;
constexpr Seconds kBetweenSignsOfLife{10};

}  // namespace

Election::Election(Loop& loop, SharedDatabase& database, const Contact& contact, std::size_t place,
                   const std::string& host, Keyring& keyring, Handlers handlers)
    : loop_(loop),
      contact_(contact),
      place_(place),
      keyring_(keyring),
      handlers_(std::move(handlers)),
      leadership_(database, fmt::format("{}:{}", host, contact.controller_port), time_since_boot,
                  [this, &loop, alive = std::weak_ptr(alive_)] {
                    loop.post([this, alive] {
                      if (!alive.expired()) follow();
                    });
                  }),
      waiting_callers_(handlers_.notice_for),
      life_(loop) {
  keyring_.share_through([this](std::string_view bytes) {
    return term_ ? leadership_.save_keyring(*term_, bytes) : fail("this controller does not lead");
  });
}

Status Election::start() {
  leadership_.step();
  const Leadership::View view = leadership_.view();
  if (view.trouble && view.trouble->code != Errc::kUnreachable) return fail(*view.trouble);
  thread_.emplace(leadership_);
  show_life();
  follow();
  is_starting_ = false;
  return {};
}

void Election::resign() {
  thread_.reset();
  leadership_.resign();
}

void Election::show_life() {
  leadership_.note_life();
  life_.after(kBetweenSignsOfLife, [this] { show_life(); });
}

void Election::follow() {
  const Leadership::View view = leadership_.view();
  report(view.trouble);
  if (term_ && term_ != view.term) {
    log::warning("no longer leading epoch={}", term_->epoch);
    handlers_.on_term_end();
    term_.reset();
  }
  if (term_) return;
  adopt_keyring(view.keyring);
  if (!view.term) return stand_by();
  if (const Status begun = lead(view); !begun) {
    log::error("cannot lead: {}", describe(begun.error()));
    make_way();
  }
}

void Election::report(const std::optional<Error>& trouble) {
  if (trouble && (!trouble_ || describe(*trouble) != describe(*trouble_)))
    log::error("waiting for the database: {}", describe(*trouble));
  if (!trouble && trouble_) log::info("the database is back");
  trouble_ = trouble;
}

void Election::adopt_keyring(const std::string& keyring) {
  const std::string was = keyring_.key().name();
  const Status adopted = keyring.empty() ? Status{} : keyring_.adopt(keyring);
  if (!adopted) log::warning("cannot keep a copy of the cluster's key: {}", describe(adopted.error()));
  if (keyring_.key().name() == was) return;
  waiting_callers_.dismiss([](const net::Peer& peer) { return !peer.key_name.empty() || peer.address.empty(); });
  if (standby_) standby_->dial_now();
}

Status Election::lead(const Leadership::View& view) {
  term_ = view.term;
  standby_.reset();
  log::info("now leading epoch={}", term_->epoch);
  const bool follows_own = std::exchange(last_epoch_, term_->epoch) + 1 == term_->epoch;
  // Without MUNGE, controllers know each other by the key.
  const bool needs_key = keyring_.has_key() || (!contact_.munge && !contact_.standbys.empty());
  if (view.keyring.empty() && needs_key) SPUR_CHECK(keyring_.share());
  return handlers_.on_lead(*term_->store, !is_starting_ && !follows_own);
}

void Election::stand_by() {
  if (standby_ || contact_.standbys.empty()) return;
  log::info("standing by");
  const auto on_link = [this] {
    waiting_callers_.dismiss([this](const net::Peer& peer) { return needs_relay(peer); });
  };
  standby_.emplace(loop_, contact_, place_, keyring_, place_ == 0 && last_epoch_ == 0,
                   StandbyLink::Handlers{.on_link = on_link,
                                         .on_lost = [this] { thread_->hurry(); },
                                         .on_order = [this](const pb::ControlToAgent& order) { return obey(order); }});
}

// A new key needs nothing done, since it comes from the database.
Status Election::obey(const pb::ControlToAgent& order) {
  if (order.has_stop()) handlers_.on_stop();
  if (order.has_succeed()) {
    leadership_.succeed(order.succeed());
    thread_->hurry();
  }
  return trouble_ ? fail("it is waiting for its database") : Status{};
}

// The cause stays in the log, since every user can read this.
std::string Election::why_not_leading() const {
  if (trouble_) return "is waiting for its database";
  return contact_.standbys.empty() ? "is loading its state" : "stands by";
}

// With MUNGE a command dials the leader itself.
bool Election::needs_relay(const net::Peer& peer) const {
  return !contact_.munge && peer.role == net::Role::kCommand && peer.address.empty();
}

void Election::keep_waiting(net::Link link) {
  standby_ && standby_->is_up() && needs_relay(link.peer) ? standby_->relay(std::move(link))
                                                          : waiting_callers_.admit(std::move(link));
}

void Election::begin_afresh(Epoch above) {
  if (term_) leadership_.end(*term_, kPauseBetweenOwnTerms, above);
}

void Election::make_way() {
  if (term_) leadership_.end(*term_, kPauseForAnother);
}

}  // namespace spur
