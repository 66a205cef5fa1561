// spur-manuals SHARE [DAEMON.help]...: writes the manuals into a tree's share/ folder. It runs during the build.
#include <cstdio>
#include <filesystem>
#include <map>

#include "base/file.hpp"
#include "base/replace.hpp"
#include "base/state_folder.hpp"
#include "cli/commands.hpp"
#include "manuals/manuals.hpp"

namespace spur::manuals {
namespace {

constexpr std::size_t kLongestHelp = 1U << 20U;

Status write_manuals(const std::filesystem::path& share, std::span<char* const> daemon_helps) {
  const std::vector<const cli::Command*> commands = cli::all_commands();
  std::map<std::string, std::string> files{{"man/man1/spur.1", overview_page(commands)},
                                           {"man/man5/spur.conf.5", config_page()},
                                           {"bash-completion/completions/spur", bash_completion(commands)},
                                           {"doc/spur/reference/compatibility.md", compatibility_page(commands)}};
  for (const cli::Command* command : commands) {
    files[fmt::format("man/man1/{}.1", page_name(*command))] = command_page(*command);
    if (command->name.empty()) continue;
    // Files with Slurm's names are packaged apart, so they only point to Spur's.
    files[fmt::format("man/man1/{}.1", command->name)] = fmt::format(".so man1/{}.1\n", page_name(*command));
    files[fmt::format("bash-completion/completions/{}", command->name)] = bash_completion_link(command->name);
  }
  for (const std::filesystem::path help : daemon_helps) {
    const std::string name = help.stem();
    files[fmt::format("man/man8/{}.8", name)] = daemon_page(name, SPUR_TRY(read_file(help, kLongestHelp)));
    files[fmt::format("man/man8/{}.8", replace_all(name, "spur", "slurm"))] = fmt::format(".so man8/{}.8\n", name);
  }
  for (const auto& [name, text] : files) {
    SPUR_CHECK(make_folder((share / name).parent_path(), 0755));
    SPUR_CHECK(write_file(share / name, text, 0644));
  }
  return {};
}

}  // namespace
}  // namespace spur::manuals

int main(int argc, char** argv) {
  const spur::Status written = argc < 2 ? spur::fail("usage: spur-manuals SHARE [DAEMON.help]...")
                                        : spur::manuals::write_manuals(argv[1], {argv + 2, argv + argc});
  if (!written) fmt::print(stderr, "spur-manuals: {}\n", spur::describe(written.error()));
  return written ? 0 : 1;
}
