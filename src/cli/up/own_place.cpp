#include "cli/up/own_place.hpp"

#include <cstdio>

#include "base/host.hpp"

namespace spur::cli {

std::optional<Place> find_place(ControllerClient& client, bool login) {
  pb::Request request;
  request.mutable_list_nodes()->set_with_hidden(true);
  const Result<pb::Reply> reply = client.call(request);
  if (!reply) return std::nullopt;
  if (login) return Place{};
  for (const pb::NodeInfo& node : reply->nodes().nodes()) {
    const bool is_here = node.record().host() == short_host_name();
    if (is_here && node.responding() && node.agent_start_time() != 0) return Place{node};
  }
  return std::nullopt;
}

Result<Place> await_place(ControllerClient& client, const Starter& agent, bool login) {
  std::optional<Place> place;
  SPUR_CHECK(agent.wait_until([&] {
    place = find_place(client, login);
    return place.has_value();
  }));
  return *place;
}

void announce(const Invocation& invocation, std::string_view opening, const Place& place) {
  if (!place.node) return fmt::print("{} {}: a login machine\n", opening, short_host_name());
  const pb::NodeRecord& record = place.node->record();
  const pb::Hardware& hardware = place.node->hardware();
  fmt::print("{} {}: {} CPUs, {} MB, {} GPUs\n", opening, record.name(), hardware.cpus(), hardware.memory_mb(),
             hardware.gpus_size());
  std::fflush(stdout);
  if (!record.drained() && !record.down()) return;
  print_hint(invocation, fmt::format("the node takes no jobs: {}", record.outage().reason()));
  print_hint(invocation, fmt::format("`spur scontrol update NodeName={} State=RESUME` returns it", record.name()));
}

}  // namespace spur::cli
