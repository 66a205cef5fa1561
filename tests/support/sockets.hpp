// For tests that run a real event loop over real sockets.
#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <functional>
#include <utility>

#include "base/fd.hpp"
#include "base/result.hpp"
#include "event/loop.hpp"

namespace spur::test {

// False if the condition has not come to hold within a time that only a hung test reaches.
[[nodiscard]] inline bool run_until(Loop& loop, const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + Seconds{60};
  Timer look_again(loop);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    look_again.after(Duration{1}, [&] { loop.stop(); });
    loop.run();
  }
  return true;
}

// Lets all that is ready happen, and what follows from it, before a test says that something has not happened.
inline void run_ready(Loop& loop) {
  for (int turn = 0; turn < 100; ++turn) {
    loop.post([&] { loop.stop(); });
    loop.run();
  }
}

inline std::pair<UniqueFd, UniqueFd> socket_pair() {
  std::array<int, 2> ends{};
  SPUR_ASSERT(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0);
  return {UniqueFd(ends[0]), UniqueFd(ends[1])};
}

// A port that the kernel gives to nobody else while this lives, though a listener with SO_REUSEADDR can take it.
class ReservedPort {
 public:
  ReservedPort() : socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    const int yes = 1;
    sockaddr_in address{.sin_family = AF_INET};
    socklen_t size = sizeof(address);
    SPUR_ASSERT(::bind(socket_.get(), reinterpret_cast<sockaddr*>(&address), size) == 0);
    ::setsockopt(socket_.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
    ::getsockname(socket_.get(), reinterpret_cast<sockaddr*>(&address), &size);
    number_ = ntohs(address.sin_port);
  }

  std::uint16_t number() const { return number_; }

 private:
  UniqueFd socket_;
  std::uint16_t number_ = 0;
};

}  // namespace spur::test
