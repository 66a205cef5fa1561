#include "controller/standby/standby_link.hpp"

#include "base/log.hpp"
#include "config/controller_identity.hpp"

namespace spur {
namespace {

std::vector<net::Route> routes_to_rivals(Loop& loop, const Contact& contact, std::size_t own_place,
                                         const Keyring& keyring) {
  std::vector<ControllerHost> rivals = controllers_of(contact);
  rivals.erase(rivals.begin() + static_cast<std::ptrdiff_t>(own_place));
  const net::MungeProof munge{
      .socket = contact.munge_socket, .self = net::Role::kAgent, .trusted = trusted_users(contact)};
  std::vector<net::Route> routes;
  routes.reserve(rivals.size());
  for (const ControllerHost& rival : rivals) {
    routes.emplace_back([&loop, &keyring, munge, with_munge = contact.munge, address = address_of(rival),
                         port = contact.controller_port](net::OnDialled done) {
      if (with_munge) return net::dial(loop, address, port, munge, std::move(done));
      if (!keyring.has_key()) return net::arrive(loop, fail("the cluster has no key yet"), std::move(done));
      const net::KeyProof proof{keyring.key().name(), keyring.key().secret(), net::Role::kAgent};
      return net::dial(loop, address, port, proof, std::move(done));
    });
  }
  return routes;
}

}  // namespace

StandbyLink::StandbyLink(Loop& loop, const Contact& contact, std::size_t place, const Keyring& keyring, bool wants_lead,
                         Handlers handlers)
    : handlers_(std::move(handlers)),
      relay_([this](const pb::FromAgent& message) { return send(message); }),
      link_(loop, {.routes = routes_to_rivals(loop, contact, place, keyring), .ask_first = true}, link_handlers()) {
  pb::ControlFromAgent::Standby& self = *introduction_.mutable_control()->mutable_standby();
  self.set_host(controllers_of(contact)[place].name);
  self.set_wants_lead(wants_lead);
}

net::LeaderLink::Handlers StandbyLink::link_handlers() {
  return {
      .on_link =
          [this] {
            send(introduction_);
            handlers_.on_link();
          },
      .on_frame = [this](std::string_view frame) { read(frame); },
      .on_drained = [this] { relay_.link_drained(); },
      .on_lost =
          [this] {
            relay_.link_lost();
            handlers_.on_lost();
          },
      .on_trouble = [](std::size_t /*way*/, const Error& why) { log::debug("another controller: {}", describe(why)); }};
}

std::size_t StandbyLink::send(const pb::FromAgent& message) {
  if (!is_up()) return 0;
  link_.connection()->send(message);
  return link_.connection()->backlog();
}

void StandbyLink::read(std::string_view frame) {
  pb::ToAgent message;
  if (!net::decode(frame, message)) return link_.drop({.message = "it sent a garbled message"});
  if (message.has_welcome()) link_.note_service();
  if (message.has_relayed()) relay_.deliver(message.relayed());
  if (!message.has_control()) return;
  const Status obeyed = handlers_.on_order(message.control());
  if (message.control().tag() == 0) return;
  pb::FromAgent answer;
  answer.mutable_control()->set_tag(message.control().tag());
  if (!obeyed) answer.mutable_control()->set_failure(describe(obeyed.error()));
  send(answer);
}

}  // namespace spur
