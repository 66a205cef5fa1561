#include "manuals/manuals.hpp"

namespace spur::manuals {
namespace {

// Anything but an option or the name of a command falls back to file names.
constexpr std::string_view kCompletionScript =
    R"(# Bash completion for spur and its Slurm names, written from the tables of options.
_spur() {{
  local command=${{1##*/}} word=$2 choices
  if [[ $command == spur ]] && ((COMP_CWORD == 1)); then
    choices='{}'
  elif [[ $word == -* ]]; then
    [[ $command != spur ]] || command=${{COMP_WORDS[1]}}
    case $command in
{}    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "${{choices-}}" -- "$word")
  [[ ${{COMPREPLY[0]-}} != *= ]] || compopt -o nospace 2>/dev/null
}}
complete -o default -F _spur spur
)";

std::string option_words(const cli::Command& command) {
  std::vector<std::string> words;
  for (const OptionSyntax& row : command.options()) {
    if (row.support != Support::kWorks || row.name.empty()) continue;
    words.push_back(fmt::format("--{}{}", row.name, needs_value(row) ? "=" : ""));
  }
  return join(words, " ");
}

}  // namespace

std::string bash_completion(Commands commands) {
  std::vector<std::string_view> first_words;
  std::string cases;
  for (const cli::Command* command : commands) {
    std::vector<std::string_view> names{command->verb, command->name};
    std::erase(names, "");
    first_words.insert(first_words.end(), names.begin(), names.end());
    cases += fmt::format("      {}) choices='{}' ;;\n", join(names, " | "), option_words(*command));
  }
  return fmt::format(kCompletionScript, join(first_words, " "), cases);
}

std::string bash_completion_link(std::string_view program) {
  return fmt::format(". \"${{BASH_SOURCE%/*}}/spur\"\ncomplete -o default -F _spur {}\n", program);
}

}  // namespace spur::manuals
