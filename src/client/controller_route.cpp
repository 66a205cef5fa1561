#include "client/controller_route.hpp"

#include "base/container_paths.hpp"
#include "config/controller_identity.hpp"
#include "config/membership.hpp"

namespace spur {
namespace {

// So that a command which the first controller answers troubles no other.
constexpr Duration kFirstControllersHeadStart{100};
constexpr Duration kSlowestRedial{2000};
// A takeover is short, and the agent turns commands away until it is over.
constexpr Duration kSlowestRedialWithStandbys{200};

Result<net::Link> dial_here(Loop& loop, const Contact& contact) {
  const auto relay = [&] { return dial_daemon_here(loop, net::Role::kAgent, contact); };
  if (contact.container_node || !controller_is_here(contact)) return relay();
  Result<net::Link> link = dial_daemon_here(loop, net::Role::kController, contact);
  // With no host configured, an agent may have been told of a controller elsewhere.
  if (link || contact.host) return link;
  Result<net::Link> relayed = relay();
  return relayed ? std::move(relayed) : std::move(link);
}

std::unique_ptr<net::Pending> dial_with_munge(Loop& loop, const Contact& contact, std::size_t place,
                                              net::OnDialled done) {
  return net::dial(loop, address_of(controllers_of(contact)[place]), contact.controller_port,
                   net::MungeProof{.socket = contact.munge_socket, .trusted = trusted_users(contact)}, std::move(done));
}

std::unique_ptr<net::Pending> dial_nearest(Loop& loop, const Contact& contact, net::OnDialled done) {
  Result<net::Link> link = dial_here(loop, contact);
  if (link || !contact.host || !contact.munge || (controller_is_here(contact) && !contact.standbys.empty())) {
    return net::arrive(loop, std::move(link), std::move(done));
  }
  return dial_with_munge(loop, contact, 0, std::move(done));
}

}  // namespace

Result<net::Link> dial_daemon_here(Loop& loop, net::Role daemon, const Contact& contact, net::Role self,
                                   std::optional<std::uint16_t> other_port) {
  if (contact.container_node) return net::dial_file(loop, container_paths::kAgentSocket, self);
  const std::uint16_t port =
      other_port.value_or(daemon == net::Role::kController ? contact.controller_port : contact.agent_port);
  // Looking SlurmUser up can take longer than the whole request, so it waits until it would make a difference.
  Result<net::Link> link = net::dial_local(loop, daemon, port, self, {0, ::geteuid()});
  if (link || link.error().code != Errc::kDenied || !contact.user) return link;
  return net::dial_local(loop, daemon, port, self, trusted_users(contact));
}

std::unique_ptr<net::Pending> dial_controller_directly(Loop& loop, const Contact& contact, std::size_t place,
                                                       net::OnDialled done) {
  if (place == own_controller_place(contact)) {
    return net::arrive(loop, dial_daemon_here(loop, net::Role::kController, contact), std::move(done));
  }
  if (!contact.joined) return dial_with_munge(loop, contact, place, std::move(done));
  const Result<pb::Keys> keys = load_member_keys();
  if (!keys) return net::arrive(loop, fail(keys.error()), std::move(done));
  const pb::Key& key = *keys->keys().rbegin();
  return net::dial(loop, address_of(controllers_of(contact)[place]), contact.controller_port,
                   net::KeyProof{key.name(), key.secret()}, [done = std::move(done)](Result<net::Link> link) {
                     if (!link && link.error().code == Errc::kDenied) link = fail(key_not_taken());
                     done(std::move(link));
                   });
}

bool is_this_node(const Contact& contact, const std::string& name, const pb::NodeContact& node) {
  return contact.container_node ? name == *contact.container_node : node.host() == short_host_name();
}

std::unique_ptr<net::Pending> dial_node(Loop& loop, const Contact& contact, const std::string& name,
                                        const pb::NodeContact& node, net::KeyProof key, const net::OnDialled& done) {
  const auto port = static_cast<std::uint16_t>(node.port());
  if (!is_this_node(contact, name, node)) return net::dial(loop, node.address(), port, std::move(key), done);
  done(dial_daemon_here(loop, net::Role::kAgent, contact, net::Role::kStream, port));
  return nullptr;
}

net::LeaderLink::Plan plan_routes(Loop& loop, const Contact& contact) {
  std::vector<net::Route> routes{[&](net::OnDialled done) { return dial_nearest(loop, contact, std::move(done)); }};
  if (contact.standbys.empty()) return {.routes = std::move(routes), .slowest_redial = kSlowestRedial};
  const std::optional<std::size_t> own_place = own_controller_place(contact);
  for (std::size_t place = 0; contact.munge && place <= contact.standbys.size(); ++place) {
    if (place == own_place.value_or(0)) continue;
    routes.emplace_back(
        [&, place](net::OnDialled done) { return dial_with_munge(loop, contact, place, std::move(done)); });
  }
  if (own_place && !contact.munge) {
    routes.emplace_back([&](net::OnDialled done) {
      return net::arrive(loop, dial_daemon_here(loop, net::Role::kAgent, contact), std::move(done));
    });
  }
  return {std::move(routes), true, kFirstControllersHeadStart, kSlowestRedialWithStandbys};
}

}  // namespace spur
