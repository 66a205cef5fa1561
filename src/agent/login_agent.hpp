// The daemon of a machine that runs no jobs: it carries the requests of that machine's commands, and opens no port.
#pragma once

#include <memory>

#include "agent/controller_link.hpp"
#include "agent/options.hpp"
#include "net/relay.hpp"

namespace spur::agent {

class LoginAgent {
 public:
  LoginAgent(Loop& loop, const Setup& setup);

  Status listen();

 private:
  Loop& loop_;
  std::uint16_t port_;
  ControllerLink link_;
  net::Relay relay_;
  std::unique_ptr<net::Listener> listener_;
};

}  // namespace spur::agent
