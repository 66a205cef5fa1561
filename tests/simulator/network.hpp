// Stream sockets between pretend processes. Bytes arrive late, in pieces and in order, or else the stream breaks.
#pragma once

#include <deque>
#include <string>
#include <utility>

#include "base/fd.hpp"
#include "simulator/world.hpp"

namespace spur::sim {

class Network {
 public:
  // No real descriptor is this high.
  static constexpr int kFirstDescriptor = 1 << 24;

  explicit Network(World& world);
  ~Network();
  static Network& current() { return *current_; }

  std::pair<UniqueFd, UniqueFd> socket_pair(Host& one, Host& other);
  UniqueFd listener(Host& host);
  // Nothing if the listener has been closed.
  UniqueFd connect(int listener);
  // Breaks every stream between this host and another, and loses what was on its way.
  void reset_streams(const Host& host);

  // The system calls, with errno.
  ssize_t send(int fd, std::string_view bytes);
  ssize_t receive(int fd, char* buffer, std::size_t size);
  int accept(int fd);
  void close(int fd);
  void when_readable(int fd, Callback wake_up);

 private:
  struct Socket {
    Host* host = nullptr;
    int peer = -1;
    std::deque<std::string> on_the_way;  // To the peer. An empty piece is the close.
    std::string arrived;
    std::deque<int> callers;
    bool at_end = false;
    int error = 0;
    bool closed = false;
    Callback wake;
  };

  Socket& socket(int fd) { return sockets_.at(fd - kFirstDescriptor); }
  int open(Host& host);
  void put(int fd, std::string piece);
  void carry_soon(int fd, Duration most);
  void carry(int fd);
  void fail(int fd, int error);
  static void wake(Socket& socket);

  static Network* current_;
  World& world_;
  std::deque<Socket> sockets_;
};

}  // namespace spur::sim
