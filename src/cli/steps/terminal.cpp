#include "cli/steps/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

namespace spur::cli {

std::optional<pb::WindowSize> window_size() {
  winsize window{};
  if (::ioctl(STDIN_FILENO, TIOCGWINSZ, &window) != 0) return std::nullopt;
  pb::WindowSize size;
  size.set_rows(window.ws_row);
  size.set_columns(window.ws_col);
  return size;
}

RawTerminal::RawTerminal() {
  termios mode{};
  if (::tcgetattr(STDIN_FILENO, &mode) != 0) return;
  before_ = mode;
  ::cfmakeraw(&mode);
  ::tcsetattr(STDIN_FILENO, TCSANOW, &mode);  // Keeps what was typed ahead.
}

RawTerminal::~RawTerminal() {
  if (before_) ::tcsetattr(STDIN_FILENO, TCSANOW, &*before_);
}

}  // namespace spur::cli
