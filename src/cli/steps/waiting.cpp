#include "cli/steps/waiting.hpp"

#include <cerrno>
#include <csignal>
#include <cstring>

namespace spur::cli {

std::vector<int> unless_ignored(std::vector<int> signals) {
  std::erase_if(signals, [](int signal) {
    struct sigaction action {};
    return ::sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
  });
  return signals;
}

Result<pb::Reply> await_reply(ControllerClient& client, pb::Request request, std::optional<Duration> limit) {
  std::optional<Result<pb::Reply>> outcome;
  std::uint64_t tag = 0;
  const auto settle = [&](Result<pb::Reply> result) {
    if (!outcome) outcome = std::move(result);
    client.loop().stop();
  };
  const auto give_up = [&](Error error) {
    if (!outcome) client.withdraw(tag);
    settle(fail(std::move(error)));
  };
  const SignalWatch signals(client.loop(), unless_ignored({SIGHUP, SIGINT, SIGQUIT, SIGTERM}),
                            [&](int signal) { give_up({.message = ::strsignal(signal), .system_error = EINTR}); });
  Timer timer(client.loop());
  if (limit) timer.after(*limit, [&] { give_up({.code = Errc::kBusy, .message = "Requested nodes are busy"}); });
  tag = client.send(std::move(request), ControllerClient::Patience::kEndless, settle);
  while (!outcome) client.loop().run();
  return std::move(*outcome);
}

}  // namespace spur::cli
