// Users' text on its way to a terminal, to a script or into another task's output.
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "cli/logs/json_lines.hpp"
#include "cli/steps/task_lines.hpp"
#include "cli/terminal/screen.hpp"
#include "targets.hpp"

namespace spur::fuzz {
namespace {

void show_on_a_terminal(std::string_view input) {
  [[maybe_unused]] static const cli::Screen with_its_locale = cli::Screen::of(STDOUT_FILENO);
  const std::string text = printable(input);
  SPUR_ASSERT(printable(text) == text);
  const std::size_t width = 2 + input.size() % 11;
  SPUR_ASSERT(cli::width_of(cli::shortened(text, width)) <= width);
  for (const std::string& line : cli::wrapped(text, width)) SPUR_ASSERT(cli::width_of(line) <= width);
}

// The input arrives in two parts, and where it is cut makes no difference.
void show_as_json(std::string_view input) {
  const auto cut_at = [&](std::size_t cut) {
    cli::JsonLines lines("1");
    std::string objects = lines.add(input.substr(0, cut));
    objects += lines.add(input.substr(cut));
    return objects + lines.finish();
  };
  const std::string objects = cut_at(input.size() / 3);
  SPUR_ASSERT(objects == cut_at(0));
  for (const std::string_view line : split(objects, '\n')) SPUR_ASSERT(line.empty() || nlohmann::json::accept(line));
}

// Every line has its task's label, though another task writes in the middle of it.
void show_with_labels(std::string_view input) {
  cli::TaskLines lines({.ranks = 2, .label = true});
  std::string merged = lines.add(0, input.substr(0, input.size() / 3));
  merged += lines.add(1, "other\n");
  merged += lines.add(0, input.substr(input.size() / 3));
  merged += lines.finish(0);
  for (const std::string_view line : split(merged, '\n')) {
    SPUR_ASSERT(line.empty() || line == "1: other" || line.starts_with("0: "));
  }
}

bool read_shown_text(std::string_view input) {
  show_on_a_terminal(input);
  show_as_json(input);
  show_with_labels(input);
  return true;
}

}  // namespace

std::vector<Target> output_targets() {
  return {{"shown-text", read_shown_text, {"a \"word\"\r\n\033[2J \u009b \u6f22\u5b57 e\u0301 \xff and more\n"}}};
}

}  // namespace spur::fuzz
