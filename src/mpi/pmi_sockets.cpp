#include "mpi/pmi_sockets.hpp"

#include <sys/socket.h>

#include <array>
#include <cerrno>

#include "base/file.hpp"

namespace spur::mpi {

void PmiSockets::add(UniqueFd socket, std::optional<std::uint32_t> rank) {
  const auto added = sockets_.emplace(sockets_.end(), loop_, std::move(socket));
  added->client->rank = rank;
  // An answer is short, and its rank is waiting for it.
  added->client->write = [fd = added->fd.get()](std::string_view text) { static_cast<void>(write_all(fd, text)); };
  read(added);
}

void PmiSockets::catch_up(std::uint32_t rank) {
  for (auto next = sockets_.begin(); next != sockets_.end();) {
    if (const auto socket = next++; socket->client->rank == rank) read(socket);
  }
}

void PmiSockets::read(std::list<Socket>::iterator socket) {
  std::array<char, 8192> buffer;
  ssize_t count = 0;
  while ((count = ::recv(socket->fd.get(), buffer.data(), buffer.size(), MSG_DONTWAIT)) > 0) {
    const Status heard = server_.receive(socket->client, {buffer.data(), static_cast<std::size_t>(count)});
    if (heard) continue;
    if (socket->client->rank) world_.abort(*socket->client->rank, 1, heard.error().message);
    break;
  }
  if (count < 0 && errno == EAGAIN) return socket->watch.when_readable([this, socket] { read(socket); });
  socket->client->write = [](std::string_view /*text*/) {};  // A fence may still hold the client.
  sockets_.erase(socket);
}

}  // namespace spur::mpi
