// Where a native command's output goes, and what it may look like there. Text that passes through here is made
// printable(), so callers hand over users' words as they are.
#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace spur::cli {

enum class Tone { kPlain, kStrong, kFaint, kGood, kWarning, kBad, kAccent };

struct Screen {
  static constexpr std::size_t kEndless = std::numeric_limits<std::size_t>::max() / 2;

  // As it is now: ask again after SIGWINCH.
  static Screen of(int descriptor);

  std::string paint(Tone tone, std::string_view text) const;

  bool is_terminal = false;
  bool redraws = false;   // It obeys the codes that move the cursor: a terminal, and not TERM=dumb.
  bool coloured = false;  // That, and no NO_COLOR.
  // Only a terminal has edges, so nothing is ever cut or wrapped for a pipe.
  std::size_t width = kEndless;
  std::size_t height = kEndless;
};

// These take text that is printable and not yet painted, and count in a terminal's columns.
std::size_t width_of(std::string_view text);
// Ends in "..." if it had to be cut.
std::string shortened(std::string_view text, std::size_t width);
// Broken at spaces, or where a word alone is too long. There is always at least one line.
std::vector<std::string> wrapped(std::string_view text, std::size_t width);

}  // namespace spur::cli
