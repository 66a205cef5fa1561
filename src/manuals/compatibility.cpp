#include <array>

#include "base/replace.hpp"
#include "base/version.hpp"
#include "manuals/manuals.hpp"

namespace spur::manuals {
namespace {

constexpr std::string_view kCompatibilityHead = R"(# Compatibility with Slurm

Spur follows Slurm {}. This page is written from the tables that the programs run on; after changing one, run
`cmake --build build --target update-docs`.

| Status | An option | A configuration key |
|---|---|---|
| works | does what the last column says | the same |
| no purpose | is accepted in silence, since it would change nothing here | the same |
| not supported | is refused by name | is warned of in the daemons' logs with its file and line, unless its value changes nothing |
| not enforced | | is a rule of access, privacy or safety, so it stops the controller with its file and line unless `IgnoreKeys` names it |

An option or a key that is in no table is an error. An unknown flag within a key's value is warned of.
)";

// By Support.
constexpr std::array<std::string_view, 4> kStatusWords{"works", "no purpose", "not supported", "not enforced"};

std::string table_row(const std::vector<std::string>& spellings, Support support, std::string_view help) {
  const std::string names = fmt::format("`{}`", join(spellings, "`, `"));
  return fmt::format("| {} | {} | {} |\n", replace_all(names, "|", "\\|"),
                     kStatusWords.at(static_cast<std::size_t>(support)), replace_all(help, "|", "\\|"));
}

std::string command_table(const cli::Command& command) {
  std::string text = fmt::format("\n## {}\n\n{}.", command.name, command.summary);
  if (!command.verb.empty()) text += fmt::format(" Also `spur {}`.", command.verb);
  text += "\n\n| Option | Status | Meaning, or why not |\n|---|---|---|\n";
  for (const OptionSyntax& row : command.options()) {
    const std::string variables = row.env.empty() ? "" : fmt::format(" (`{}`)", replace_all(row.env, " ", "`, `"));
    text += table_row({std::string(trim(spelling(row)))}, row.support, fmt::format("{}{}", row.help, variables));
  }
  return text;
}

}  // namespace

std::string compatibility_page(Commands commands) {
  std::string page = fmt::format(kCompatibilityHead, kSlurmVersion.substr(0, kSlurmVersion.rfind('.')));
  for (const cli::Command* command : commands) {
    if (!command->name.empty()) page += command_table(*command);
  }
  for (const ConfigTable& table : config_tables()) {
    page += fmt::format("\n## {}\n\n| Key | Status | Meaning, or why not |\n|---|---|---|\n", table.title);
    for (const config::KeySummary& row : table.keys) page += table_row(key_spellings(row), row.support, row.help);
  }
  return page;
}

}  // namespace spur::manuals
