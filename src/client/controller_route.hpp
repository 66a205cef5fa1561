// How a command reaches a controller: its local socket, else the local agent's relay, else TLS with MUNGE.
#pragma once

#include <memory>

#include "model/site.hpp"
#include "net/leader_link.hpp"
#include "proto/job.pb.h"

namespace spur {

// The local socket of this machine's controller or agent, if it runs as root, SlurmUser or ourselves.
Result<net::Link> dial_daemon_here(Loop& loop, net::Role daemon, const Contact& contact,
                                   net::Role self = net::Role::kCommand,
                                   std::optional<std::uint16_t> other_port = std::nullopt);

// To the one at that place among the controllers, past any agent: by its local socket, with this machine's key if it
// has joined with a token, and else with MUNGE.
std::unique_ptr<net::Pending> dial_controller_directly(Loop& loop, const Contact& contact, std::size_t place,
                                                       net::OnDialled done);

// All the ways that may lead to the leader. `contact` must outlive them.
net::LeaderLink::Plan plan_routes(Loop& loop, const Contact& contact);

// Dials a node's agent for a stream: on this machine as this user, and elsewhere with the key. The result is null if
// `done` has been called already.
std::unique_ptr<net::Pending> dial_node(Loop& loop, const Contact& contact, const std::string& name,
                                        const pb::NodeContact& node, net::KeyProof key, const net::OnDialled& done);

bool is_this_node(const Contact& contact, const std::string& name, const pb::NodeContact& node);

}  // namespace spur
