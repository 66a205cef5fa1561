#include "cli/terminal/progress_line.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "base/text.hpp"

namespace spur::cli {

std::string progress_bar(std::uint64_t done, std::uint64_t total, std::size_t width) {
  const std::size_t inside = std::max<std::size_t>(width, 3) - 2;
  const std::size_t full = total == 0 ? 0 : std::min(done, total) * inside / total;
  return '[' + std::string(full, '#') + std::string(inside - full, '-') + ']';
}

void ProgressLine::show(std::uint64_t done, std::uint64_t total, std::string_view text) {
  const Screen screen = Screen::of(STDERR_FILENO);
  if (!screen.redraws) return;
  // Some terminals move on to the next line once the last column is written.
  const std::size_t room = screen.width - 1;
  const std::string words = shortened(printable(text), room);
  const std::size_t bar = std::min<std::size_t>(room - width_of(words), 32);
  std::string line = "\r";
  if (total != 0 && bar > 7) line += screen.paint(Tone::kAccent, progress_bar(done, total, bar - 1)) + ' ';
  std::fputs((line + words + "\x1b[K").c_str(), stderr);
  shown_ = true;
}

void ProgressLine::wipe() {
  if (std::exchange(shown_, false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace spur::cli
