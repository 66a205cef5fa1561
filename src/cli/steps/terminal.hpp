// The user's terminal, while it stands in for that of a task.
#pragma once

#include <termios.h>

#include <optional>

#include "proto/stream.pb.h"

namespace spur::cli {

// Of standard input. Nothing if that is not a terminal.
std::optional<pb::WindowSize> window_size();

// For as long as it lives, every key goes to the task as it is, and the task's terminal does the echoing.
class RawTerminal {
 public:
  RawTerminal();
  RawTerminal(const RawTerminal&) = delete;
  ~RawTerminal();

 private:
  std::optional<termios> before_;
};

}  // namespace spur::cli
