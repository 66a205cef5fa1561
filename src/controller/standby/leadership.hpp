// One controller's part in the lease: when it bids, for how long it may speak, and when it stops.
//
// It has no thread, socket or clock of its own. Someone calls step(), which blocks on the database, again and again,
// apart from the scheduler's thread so that no long round or load costs a healthy leader its lease. Any thread may call
// the rest.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "store/store.hpp"

namespace spur {

// A standby takes over this long after the leader's last sign of life.
constexpr Duration kLeaseLength = Seconds{2};

// One unbroken time as leader. The state is loaded afresh for each.
struct Term {
  Epoch epoch = 0;
  std::unique_ptr<Store> store;
};

class Leadership {
 public:
  // From any fixed moment. It must go on while the process or the machine is suspended.
  using Clock = std::function<Duration()>;

  struct View {
    std::shared_ptr<const Term> term;  // Null unless it leads.
    std::optional<Error> trouble;      // With the database.
    std::string keyring;
  };

  // No other controller may have the same name. `on_change` says that view() has changed, on whichever thread did that.
  Leadership(SharedDatabase& database, std::string name, Clock clock, std::function<void()> on_change);

  // Returns the time until the next.
  Duration step();

  View view() const;
  // Whether no other controller can have begun to lead. To be asked before anything is said or done.
  bool holds(const Term& term) const;

  // It bids again after `pause`, or once another has led, for an epoch above `above`.
  void end(const Term& term, Duration pause, Epoch above = 0);
  // That epoch's leader has ended its term for our sake.
  void succeed(Epoch epoch);
  // A controller whose scheduler has not called this for minutes lets its lease run out.
  void note_life();

  // These two block.
  Status save_keyring(const Term& term, std::string_view keyring);
  // For good, so that a standby need not wait.
  void resign();

 private:
  Status renew(const Term& term);
  Status watch();
  std::optional<Epoch> epoch_to_replace(const Leader& leader);
  Status bid(Epoch over);
  void note_outcome(const Status& outcome);

  SharedDatabase& database_;
  const std::string name_;
  const Clock clock_;
  const std::function<void()> on_change_;

  std::mutex lease_mutex_;  // Held during calls to the database, and for what follows.
  Duration next_keyring_read_{};
  Duration defer_until_{};
  std::optional<Duration> overlong_since_;

  mutable std::mutex mutex_;  // Never held for long.
  View view_;
  Duration held_until_{};
  Duration pause_until_{};
  Duration last_life_;
  Epoch above_ = 0;
  Epoch yielded_to_us_ = 0;
};

}  // namespace spur
