// Merges what several tasks write to one stream, so that their lines do not break into each other.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace spur::cli {

class TaskLines {
 public:
  // A line that grows beyond this is passed on in parts.
  static constexpr std::size_t kLongestHeldLine = 64U << 10U;

  struct Style {
    std::uint32_t ranks = 1;
    bool label = false;
    bool unbuffered = false;  // Pass on even half a line at once.
  };

  explicit TaskLines(Style style);

  // Both return what is to be written now.
  std::string add(std::uint32_t rank, std::string_view data);
  std::string finish(std::uint32_t rank);

 private:
  struct Line {
    std::string held;
    bool begun = false;  // Its label is out.
  };

  std::string release(std::uint32_t rank, Line& line, std::size_t size) const;

  Style style_;
  std::size_t label_width_;
  std::map<std::uint32_t, Line> lines_;
};

}  // namespace spur::cli
