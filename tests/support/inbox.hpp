// Keeps all that a connection delivers.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "net/connection.hpp"

namespace spur::test {

struct Inbox {
  explicit Inbox(net::Connection& connection) {
    connection.start({.on_frame = [this](std::string_view frame) { frames.emplace_back(frame); },
                      .on_close = [this](net::Closure how) { closure = how; },
                      .on_drained = [this] { ++drains; }});
  }

  std::vector<std::string> frames;
  std::optional<net::Closure> closure;
  int drains = 0;
};

}  // namespace spur::test
