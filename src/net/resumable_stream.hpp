// One end of the stream of proto/stream.proto, which outlives the connections that carry it.
//
// Every message arrives once and in order, however often the connection is replaced. Data, which the caller counts out
// in bytes, runs at most a window ahead of what the other end has consumed.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "net/connection.hpp"
#include "proto/stream.pb.h"

namespace spur::net {

// A sender may choose a wider window, if it knows that the receiver takes one.
constexpr std::size_t kStreamWindowBytes = 512U << 10U;

template <class Outgoing, class Incoming>
class ResumableStream {
 public:
  // None of them may destroy the stream.
  struct Handlers {
    std::function<void(Incoming&)> on_message;
    Callback on_acknowledged;  // There may be more room, or nothing left to deliver.
    std::function<void(Closure)> on_detached;
  };

  explicit ResumableStream(Handlers handlers, std::size_t window = kStreamWindowBytes)
      : handlers_(std::move(handlers)), window_(window) {}
  ResumableStream(const ResumableStream&) = delete;

  // Goes on over this connection, in place of any other.
  void attach(std::unique_ptr<Connection> connection) {
    connection_ = std::move(connection);
    connection_->start({.on_frame = [this](std::string_view frame) { receive(frame); },
                        .on_close = [this](Closure closure) { lose_connection(closure); }});
    for (const std::string& frame : unacknowledged_) connection_->send_frame(frame);
    acknowledge();
  }
  void detach() { connection_.reset(); }
  bool attached() const { return connection_ != nullptr; }

  // It is sent even if there is no room for its data.
  void send(Outgoing message, std::size_t data_bytes = 0) {
    message.set_number(++sent_.messages);
    sent_.data += data_bytes;
    const std::string& frame = unacknowledged_.emplace_back(message.SerializeAsString());
    unacknowledged_bytes_ += frame.size();
    if (connection_) connection_->send_frame(frame);
  }
  std::size_t room() const { return is_behind() ? 0 : window_ - std::min(window_, sent_.data - sent_.consumed); }
  // So much awaits acknowledgement, data or not, that a sender who can wait should.
  bool is_behind() const { return unacknowledged_bytes_ > 2 * window_; }
  bool all_delivered() const { return unacknowledged_.empty(); }

  // For a receiver that checks the sender against the window: data has arrived, and how much awaits consume().
  void hold(std::size_t data_bytes) { held_ += data_bytes; }
  std::size_t unconsumed() const { return held_ - consumed_; }

  // Data that arrived has been passed on, so the other end may send as much again.
  void consume(std::size_t data_bytes) {
    consumed_ += data_bytes;
    owe_acknowledgement(data_bytes);
  }

  // Happens by itself often enough to keep the data flowing.
  void acknowledge() {
    owed_ = 0;
    if (!connection_) return;
    Outgoing message;
    message.mutable_ack()->set_received(received_);
    message.mutable_ack()->set_consumed(consumed_);
    connection_->send(message);
  }

 private:
  void receive(std::string_view frame) {
    Incoming message;
    if (!decode(frame, message) || message.number() > received_ + 1) return lose_connection(Closure::kBroken);
    // A peer that talks without listening would have us keep all that we say.
    if (connection_->backlog() > unacknowledged_bytes_ + kMaxFrameBytes) return lose_connection(Closure::kBroken);
    if (message.has_ack()) return take(message.ack());
    if (message.number() <= received_) return;
    ++received_;
    owe_acknowledgement(frame.size());
    handlers_.on_message(message);
  }

  void take(const pb::StreamAck& ack) {
    if (ack.received() > sent_.messages || ack.consumed() > sent_.data) return lose_connection(Closure::kBroken);
    for (; sent_.messages - unacknowledged_.size() < ack.received(); unacknowledged_.pop_front()) {
      unacknowledged_bytes_ -= unacknowledged_.front().size();
    }
    sent_.consumed = std::max(sent_.consumed, ack.consumed());
    handlers_.on_acknowledged();
  }

  void owe_acknowledgement(std::size_t bytes) {
    owed_ += bytes;
    if (owed_ >= kStreamWindowBytes / 4) acknowledge();
  }

  void lose_connection(Closure closure) {
    connection_.reset();
    handlers_.on_detached(closure);
  }

  Handlers handlers_;
  std::size_t window_;
  std::unique_ptr<Connection> connection_;
  std::deque<std::string> unacknowledged_;
  std::size_t unacknowledged_bytes_ = 0;
  struct {
    std::uint64_t messages = 0;
    std::uint64_t data = 0;
    std::uint64_t consumed = 0;
  } sent_;
  std::uint64_t received_ = 0;
  std::uint64_t held_ = 0;
  std::uint64_t consumed_ = 0;
  std::size_t owed_ = 0;
};

}  // namespace spur::net
