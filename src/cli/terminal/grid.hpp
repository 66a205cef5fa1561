// Aligned columns that fit the screen. Where it is too narrow, the columns that may be are shortened, then the least
// needed are left out, and only then are lines cut.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/terminal/screen.hpp"

namespace spur::cli {

struct Styled {
  std::string text;
  Tone tone = Tone::kPlain;
};

struct Grid {
  struct Column {
    std::string_view header;
    bool right = false;        // Aligned to the right, for numbers.
    std::size_t shortest = 0;  // It may be shortened to this; with 0, not at all.
    int spare = 0;             // The highest is left out first; with 0, never.
  };

  // The header, and a line for each row, without line ends. A column in which every row is empty is left out.
  std::vector<std::string> lines(const Screen& screen) const;
  // The same, each with its line end.
  std::string text(const Screen& screen) const;

  std::vector<Column> columns;
  std::vector<std::vector<Styled>> rows;  // A row may end early.
  std::size_t indent = 0;
};

}  // namespace spur::cli
