#include "net/pending_connection.hpp"

#include "base/text.hpp"
#include "net/greeting.hpp"
#include "net/munge.hpp"

namespace spur::net {
namespace {

std::optional<std::string> key_for(const Admission& admission, const std::string& identity) {
  if (identity == kMungeIdentity && admission.munge_socket) return std::string(kMungeKey);
  if (identity.starts_with(kKeyPrefix) && admission.find_key) {
    return admission.find_key(identity.substr(kKeyPrefix.size()));
  }
  return std::nullopt;
}

}  // namespace

PendingConnection::PendingConnection(const Admission& admission, Worker& munge_worker, Peer peer, OnVerdict on_verdict)
    : admission_(admission), munge_worker_(munge_worker), peer_(std::move(peer)), on_verdict_(std::move(on_verdict)) {}

Result<std::unique_ptr<PendingConnection>> PendingConnection::receive(Loop& loop, const Admission& admission,
                                                                      Worker& munge_worker, UniqueFd socket, Peer peer,
                                                                      OnVerdict on_verdict) {
  std::unique_ptr<Tls> tls;
  if (!peer.uid) {
    tls = SPUR_TRY(Tls::server([&admission](const std::string& identity) { return key_for(admission, identity); }));
  }
  std::unique_ptr<PendingConnection> pending(
      new PendingConnection(admission, munge_worker, std::move(peer), std::move(on_verdict)));
  PendingConnection& self = *pending;
  self.channel_ = std::make_unique<Channel>(loop, std::move(socket), std::move(tls));
  self.channel_->limit_frames(kMaxGreetingBytes);
  self.channel_->start({.on_frame = [&self](std::string_view frame) { self.read_greeting(frame); },
                        .on_close = [&self](Closure /*closure*/) { self.refuse(self.why_closed()); }});
  return pending;
}

void PendingConnection::read_greeting(std::string_view frame) {
  channel_->stop();
  const Result<Greeting> greeting = parse_greeting(frame);
  if (!greeting) {
    net::refuse(*channel_, greeting.error());
    return refuse(greeting.error());
  }
  peer_.role = greeting->role;
  if (peer_.uid) return admit();
  const std::string& identity = channel_->tls().identity();
  if (identity == kMungeIdentity) return exchange_credentials(greeting->credential);
  peer_.key_name = identity.substr(kKeyPrefix.size());
  take_claim(greeting->credential);
  admit();
}

void PendingConnection::take_claim(std::string_view claim) {
  const std::vector<std::string_view> ids = split(claim, ':');
  const std::optional<gid_t> gid = to_integer<gid_t>(ids.back());
  if (ids.size() != 2 || !gid) return;
  peer_.claimed_uid = to_integer<uid_t>(ids.front());
  peer_.gid = *gid;
}

Error PendingConnection::why_closed() const {
  Error error = channel_->fault();
  if (peer_.uid || error.code != Errc::kDenied || channel_->tls().established()) return error;
  const std::string& identity = channel_->tls().identity();
  if (identity == kMungeIdentity && !admission_.munge_socket) {
    error.cause = "it has no key, and MUNGE is not in use here";
  } else if (identity.starts_with(kKeyPrefix) && admission_.why_not_key) {
    error.cause = admission_.why_not_key(identity.substr(kKeyPrefix.size()));
  }
  return error;
}

void PendingConnection::exchange_credentials(const std::string& credential) {
  if (!admission_.munge_socket) return refuse({.message = "MUNGE is no longer in use here"});
  const std::string binding = channel_->tls().channel_binding();
  munge_worker_.submit([this, alive = std::weak_ptr(alive_), socket = *admission_.munge_socket, credential,
                        theirs = credential_payload(peer_.role, binding),
                        ours = credential_payload(admission_.self, binding)]() -> Callback {
    if (alive.expired()) return nullptr;
    const Result<Signer> signer = check_credential(socket, credential, theirs);
    const Result<std::string> answer = signer ? make_credential(socket, ours) : fail(signer.error());
    return [this, alive, signer, answer] {
      if (alive.expired()) return;
      channel_->send_frame(answer ? greeting_frame(admission_.self, *answer) : refusal_frame(answer.error()));
      if (!answer) return refuse(answer.error());
      peer_.uid = signer->uid;
      peer_.gid = signer->gid;
      admit();
    };
  });
}

void PendingConnection::admit() {
  channel_->limit_frames(kMaxFrameBytes);
  std::exchange(on_verdict_, nullptr)(Link{std::move(channel_), std::move(peer_)});
}

void PendingConnection::refuse(const Error& error) { std::exchange(on_verdict_, nullptr)(fail(error)); }

}  // namespace spur::net
