#include "controller/standby/leadership.hpp"

#include <algorithm>

namespace spur {
namespace {

constexpr Duration kBetweenRenewals = kLeaseLength / 5;
constexpr Duration kBetweenLooks{200};
constexpr Duration kBetweenKeyringReads = Seconds{1};
// The leader counts from before it asked, and stops this much sooner still, since clocks differ in pace.
constexpr Duration kLeaseMargin{100};
// When the database returns, the controller that led has this long to lead again.
constexpr Duration kLeadersHeadStart = Seconds{1};
constexpr Duration kLongestStall = Minutes{2};

}  // namespace

Leadership::Leadership(SharedDatabase& database, std::string name, Clock clock, std::function<void()> on_change)
    : database_(database),
      name_(std::move(name)),
      clock_(std::move(clock)),
      on_change_(std::move(on_change)),
      last_life_(clock_()) {}

Duration Leadership::step() {
  const std::lock_guard turn(lease_mutex_);
  std::unique_lock lock(mutex_);
  const std::shared_ptr<const Term> term = view_.term;
  const bool is_stalled = clock_() - last_life_ > kLongestStall;
  lock.unlock();

  if (!is_stalled) note_outcome(term ? renew(*term) : watch());
  if (term && !holds(*term)) end(*term, {});
  return term && holds(*term) ? kBetweenRenewals : kBetweenLooks;
}

Status Leadership::renew(const Term& term) {
  const Duration asked = clock_();
  Status renewed = database_.lease().renew(term.epoch, kLeaseLength);
  if (!renewed && renewed.error().code != Errc::kFinished) return renewed;
  const std::lock_guard lock(mutex_);
  // A lapse is final, since callers may have been told of it.
  held_until_ = renewed && clock_() < held_until_ ? asked + kLeaseLength - kLeaseMargin : Duration{};
  return {};
}

Status Leadership::watch() {
  const Leader leader = SPUR_TRY(database_.lease().leader());
  if (const std::optional<Epoch> over = epoch_to_replace(leader)) return bid(*over);
  if (clock_() < next_keyring_read_) return {};
  const std::string keyring = SPUR_TRY(database_.lease().keyring());
  next_keyring_read_ = clock_() + kBetweenKeyringReads;
  const std::lock_guard lock(mutex_);
  if (std::exchange(view_.keyring, keyring) != keyring) on_change_();
  return {};
}

// Nothing unless it is time to bid, and 0 for a lease that must have run out.
std::optional<Epoch> Leadership::epoch_to_replace(const Leader& leader) {
  const Duration now = clock_();
  // When the database's clock is set back, a dead leader's lease would last for that much longer.
  overlong_since_ = leader.left > 2 * kLeaseLength ? std::optional(overlong_since_.value_or(now)) : std::nullopt;
  const bool is_abandoned = overlong_since_ && now - *overlong_since_ > kLeaseLength;

  const std::lock_guard lock(mutex_);
  if (leader.epoch != 0 && leader.epoch == yielded_to_us_) return leader.epoch;
  // Once another has led, the pause has served its purpose, and would only delay that one's replacement.
  if (now < pause_until_ && leader.name == name_) return std::nullopt;
  if (leader.name == name_ || is_abandoned) return leader.epoch;
  return leader.left == Duration{} && now >= defer_until_ ? std::optional<Epoch>(0) : std::nullopt;
}

// If the answer is lost, the next look finds our own name.
Status Leadership::bid(Epoch over) {
  std::unique_lock lock(mutex_);
  const Epoch above = above_;
  lock.unlock();
  const Bid outcome = SPUR_TRY(database_.lease().take(name_, kLeaseLength, over, above));
  if (!outcome.won) return {};
  std::string keyring = SPUR_TRY(database_.lease().keyring());
  // The bid waited for a sync, which may have used up much of the lease.
  const Duration asked = clock_();
  SPUR_CHECK(database_.lease().renew(outcome.leader.epoch, kLeaseLength));
  auto term = std::make_shared<const Term>(Term{outcome.leader.epoch, database_.store(outcome.leader.epoch)});

  lock.lock();
  view_.term = std::move(term);
  view_.keyring = std::move(keyring);
  held_until_ = asked + kLeaseLength - kLeaseMargin;
  yielded_to_us_ = 0;
  on_change_();
  return {};
}

void Leadership::note_outcome(const Status& outcome) {
  if (!outcome) defer_until_ = clock_() + kLeadersHeadStart;
  const std::lock_guard lock(mutex_);
  const bool is_news =
      outcome ? view_.trouble.has_value() : !view_.trouble || describe(*view_.trouble) != describe(outcome.error());
  view_.trouble = outcome ? std::nullopt : std::optional(outcome.error());
  if (is_news) on_change_();
}

Leadership::View Leadership::view() const {
  const std::lock_guard lock(mutex_);
  return view_;
}

bool Leadership::holds(const Term& term) const {
  const std::lock_guard lock(mutex_);
  return view_.term.get() == &term && clock_() < held_until_;
}

void Leadership::end(const Term& term, Duration pause, Epoch above) {
  const std::lock_guard lock(mutex_);
  // A database that has lost commits may have forgotten this epoch too.
  above_ = std::max({above_, above, term.epoch});
  if (view_.term.get() != &term) return;
  // The scheduler's thread may be waiting for it, behind a link that has been cut.
  term.store->abandon();
  view_.term.reset();
  pause_until_ = clock_() + pause;
  on_change_();
}

void Leadership::succeed(Epoch epoch) {
  const std::lock_guard lock(mutex_);
  yielded_to_us_ = epoch;
}

void Leadership::note_life() {
  const std::lock_guard lock(mutex_);
  last_life_ = clock_();
}

Status Leadership::save_keyring(const Term& term, std::string_view keyring) {
  const std::lock_guard turn(lease_mutex_);
  if (Status saved = database_.lease().save_keyring(term.epoch, keyring); !saved) {
    end(term, kLeaseLength / 2);  // Nobody knows which of the two the database has.
    return saved;
  }
  const std::lock_guard lock(mutex_);
  view_.keyring = keyring;
  return {};
}

void Leadership::resign() {
  const std::lock_guard turn(lease_mutex_);
  const std::shared_ptr<const Term> term = view().term;
  if (!term) return;
  end(*term, std::chrono::hours{1});
  static_cast<void>(database_.lease().renew(term->epoch, {}));  // Else it runs out.
}

}  // namespace spur
