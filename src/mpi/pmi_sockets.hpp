// The sockets on which a node's ranks speak PMI.
#pragma once

#include <list>

#include "base/fd.hpp"
#include "event/loop.hpp"
#include "mpi/pmi_server.hpp"

namespace spur::mpi {

class PmiSockets {
 public:
  PmiSockets(Loop& loop, World& world) : loop_(loop), world_(world), server_(world) {}

  void add(UniqueFd socket, std::optional<std::uint32_t> rank);

  // Takes in all that has been said so far. A rank may abort and exit without waiting for an answer.
  void catch_up(std::uint32_t rank);

 private:
  struct Socket {
    Socket(Loop& loop, UniqueFd descriptor) : fd(std::move(descriptor)), watch(loop, fd.get()) {}
    UniqueFd fd;
    Watch watch;
    PmiServer::Client client = std::make_shared<PmiClient>();
  };

  void read(std::list<Socket>::iterator socket);

  Loop& loop_;
  World& world_;
  PmiServer server_;
  std::list<Socket> sockets_;
};

}  // namespace spur::mpi
