// srun --multi-prog: a file whose lines say which program each rank runs.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace spur::cli {

class MultiProg {
 public:
  // Errors name the line.
  static Result<MultiProg> parse(std::string_view text);

  // Fails unless each of so many ranks has exactly one program.
  Status check(std::uint32_t ranks) const;

  // With %t and %o replaced. Empty if it has none.
  std::vector<std::string> command(std::uint32_t rank) const;

 private:
  struct Range {
    std::uint32_t first = 0;
    std::uint32_t last = 0;
  };
  struct Piece {
    std::string text;
    bool quoted = false;
  };
  using Word = std::vector<Piece>;
  struct Rule {
    std::vector<Range> ranks;  // None for "*".
    std::vector<Word> words;
  };

  static Result<std::vector<Range>> parse_ranks(std::string_view text);
  static Result<std::vector<Word>> parse_words(std::string_view text);

  std::vector<Rule> rules_;
};

}  // namespace spur::cli
