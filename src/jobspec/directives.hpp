// The options in the comments at the head of a batch script.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace spur {

struct Directive {
  std::size_t line = 0;
  std::vector<std::string> words;     // As on sbatch's command line.
  std::vector<std::string> warnings;  // What the line says that will have no effect.

  bool starts_component() const;  // "#SBATCH hetjob"
};

enum class Dialect {
  kSlurm,    // #SBATCH
  kForeign,  // #PBS and #BSUB, put into sbatch's words.
};

// Adds the words of a line as a shell would split them, but with no expansion, with a backslash that works in any
// quotes, and with a "#" that begins a comment even within a word.
Status split_directive(std::string_view text, Directive& directive);

// Those before the script's first command. An error names its line.
Result<std::vector<Directive>> read_directives(std::string_view script, Dialect dialect);

// The error, as one about that line. It points out typographic characters among the line's words.
Failed fail_at(const Directive& directive, Error error, std::string_view of = "script");

}  // namespace spur
