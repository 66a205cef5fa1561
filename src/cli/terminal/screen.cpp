#include "cli/terminal/screen.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <cwchar>

#include "base/host.hpp"
#include "base/text.hpp"

namespace spur::cli {
namespace {

// By Tone.
constexpr std::array<std::string_view, 7> kToneCodes{"", "1", "2", "32", "33", "31", "36"};

struct TextSpan {
  std::size_t bytes = 0;
  std::size_t columns = 0;
};

// The whole characters from the start of the text that fit. A byte that belongs to none takes one column.
TextSpan span_within(std::string_view text, std::size_t width) {
  TextSpan span;
  while (span.bytes < text.size()) {
    std::mbstate_t state{};
    wchar_t character = L'?';
    const bool is_ascii = is_printable_ascii(text[span.bytes]);
    std::size_t bytes = is_ascii ? 1 : std::mbrtowc(&character, &text[span.bytes], text.size() - span.bytes, &state);
    if (bytes == 0 || bytes > text.size()) bytes = 1;
    const int known = is_ascii ? 1 : ::wcwidth(character);
    const std::size_t columns = known < 0 ? 1 : static_cast<std::size_t>(known);
    if (span.columns + columns > width) break;
    span = {span.bytes + bytes, span.columns + columns};
  }
  return span;
}

}  // namespace

Screen Screen::of(int descriptor) {
  std::setlocale(LC_CTYPE, "C.UTF-8");  // For the widths of characters.
  if (::isatty(descriptor) == 0) return {};
  winsize window{};
  ::ioctl(descriptor, TIOCGWINSZ, &window);  // A serial line leaves it at 0.
  const bool redraws = environment_variable("TERM").value_or("") != "dumb";
  return {.is_terminal = true,
          .redraws = redraws,
          .coloured = redraws && environment_variable("NO_COLOR").value_or("").empty(),
          .width = window.ws_col != 0 ? window.ws_col : 80U,
          .height = window.ws_row != 0 ? window.ws_row : 24U};
}

std::string Screen::paint(Tone tone, std::string_view text) const {
  if (!coloured || tone == Tone::kPlain || text.empty()) return printable(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", kToneCodes.at(static_cast<std::size_t>(tone)), printable(text));
}

std::size_t width_of(std::string_view text) { return span_within(text, Screen::kEndless).columns; }

std::string shortened(std::string_view text, std::size_t width) {
  if (width_of(text) <= width) return std::string(text);
  const std::size_t dots = width > 3 ? 3 : 0;
  return std::string(text.substr(0, span_within(text, width - dots).bytes)).append(dots, '.');
}

std::vector<std::string> wrapped(std::string_view text, std::size_t width) {
  std::vector<std::string> lines;
  for (;;) {
    // Two columns hold any character.
    const std::size_t fits = span_within(text, std::max<std::size_t>(width, 2)).bytes;
    if (fits == text.size()) break;
    const std::size_t space = text.rfind(' ', fits);
    const bool at_space = space != std::string_view::npos && space != 0;
    lines.emplace_back(text.substr(0, at_space ? space : fits));
    text.remove_prefix(at_space ? space + 1 : fits);
  }
  lines.emplace_back(text);
  return lines;
}

}  // namespace spur::cli
