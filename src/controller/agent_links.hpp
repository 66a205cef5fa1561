// The agents that are connected.
//
// Messages leave each link in the order in which they were given. A launch gets its script only when its link has room
// for it, so a thousand tasks of one large script are never in memory a thousand times.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <unordered_map>

#include "cluster/effects.hpp"
#include "controller/payload_cache.hpp"
#include "net/link.hpp"

namespace spur {

class AgentLinks {
 public:
  struct Handlers {
    std::function<void(const AgentLink&, const pb::FromAgent&)> on_message;
    std::function<void(LinkId)> on_drained;
    std::function<void(LinkId)> on_end;  // Not for close().
    std::function<void(const Error&)> on_store_failure;
  };

  AgentLinks(Store& store, Handlers handlers) : payloads_(store), handlers_(std::move(handlers)) {}

  void add(net::Link link);

  // These do nothing for a link that has ended.
  void send(LinkId id, pb::ToAgent message);
  std::size_t backlog(LinkId id) const;
  void close(LinkId id) { links_.erase(id); }

 private:
  struct Agent {
    AgentLink link;
    std::unique_ptr<net::Connection> connection;
    std::deque<pb::ToAgent> unsent;
  };

  void receive(const Agent& agent, std::string_view frame);
  void send_unsent(Agent& agent);
  Status add_payload(pb::ToAgent& message);
  void end(LinkId id);

  PayloadCache payloads_;
  Handlers handlers_;
  std::unordered_map<LinkId, Agent> links_;
  std::uint64_t last_id_ = 0;
};

}  // namespace spur
