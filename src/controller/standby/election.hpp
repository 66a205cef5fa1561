// A controller whose state is in a shared database. It stands by, leads for a term, and stands by again.
//
// This is the side of that which lives on the scheduler's thread.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "controller/standby/lease_thread.hpp"
#include "controller/standby/standby_link.hpp"
#include "controller/standby/waiting_callers.hpp"

namespace spur {

class Election {
 public:
  struct Handlers {
    // `after_another` says that some other controller may have led since this one started or last did.
    std::function<Status(Store&, bool after_another)> on_lead;
    Callback on_term_end;  // The store is about to go.
    Callback on_stop;
    WaitingCallers::Notify notice_for;
  };

  // `place` is this controller's among the SlurmctldHost lines, and `host` is its machine.
  Election(Loop& loop, SharedDatabase& database, const Contact& contact, std::size_t place, const std::string& host,
           Keyring& keyring, Handlers handlers);

  // Fails for a database that will never do. One that is away is waited for.
  Status start();
  // Lets the next leader begin while this process is still ending.
  void resign();

  // Whether the state that was last loaded may be spoken from.
  bool leads() const { return term_ && leadership_.holds(*term_); }
  Epoch epoch() const { return term_ ? term_->epoch : 0; }
  std::string why_not_leading() const;  // To follow "the controller".

  // For callers that come while it does not lead.
  void keep_waiting(net::Link link);
  std::vector<net::Link> take_waiting() { return waiting_callers_.take_all(); }

  // These end the term. on_term_end comes later, from the loop.
  void begin_afresh(Epoch above = 0);
  void make_way();

 private:
  void follow();
  void report(const std::optional<Error>& trouble);
  void adopt_keyring(const std::string& keyring);
  Status lead(const Leadership::View& view);
  void stand_by();
  Status obey(const pb::ControlToAgent& order);
  bool needs_relay(const net::Peer& peer) const;
  void show_life();

  Loop& loop_;
  const Contact& contact_;
  const std::size_t place_;
  Keyring& keyring_;
  Handlers handlers_;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();  // Since a post cannot be taken back.

  Leadership leadership_;
  std::optional<LeaseThread> thread_;
  std::shared_ptr<const Term> term_;
  Epoch last_epoch_ = 0;
  std::optional<Error> trouble_;
  bool is_starting_ = true;
  WaitingCallers waiting_callers_;
  std::optional<StandbyLink> standby_;
  Timer life_;
};

}  // namespace spur
