#include "cli/terminal/page.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace spur::cli {

void Page::append(std::string_view lines) { text_.append(std::exchange(gap_is_due_, false) ? "\n" : "").append(lines); }

void Page::sentence(std::string_view text, Tone tone, std::size_t indent) {
  for (const std::string& line : wrapped(printable(text), screen_.width - std::min(indent, screen_.width)))
    verbatim(line, tone, indent);
}

void Page::bullet(std::string_view text) {
  std::string_view mark = "  - ";
  for (const std::string& line : wrapped(printable(text), screen_.width - std::min(mark.size(), screen_.width)))
    append(std::string(std::exchange(mark, "    ")) + line + '\n');
}

void Page::verbatim(std::string_view text, Tone tone, std::size_t indent) {
  append(std::string(text.empty() ? 0 : indent, ' ') + screen_.paint(tone, text) + '\n');
}

void Page::recipes(std::span<const Recipe> recipes) {
  constexpr std::size_t kWidest = 110;  // Beyond this the eye loses the line.
  std::size_t labels = 0;
  std::size_t words = 0;
  for (const Recipe& recipe : recipes) {
    labels = std::max(labels, width_of(printable(recipe.label)));
    words = std::max(words, width_of(printable(recipe.words)));
  }
  const bool side_by_side = 2 + labels + 3 + words <= std::min(screen_.width, kWidest);
  for (const Recipe& recipe : recipes) {
    const std::string label = printable(recipe.label);
    side_by_side ? append("  " + label) : sentence(label, Tone::kPlain, 2);
    verbatim(recipe.words, Tone::kAccent, side_by_side ? labels - width_of(label) + 3 : 4);
  }
}

}  // namespace spur::cli
