// What scancel, scontrol and scrontab read from standard input.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace spur::cli {

// Prints the prompt and reads a line of standard input. Nothing at the input's end.
std::optional<std::string> read_typed_line(std::string_view prompt);

// Asks until the answer is yes or no. The end of the input is no.
bool is_confirmed(const std::string& question);

// Spaces separate words, except within quotes of either kind. Nothing else is special.
Result<std::vector<std::string>> split_typed_line(std::string_view line);

}  // namespace spur::cli
