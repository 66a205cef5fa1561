// Sentences, lists and tables, one beneath the other, wrapped to the screen.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cli/terminal/grid.hpp"

namespace spur::cli {

class Page {
 public:
  // Something to paste, with what it is for.
  struct Recipe {
    std::string label;
    std::string words;
  };

  explicit Page(Screen screen) : screen_(screen) {}

  // An empty line between what has come and what follows, if there is both.
  void gap() { gap_is_due_ = !text_.empty(); }
  void sentence(std::string_view text, Tone tone = Tone::kPlain, std::size_t indent = 0);
  void bullet(std::string_view text);
  // Never wrapped or cut, so that it can be copied whole.
  void verbatim(std::string_view text, Tone tone, std::size_t indent);
  // Side by side if they all fit, and else each beneath its label.
  void recipes(std::span<const Recipe> recipes);
  void table(const Grid& grid) { append(grid.text(screen_)); }

  const std::string& text() const { return text_; }

 private:
  void append(std::string_view lines);

  Screen screen_;
  std::string text_;
  bool gap_is_due_ = false;
};

}  // namespace spur::cli
