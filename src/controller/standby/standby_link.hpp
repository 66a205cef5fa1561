// A standby's link to the leader, which it holds as a login machine would. Over it the leader learns that the standby
// is there, and hands over to it; and commands on this machine that have no other way go through it.
#pragma once

#include <functional>

#include "controller/membership/keyring.hpp"
#include "model/contact.hpp"
#include "net/leader_link.hpp"
#include "net/relay.hpp"

namespace spur {

class StandbyLink {
 public:
  struct Handlers {
    Callback on_link;
    Callback on_lost;
    // An error is the answer, where the order asks for one.
    std::function<Status(const pb::ControlToAgent&)> on_order;
  };

  // `place` is this controller's among several.
  StandbyLink(Loop& loop, const Contact& contact, std::size_t place, const Keyring& keyring, bool wants_lead,
              Handlers handlers);

  bool is_up() const { return link_.connection() != nullptr; }
  void dial_now() { link_.dial_now(); }
  void relay(net::Link command) { relay_.admit(std::move(command)); }

 private:
  net::LeaderLink::Handlers link_handlers();
  std::size_t send(const pb::FromAgent& message);
  void read(std::string_view frame);

  Handlers handlers_;
  pb::FromAgent introduction_;
  net::Relay relay_;
  net::LeaderLink link_;
};

}  // namespace spur
