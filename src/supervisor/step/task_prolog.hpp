// srun --task-prolog: a program of the user's that runs in each task's process first, and may change its environment.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace spur::supervisor {

// A line of the prolog's output: "export NAME=VALUE", "unset NAME" or "print TEXT".
struct PrologOrder {
  enum class Kind { kExport, kUnset, kPrint };
  Kind kind = Kind::kPrint;
  std::string name;
  std::string text;
};

// Other lines mean nothing.
std::optional<PrologOrder> parse_prolog_line(std::string_view line);

// For ProcessSpec::prepare.
Status run_task_prolog(const std::string& prolog, std::vector<std::string>& environment);

}  // namespace spur::supervisor
