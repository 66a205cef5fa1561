// srun's line to one node of a step. It dials the node's agent, and again whenever the connection breaks.
// A small step's line begins on the controller's links instead, and is dialled only if the step goes on for a while.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>

#include "client/controller_client.hpp"
#include "net/link.hpp"
#include "net/resumable_stream.hpp"

namespace spur::cli {

// Dials one of the step's nodes, and says which step it has come for. `open` has the rest of that first frame.
std::unique_ptr<net::Pending> dial_step(ControllerClient& client, const pb::StepGrant& grant, int node,
                                        pb::StreamOpen open, net::OnDialled done);

class NodeStream {
 public:
  // None of them may destroy the stream.
  struct Handlers {
    std::function<void(pb::FromSupervisor&)> on_message;
    Callback on_room;
    std::function<void(const Error&)> on_lost;  // Once, in place of the last message.
  };

  // `client` and `grant` must outlive it.
  NodeStream(ControllerClient& client, const pb::StepGrant& grant, int node, bool observer, Handlers handlers);

  void open();
  void send(pb::ToSupervisor message);
  std::size_t room() const { return stream_.room(); }
  void consume(std::size_t bytes) { stream_.consume(bytes); }

  // From now on, a node that cannot be reached is tried only for a little longer.
  void lose_patience();
  // The same, because the controller says that the step is over. The node may still have output.
  void expect_no_more();
  // It has sent its last message, or been given up.
  bool closed() const { return closed_; }

 private:
  using Clock = std::chrono::steady_clock;

  void dial();
  void on_dialled(Result<net::Link> link);
  void on_message(pb::FromSupervisor& message);
  void on_detached(net::Closure closure);
  void watch_for_silence();
  void retry(const Error& error, bool refused);

  ControllerClient& client_;
  const pb::StepGrant& grant_;
  const int node_;
  const bool observer_;
  const Handlers handlers_;
  net::ResumableStream<pb::ToSupervisor, pb::FromSupervisor> stream_;
  std::unique_ptr<net::Pending> dialling_;
  Timer timer_;
  Timer silence_;
  Duration delay_{0};
  std::optional<Clock::time_point> give_up_at_;
  bool ever_answered_ = false;
  bool answered_ = false;  // On this connection.
  bool impatient_ = false;
  bool over_ = false;
  bool closed_ = false;
};

}  // namespace spur::cli
