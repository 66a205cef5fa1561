// Reads this command's input and sends it to a step's nodes, no faster than the slowest of them takes it.
#pragma once

#include <vector>

#include "cli/steps/node_stream.hpp"

namespace spur::cli {

class InputFeed {
 public:
  // The descriptor and the nodes must outlive it.
  InputFeed(Loop& loop, int fd, std::vector<NodeStream*> nodes);

  // To start it, and whenever a node may have room again or has closed.
  void resume();

 private:
  std::size_t room() const;
  void read();

  const int fd_;
  const std::vector<NodeStream*> nodes_;
  Watch watch_;
  Timer timer_;
  bool stalled_ = true;
};

}  // namespace spur::cli
