// A connection that has been accepted, until it has proved who is at its other end.
#pragma once

#include <functional>
#include <memory>

#include "event/worker.hpp"
#include "net/channel.hpp"
#include "net/link.hpp"

namespace spur::net {

class PendingConnection {
 public:
  // Called once, from the loop. It may destroy the PendingConnection.
  using OnVerdict = std::function<void(Result<Link>)>;

  // `peer` holds what is known so far: the kernel's word for a local socket, else the address alone.
  static Result<std::unique_ptr<PendingConnection>> receive(Loop& loop, const Admission& admission,
                                                            Worker& munge_worker, UniqueFd socket, Peer peer,
                                                            OnVerdict on_verdict);

 private:
  PendingConnection(const Admission& admission, Worker& munge_worker, Peer peer, OnVerdict on_verdict);

  void read_greeting(std::string_view frame);
  void exchange_credentials(const std::string& credential);
  void take_claim(std::string_view claim);
  Error why_closed() const;
  void admit();
  void refuse(const Error& error);

  const Admission& admission_;
  Worker& munge_worker_;
  Peer peer_;
  OnVerdict on_verdict_;
  std::unique_ptr<Channel> channel_;
  std::shared_ptr<PendingConnection*> alive_ = std::make_shared<PendingConnection*>(this);
};

}  // namespace spur::net
