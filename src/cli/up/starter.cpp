#include "cli/up/starter.hpp"

#include "client/controller_route.hpp"
#include "config/site_files.hpp"

namespace spur::cli {
namespace {

constexpr Seconds kStartTime{60};
constexpr Duration kStartCheck{10};

}  // namespace

Starter::~Starter() {
  if (process_) daemon_.stop();
}

Status Starter::start(ControllerClient& client) {
  const auto dial = [&] { return dial_daemon_here(client.loop(), role_, client.contact()); };
  const Result<net::Link> link = dial();
  if (link) return {};
  if (link.error().code == Errc::kDenied) {
    return fail(Error{.message = fmt::format("another user's {} is running on this machine", daemon_.program()),
                      .cause = link.error().message,
                      .cure = "set SPUR_CONF to a file with a SlurmctldPort and a SlurmdPort of your own"});
  }
  std::vector<std::string> options;
  if (const std::optional<std::string> path = find_config()) options = {"-f", std::filesystem::absolute(*path)};
  process_ = SPUR_TRY(daemon_.start(std::move(options)));
  return wait_until([&] { return dial().has_value(); });
}

Status Starter::wait_until(const std::function<bool()>& condition) const {
  const auto deadline = std::chrono::steady_clock::now() + kStartTime;
  while (!condition()) {
    if (!process_) ::usleep(std::chrono::microseconds{kStartCheck}.count());
    if ((process_ && process_->ends_within(kStartCheck)) || std::chrono::steady_clock::now() > deadline) {
      return fail(why_not_up());
    }
  }
  return {};
}

Error Starter::why_not_up() const {
  std::string message = fmt::format("{} did not come up", daemon_.program());
  if (!process_) {
    return {.message = std::move(message),
            .cure = fmt::format("see its log, which under systemd is `journalctl -u {}`", daemon_.program())};
  }
  return {.message = std::move(message),
          .cause = daemon_.last_log_line(),
          .cure = fmt::format("its log is {}", daemon_.log())};
}

}  // namespace spur::cli
