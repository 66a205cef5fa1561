// Starts one of this machine's daemons unless it is there, and stops it again unless keep() is called.
#pragma once

#include <functional>

#include "cli/up/local_daemon.hpp"
#include "client/controller_client.hpp"
#include "net/link.hpp"

namespace spur::cli {

class Starter {
 public:
  Starter(const std::filesystem::path& root, std::string program, net::Role role)
      : daemon_(root, std::move(program)), role_(role) {}
  Starter(const Starter&) = delete;
  ~Starter();

  Status start(ControllerClient& client);
  // Fails as soon as a daemon that it started ends.
  Status wait_until(const std::function<bool()>& condition) const;
  // True if it had to be started.
  bool keep() { return std::exchange(process_, std::nullopt).has_value(); }

 private:
  Error why_not_up() const;

  LocalDaemon daemon_;
  net::Role role_;
  std::optional<Process> process_;
};

}  // namespace spur::cli
