#include "mpi/own_user.hpp"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <array>
#include <optional>

namespace spur::mpi {
namespace {

// TCP has no SO_PEERCRED, but the other end is on this machine, so the kernel can be asked about it: sock_diag(7).
std::optional<uid_t> owner_of_other_end(int socket) {
  sockaddr_in ours{};
  sockaddr_in theirs{};
  socklen_t size = sizeof ours;
  if (::getsockname(socket, reinterpret_cast<sockaddr*>(&ours), &size) != 0) return std::nullopt;
  if (::getpeername(socket, reinterpret_cast<sockaddr*>(&theirs), &size) != 0) return std::nullopt;

  const struct {
    nlmsghdr header;
    inet_diag_req_v2 body;
  } question{{.nlmsg_len = sizeof question, .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST},
             {.sdiag_family = AF_INET,
              .sdiag_protocol = IPPROTO_TCP,
              .idiag_states = ~0U,
              .id = {.idiag_sport = theirs.sin_port,
                     .idiag_dport = ours.sin_port,
                     .idiag_src = {theirs.sin_addr.s_addr},
                     .idiag_dst = {ours.sin_addr.s_addr},
                     .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}}};
  struct {
    nlmsghdr header;
    inet_diag_msg body;
  } answer{};
  const UniqueFd kernel(::socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
  if (::send(kernel.get(), &question, sizeof question, 0) < 0 ||
      ::recv(kernel.get(), &answer, sizeof answer, 0) != sizeof answer) {
    return std::nullopt;
  }
  // A socket that its process has closed is shown as root's.
  if (answer.header.nlmsg_type != SOCK_DIAG_BY_FAMILY || answer.body.idiag_state != TCP_ESTABLISHED)
    return std::nullopt;
  return answer.body.idiag_uid;
}

}  // namespace

bool is_from_own_user(int socket) { return owner_of_other_end(socket) == ::geteuid(); }

OwnUserPort::OwnUserPort(Loop& loop, UniqueFd listener, std::function<void(UniqueFd)> on_connection)
    : listener_(std::move(listener)), watch_(loop, listener_.get()), on_connection_(std::move(on_connection)) {
  watch_.when_readable([this] { accept_all(); });
}

void OwnUserPort::accept_all() {
  while (UniqueFd socket{::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)}) {
    const int on = 1;
    ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    if (is_from_own_user(socket.get())) on_connection_(std::move(socket));
  }
  watch_.when_readable([this] { accept_all(); });
}

}  // namespace spur::mpi
