// spur: one program for every command, chosen by the name that it was called by or by its first word.
#include <cstdio>
#include <filesystem>

#include "base/version.hpp"
#include "cli/all_commands.hpp"
#include "cli/program.hpp"

namespace spur::cli {
namespace {

void print_overview(std::FILE* stream) {
  fmt::print(stream, "Usage: spur COMMAND [OPTION]...\n\n");
  for (const Command* command : all_commands()) {
    fmt::print(stream, "  {:<9} {:<9} {}\n", command->verb, command->name, command->summary);
  }
  fmt::print(stream, "\nThe Slurm names also work on their own. `spur COMMAND --help` lists a command's options.\n");
}

int dispatch(const std::string& program, std::vector<std::string> words) {
  const std::vector<const Command*> commands = all_commands();
  for (const Command* command : commands) {
    if (!program.empty() && command->name == program) run_and_exit(*command, {program, false, std::move(words)});
  }
  if (words.empty() || words.front().empty()) {
    print_overview(stderr);
    return 1;
  }
  const std::string first = words.front();
  words.erase(words.begin());
  for (const Command* command : commands) {
    if (command->name == first || command->verb == first) {
      run_and_exit(*command, {first, command->verb == first, std::move(words), true});
    }
  }
  if (first == "--version" || first == "-V" || first == "version") {
    fmt::print("spur {}\n", kVersion);
  } else if (first == "--help" || first == "-h" || first == "help") {
    print_overview(stdout);
  } else {
    print_error({"spur"}, {.message = fmt::format("unknown command '{}'", first), .cure = "`spur --help` lists them"});
    return 1;
  }
  return 0;
}

}  // namespace
}  // namespace spur::cli

int main(int argc, char** argv) {
  if (argc < 1) return 1;
  return spur::cli::dispatch(std::filesystem::path(argv[0]).filename(), {argv + 1, argv + argc});
}
