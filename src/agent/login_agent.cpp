#include "agent/login_agent.hpp"

namespace spur::agent {

LoginAgent::LoginAgent(Loop& loop, const Setup& setup)
    : loop_(loop),
      port_(setup.port),
      link_(loop, setup.contact, setup.spool,
            {.introduction =
                 [name = setup.name] {
                   pb::FromAgent message;
                   message.mutable_control()->set_login_host(name);
                   return message;
                 },
             .on_message =
                 [this](pb::ToAgent& message) {
                   if (message.has_relayed()) relay_.deliver(message.relayed());
                 },
             .on_drained = [this] { relay_.link_drained(); },
             .on_lost = [this] { relay_.link_lost(); }}),
      relay_([this](const pb::FromAgent& message) {
        link_.send(message);
        return link_.backlog();
      }) {}

Status LoginAgent::listen() {
  const auto admit = [this](net::Link link) {
    if (link.peer.role == net::Role::kCommand && link_.welcomed()) relay_.admit(std::move(link));
  };
  listener_ =
      SPUR_TRY(net::listen(loop_, {.self = net::Role::kAgent, .port = port_, .local_only = true, .on_link = admit}));
  return {};
}

}  // namespace spur::agent
