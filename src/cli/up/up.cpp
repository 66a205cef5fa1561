#include "cli/up/up.hpp"

#include "base/state_folder.hpp"
#include "cli/up/own_place.hpp"
#include "config/controller_identity.hpp"
#include "config/membership.hpp"
#include "config/site_files.hpp"

namespace spur::cli {
namespace {

Result<int> bring_agent_up(const Invocation& invocation, ControllerClient& client,
                           const std::optional<pb::Membership>& membership) {
  if (!membership) {
    return fail(Error{.message = fmt::format("this machine belongs to the cluster of {}", *client.contact().host),
                      .cause = client.contact().joined ? "root has joined it" : *find_config() + " says so",
                      .cure = "start spurd to join it, or set SPUR_CONF=/dev/null for a cluster of your own"});
  }
  const std::filesystem::path root = SPUR_TRY(default_state_root());
  const UniqueFd lock = SPUR_TRY(lock_state_root(root));
  Starter agent(root, "spurd", net::Role::kAgent);
  SPUR_CHECK(agent.start(client));
  const Place place = SPUR_TRY(await_place(client, agent, membership->login()));
  announce(invocation, agent.keep() ? "Spur is up on" : "Spur is already up on", place);
  return 0;
}

}  // namespace

Result<int> bring_up(const Invocation& invocation) {
  const std::unique_ptr<ControllerClient> client = SPUR_TRY(ControllerClient::open());
  const std::optional<pb::Membership> membership = SPUR_TRY(load_membership());
  if (membership || !controller_is_here(client->contact())) return bring_agent_up(invocation, *client, membership);
  const std::filesystem::path root = SPUR_TRY(default_state_root());
  const UniqueFd lock = SPUR_TRY(lock_state_root(root));
  Starter controller(root, "spurctld", net::Role::kController);
  Starter agent(root, "spurd", net::Role::kAgent);
  SPUR_CHECK(controller.start(*client));
  SPUR_CHECK(
      controller.wait_until([&] { return find_place(*client, true).has_value(); }));  // It listens before it loads.
  SPUR_CHECK(agent.start(*client));
  const Place place = SPUR_TRY(await_place(*client, agent, false));
  const bool started_controller = controller.keep();
  announce(invocation, agent.keep() || started_controller ? "Spur is up on" : "Spur is already up on", place);
  return 0;
}

Result<int> bring_down(const Invocation& invocation) {
  const std::filesystem::path root = SPUR_TRY(default_state_root());
  const UniqueFd lock = SPUR_TRY(lock_state_root(root));
  const bool stopped_agent = SPUR_TRY(LocalDaemon(root, "spurd").stop());
  const bool stopped_controller = SPUR_TRY(LocalDaemon(root, "spurctld").stop());
  if (stopped_agent || stopped_controller) {
    fmt::print("Spur is down. Running jobs go on, and `spur up` brings the queue back.\n");
  } else {
    print_notice(invocation, "nothing that `spur up` started is running");
  }
  return 0;
}

}  // namespace spur::cli
