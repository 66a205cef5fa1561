#include "cli/local/up.hpp"

#include <cstdio>
#include <functional>

#include "base/host.hpp"
#include "base/state_folder.hpp"
#include "cli/controller_client.hpp"
#include "cli/controller_route.hpp"
#include "cli/local/local_daemon.hpp"
#include "config/controller_identity.hpp"
#include "config/site_files.hpp"

namespace spur::cli {
namespace {

constexpr Seconds kStartTime{60};
constexpr Duration kStartCheck{10};

// Starts one daemon unless it is there, and stops it again unless keep() is called.
class Starter {
 public:
  Starter(const std::filesystem::path& root, std::string program, net::Role role)
      : daemon_(root, std::move(program)), role_(role) {}
  Starter(const Starter&) = delete;
  ~Starter() {
    if (process_) daemon_.stop();
  }

  Status start(ControllerClient& client) {
    const Result<net::Link> link = dial(client);
    if (link) return {};
    if (link.error().code == Errc::kDenied) {
      return fail(Error{.message = fmt::format("another user's {} is running on this machine", daemon_.program()),
                        .cause = link.error().message,
                        .cure = "set SPUR_CONF to a file with a SlurmctldPort and a SlurmdPort of your own"});
    }
    std::vector<std::string> options;
    if (const std::optional<std::string> path = find_config()) options = {"-f", std::filesystem::absolute(*path)};
    process_ = SPUR_TRY(daemon_.start(std::move(options)));
    return wait_until([&] { return dial(client).has_value(); });
  }

  // Fails as soon as the daemon ends.
  Status wait_until(const std::function<Result<bool>()>& condition) const {
    const auto deadline = std::chrono::steady_clock::now() + kStartTime;
    while (!SPUR_TRY(condition())) {
      if (!process_) ::usleep(std::chrono::microseconds{kStartCheck}.count());
      if ((process_ && process_->ends_within(kStartCheck)) || std::chrono::steady_clock::now() > deadline) {
        return fail(Error{.message = fmt::format("{} did not come up", daemon_.program()),
                          .cause = daemon_.last_log_line(),
                          .cure = fmt::format("its log is {}", daemon_.log())});
      }
    }
    return {};
  }

  // True if it had to be started.
  bool keep() { return std::exchange(process_, std::nullopt).has_value(); }

 private:
  Result<net::Link> dial(ControllerClient& client) const {
    return dial_daemon_here(client.loop(), role_, client.contact());
  }

  LocalDaemon daemon_;
  net::Role role_;
  std::optional<Process> process_;
};

// This machine's node, once its agent has registered with this run of the controller.
Result<std::optional<pb::NodeInfo>> find_own_node(ControllerClient& client) {
  pb::Request request;
  request.mutable_list_nodes()->set_with_hidden(true);
  const pb::Reply reply = SPUR_TRY(client.call(request));
  for (const pb::NodeInfo& node : reply.nodes().nodes()) {
    const bool is_here = node.record().host() == short_host_name();
    if (is_here && node.responding() && node.agent_start_time() != 0) return node;
  }
  return std::nullopt;
}

void describe_node(const Invocation& invocation, const pb::NodeInfo& node, bool started) {
  const pb::NodeRecord& record = node.record();
  fmt::print("Spur is {}up on {}: {} CPUs, {} MB, {} GPUs\n", started ? "" : "already ", record.name(),
             node.hardware().cpus(), node.hardware().memory_mb(), node.hardware().gpus_size());
  std::fflush(stdout);
  if (!record.drained() && !record.down()) return;
  print_hint(invocation, fmt::format("the node takes no jobs: {}", record.outage().reason()));
  print_hint(invocation, fmt::format("`spur scontrol update NodeName={} State=RESUME` returns it", record.name()));
}

}  // namespace

Result<int> bring_up(const Invocation& invocation) {
  const std::unique_ptr<ControllerClient> client = SPUR_TRY(ControllerClient::open());
  if (!controller_is_here(client->contact())) {
    return fail(Error{.message = fmt::format("this machine belongs to the cluster of {}", *client->contact().host),
                      .cause = fmt::format("{} says so", *find_config()),
                      .cure = "start spurd to join it, or set SPUR_CONF=/dev/null for a cluster of your own"});
  }
  const std::filesystem::path root = SPUR_TRY(default_state_root());
  const UniqueFd lock = SPUR_TRY(lock_state_root(root));
  Starter controller(root, "spurctld", net::Role::kController);
  Starter agent(root, "spurd", net::Role::kAgent);
  SPUR_CHECK(controller.start(*client));
  SPUR_CHECK(controller.wait_until([&] { return find_own_node(*client).has_value(); }));  // It listens before it loads.
  SPUR_CHECK(agent.start(*client));
  std::optional<pb::NodeInfo> node;
  SPUR_CHECK(agent.wait_until([&]() -> Result<bool> {
    node = SPUR_TRY(find_own_node(*client));
    return node.has_value();
  }));
  const bool started_controller = controller.keep();
  describe_node(invocation, *node, agent.keep() || started_controller);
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
