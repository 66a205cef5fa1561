// A TCP port on this machine's loopback address that admits only this process's own user.
#pragma once

#include <functional>

#include "base/fd.hpp"
#include "event/loop.hpp"

namespace spur::mpi {

// Whether this process's user has the other end of a loopback connection.
bool is_from_own_user(int socket);

class OwnUserPort {
 public:
  // `listener` is non-blocking, and so are the sockets that it yields.
  OwnUserPort(Loop& loop, UniqueFd listener, std::function<void(UniqueFd)> on_connection);

 private:
  void accept_all();

  UniqueFd listener_;
  Watch watch_;
  std::function<void(UniqueFd)> on_connection_;
};

}  // namespace spur::mpi
