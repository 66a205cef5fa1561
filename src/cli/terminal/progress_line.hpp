// One line of progress that is drawn over itself.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "cli/terminal/screen.hpp"

namespace spur::cli {

// "[####------]", so wide in all. It is full only when all is done.
std::string progress_bar(std::uint64_t done, std::uint64_t total, std::size_t width);

// On standard error, and only where that can be redrawn. It is wiped when the object goes.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ~ProgressLine() { wipe(); }

  // With a total of 0 there is only the text.
  void show(std::uint64_t done, std::uint64_t total, std::string_view text);
  // Before anything else is printed.
  void wipe();

 private:
  bool shown_ = false;
};

}  // namespace spur::cli
