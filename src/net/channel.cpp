#include "net/channel.hpp"

#include <endian.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

namespace spur::net {
namespace {

constexpr std::size_t kLengthBytes = sizeof(std::uint32_t);
// A frame that is longer than this draws on its user's allowance, and an idle connection keeps room for two such.
constexpr std::size_t kChunkBytes = 64U << 10U;
// This is the most that one connection reads before the others get their turn.
constexpr std::size_t kMostReadBytes = 256U << 10U;

// EPIPE comes only after the other process has closed its end. On one machine, so does a reset.
Closure closure_for(int error, int socket) {
  if (error != ECONNRESET) return error == 0 || error == EPIPE ? Closure::kByPeer : Closure::kBroken;
  int domain = AF_UNSPEC;
  socklen_t size = sizeof domain;
  const bool is_local = ::getsockopt(socket, SOL_SOCKET, SO_DOMAIN, &domain, &size) == 0 && domain == AF_UNIX;
  return is_local ? Closure::kByPeer : Closure::kReset;
}

// Removes the first `done` bytes, but only when moving the rest costs no more than reading those did.
void discard_front(std::string& buffer, std::size_t& done) {
  if (done == 0 || done < buffer.size() - done) return;
  buffer.erase(0, std::exchange(done, 0));
  if (buffer.empty() && buffer.capacity() > 2 * kChunkBytes) buffer.shrink_to_fit();
}

}  // namespace

std::unique_ptr<Connection> plain_connection(Loop& loop, UniqueFd socket) {
  return std::make_unique<Channel>(loop, std::move(socket));
}

Channel::Channel(Loop& loop, UniqueFd socket, std::unique_ptr<Tls> tls)
    : loop_(loop), socket_(std::move(socket)), watch_(loop, socket_.get()), tls_(std::move(tls)) {
  if (tls_) flush();
}

Channel::~Channel() {
  write_some();
  reserve(0);
}

void Channel::start(Handlers handlers) {
  handlers_ = std::make_shared<const Handlers>(std::move(handlers));
  pump_soon();
}

void Channel::resume() {
  if (std::exchange(paused_, false)) pump_soon();
}

void Channel::pump_soon() {
  loop_.post([alive = std::weak_ptr(alive_), this] {
    if (!alive.expired()) pump();
  });
}

void Channel::pump() {
  if (!deliver()) return;
  receive();
  if (deliver()) watch_.when_readable([this] { pump(); });
}

void Channel::receive() {
  discard_front(*input_, consumed_);
  // This is not on the stack, which a user's limit may keep small.
  thread_local const auto kRoom = std::make_unique_for_overwrite<std::array<char, kMostReadBytes>>();
  std::array<char, kMostReadBytes>& chunk = *kRoom;
  // A peer that has yet to prove who it is may send only short frames, and gets little memory.
  const ssize_t count =
      ::recv(socket_.get(), chunk.data(), std::clamp(max_frame_, kChunkBytes, chunk.size()), MSG_DONTWAIT);
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
  if (count <= 0) {
    // A socket reports its error once, and a send may have been the one to get it.
    const int error = count == 0 ? send_error_ : errno;
    const Closure closure = closure_for(error, socket_.get());
    errno = error != 0 ? error : ECONNRESET;
    Error fault = fail_errno("the connection ended").value();
    fault.code = Errc::kUnreachable;
    end_input(closure, std::move(fault));
  } else if (!tls_) {
    input_->append(chunk.data(), count);
  } else {
    const Status decrypted = tls_->decrypt({chunk.data(), static_cast<std::size_t>(count)}, *input_);
    flush();
    if (!decrypted) end_input(Closure::kBroken, decrypted.error());
  }
}

// True if the channel still exists, and wants more bytes.
bool Channel::deliver() {
  const std::weak_ptr alive = alive_;
  const std::shared_ptr<std::string> input = input_;
  if (on_secure_ && tls_->established()) std::exchange(on_secure_, nullptr)();
  while (!alive.expired() && listening()) {
    const std::shared_ptr<const Handlers> handlers = handlers_;
    if (const std::optional<std::string_view> frame = next_frame()) {
      if (handlers->on_frame) handlers->on_frame(*frame);
    } else if (closure_) {
      close_reported_ = true;
      if (handlers->on_close) handlers->on_close(*closure_);
    } else {
      return true;
    }
  }
  return false;
}

std::optional<std::string_view> Channel::next_frame() {
  const std::string_view unread = std::string_view(*input_).substr(consumed_);
  if (unread.size() < kLengthBytes) return std::nullopt;
  std::uint32_t size = 0;
  std::memcpy(&size, unread.data(), kLengthBytes);
  size = be32toh(size);
  if (size > max_frame_) {
    end_input(Closure::kBroken,
              {.code = Errc::kDenied, .message = fmt::format("a frame of {} bytes is too long", size)});
    return std::nullopt;
  }
  if (unread.size() < kLengthBytes + size) {
    if (size > kChunkBytes && !reserve(size)) {
      end_input(Closure::kBroken, {.code = Errc::kBusy, .message = "its user is sending too much at once"});
    }
    return std::nullopt;
  }
  reserve(0);
  consumed_ += kLengthBytes + size;
  return unread.substr(kLengthBytes, size);
}

// In place of what was reserved before.
bool Channel::reserve(std::size_t bytes) {
  if (!allowance_) return true;
  if (bytes > allowance_->bytes_left + reserved_) return false;
  allowance_->bytes_left += std::exchange(reserved_, bytes);
  allowance_->bytes_left -= bytes;
  return true;
}

void Channel::end_input(Closure closure, Error fault) {
  closure_ = closure;
  fault_ = std::move(fault);
}

template <class Fill>
void Channel::put_frame(std::size_t size, Fill fill) {
  if (close_reported_ || send_error_ != 0) return;
  const bool was_idle = backlog() == 0;
  std::string plain;
  std::string& into = tls_ ? plain : output_;
  const std::uint32_t length = htobe32(static_cast<std::uint32_t>(size));
  into.append(reinterpret_cast<const char*>(&length), kLengthBytes);
  fill(into);
  if (tls_) {
    // In pieces, because OpenSSL's buffer never shrinks.
    for (std::size_t at = 0; at < plain.size(); at += kChunkBytes) {
      tls_->encrypt(std::string_view(plain).substr(at, kChunkBytes));
      tls_->take_output(output_);
    }
  }
  if (was_idle) flush();
}

void Channel::send(const google::protobuf::MessageLite& message) {
  const std::size_t size = message.ByteSizeLong();
  put_frame(size, [&](std::string& into) {
    into.resize(into.size() + size);
    message.SerializeWithCachedSizesToArray(reinterpret_cast<std::uint8_t*>(into.data() + into.size() - size));
  });
}

void Channel::send_frame(std::string_view frame) {
  put_frame(frame.size(), [&](std::string& into) { into.append(frame); });
}

void Channel::flush() {
  if (tls_) tls_->take_output(output_);
  write_some();
  if (backlog() == 0) return;
  watch_.when_writable([this] {
    flush();
    const std::shared_ptr<const Handlers> handlers = handlers_;
    if (backlog() == 0 && handlers && handlers->on_drained) handlers->on_drained();
  });
}

void Channel::write_some() {
  if (backlog() == 0) return;
  const ssize_t count = ::send(socket_.get(), output_.data() + sent_, backlog(), MSG_DONTWAIT | MSG_NOSIGNAL);
  if (count >= 0) {
    sent_ += count;
  } else if (errno != EAGAIN && errno != EINTR) {
    // The reading side reports the close, after the frames that the peer sent first.
    if (send_error_ == 0) send_error_ = errno;
    sent_ = output_.size();
  }
  discard_front(output_, sent_);
}

}  // namespace spur::net
