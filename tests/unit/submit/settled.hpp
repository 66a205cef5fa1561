// sbatch's options as they stand once its three sources have been read.
#pragma once

#include "base/text.hpp"
#include "cli/sbatch/sbatch_options.hpp"
#include "support/outcome.hpp"

namespace spur::test {

inline std::vector<std::string> words_of(std::string_view line) {
  const std::vector<std::string_view> words = split(line, ' ');
  return line.empty() ? std::vector<std::string>() : std::vector<std::string>(words.begin(), words.end());
}

// `directives` begin on line 2.
inline Result<std::vector<cli::SbatchOptions>> settle_sbatch(std::string_view line, std::string_view directives = "") {
  std::vector<std::string> warnings;
  const cli::SbatchSources sources = SPUR_TRY(cli::SbatchSources::scan(words_of(line)));
  return sources.settle(fmt::format("#!/bin/sh\n{}\ntrue\n", directives), warnings);
}

inline cli::SbatchOptions settled(std::string_view line, std::string_view directives = "") {
  std::vector<cli::SbatchOptions> components = accepted(settle_sbatch(line, directives));
  components.resize(1);
  return components.front();
}

inline std::vector<std::string> script_warnings(std::string_view directives) {
  std::vector<std::string> warnings;
  EXPECT_TRUE(cli::SbatchSources::scan({}).value().settle(fmt::format("#!/bin/sh\n{}\n", directives), warnings));
  return warnings;
}

}  // namespace spur::test
