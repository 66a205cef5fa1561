#include "cli/steps/own_failure.hpp"

#include "base/text.hpp"

namespace spur::cli {

Result<int> own_failure(const Invocation& invocation, Result<int> status) {
  if (status) return status;
  const bool gave_up = status.error().code == Errc::kBusy;
  const auto named = environment_variable(gave_up ? "SLURM_EXIT_IMMEDIATE" : "SLURM_EXIT_ERROR");
  const int chosen = to_integer<std::uint8_t>(named.value_or("")).value_or(0);
  if (chosen == 0) return status;
  print_error(invocation, status.error());
  return chosen;
}

}  // namespace spur::cli
