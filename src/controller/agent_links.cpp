#include "controller/agent_links.hpp"

namespace spur {
namespace {

constexpr std::size_t kMostLinkBacklog = 1U << 20U;

}  // namespace

void AgentLinks::add(net::Link link) {
  const LinkId id{++last_id_};
  Agent& agent = links_[id];
  agent.link = {.id = id, .uid = *link.peer.uid, .address = std::move(link.peer.address)};
  agent.connection = std::move(link.connection);
  agent.connection->start({.on_frame = [this, &agent](std::string_view frame) { receive(agent, frame); },
                           .on_close = [this, id](net::Closure /*closure*/) { end(id); },
                           .on_drained =
                               [this, &agent] {
                                 send_unsent(agent);
                                 handlers_.on_drained(agent.link.id);
                               }});
}

void AgentLinks::receive(const Agent& agent, std::string_view frame) {
  pb::FromAgent message;
  if (net::decode(frame, message)) return handlers_.on_message(agent.link, message);
  log::warning("dropped the agent at '{}': it sent something that is not a message", agent.link.address);
  end(agent.link.id);
}

void AgentLinks::send(LinkId id, pb::ToAgent message) {
  const auto found = links_.find(id);
  if (found == links_.end()) return;
  found->second.unsent.push_back(std::move(message));
  send_unsent(found->second);
}

void AgentLinks::send_unsent(Agent& agent) {
  while (!agent.unsent.empty() && agent.connection->backlog() <= kMostLinkBacklog) {
    if (const Status added = add_payload(agent.unsent.front()); !added)
      return handlers_.on_store_failure(added.error());
    agent.connection->send(agent.unsent.front());
    agent.unsent.pop_front();
  }
}

Status AgentLinks::add_payload(pb::ToAgent& message) {
  if (!message.order().has_launch()) return {};
  pb::Launch& launch = *message.mutable_order()->mutable_launch();
  const pb::JobRecord& job = launch.job();
  if (launch.node_index() != 0 || job.spec().kind() != pb::JobSpec::BATCH || job.payload() == 0) return {};
  *launch.mutable_payload() = SPUR_TRY(payloads_.get(job.payload()));
  return {};
}

std::size_t AgentLinks::backlog(LinkId id) const {
  const auto found = links_.find(id);
  return found == links_.end() ? 0 : found->second.connection->backlog();
}

void AgentLinks::end(LinkId id) {
  close(id);
  handlers_.on_end(id);
}

}  // namespace spur
