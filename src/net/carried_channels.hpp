// Connections between srun and its nodes that are carried on the links which both already have to the controller.
//
// Such a connection needs no handshake, so a short step is over before a direct one could have been made. It has no
// flow control. It breaks when it has carried kMostCarriedBytes, and the step's stream then goes on over a direct one.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "event/loop.hpp"
#include "net/connection.hpp"
#include "proto/control.pb.h"

namespace spur::net {

constexpr std::size_t kMostCarriedBytes = 128U << 10U;  // In each direction.
constexpr std::uint64_t kMostCarriedChannels = 16;      // For one connection of a command. They count from 0.

// This is what a frame counts as, so that countless empty ones do not go free.
inline std::size_t carried_weight(std::string_view frame) { return frame.size() + 64; }

inline pb::CarriedFrame closing_frame(std::uint64_t channel) {
  pb::CarriedFrame frame;
  frame.set_channel(channel);
  frame.set_closed(true);
  return frame;
}

class CarriedChannels {
 public:
  using Send = std::function<void(pb::CarriedFrame)>;

  CarriedChannels(Loop& loop, Send send) : loop_(loop), send_(std::move(send)) {}
  CarriedChannels(const CarriedChannels&) = delete;
  CarriedChannels& operator=(const CarriedChannels&) = delete;
  ~CarriedChannels() { break_all(); }

  // `first` has the channel's number, and whatever else its first frame is to say.
  std::unique_ptr<Connection> open(pb::CarriedFrame first);
  // A frame for a channel that is not open is dropped.
  void deliver(const pb::CarriedFrame& frame);
  // Call this when the link has been lost.
  void break_all();

 private:
  class End;

  Loop& loop_;
  Send send_;
  std::map<std::uint64_t, End*> open_;
};

}  // namespace spur::net
