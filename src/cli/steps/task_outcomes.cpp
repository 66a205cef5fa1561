#include "cli/steps/task_outcomes.hpp"

#include <algorithm>
#include <cstring>
#include <map>

#include "model/job_state.hpp"
#include "syntax/job_variables.hpp"

namespace spur::cli {

std::string name_tasks(std::span<const std::uint32_t> ranks) {
  return fmt::format("task{} {}", ranks.size() == 1 ? "" : "s", format_ranges(ranks));
}

std::string describe_exit(const pb::ExitStatus& exit) {
  if (exit.signal() != 0) return ::strsignal(static_cast<int>(exit.signal()));
  return fmt::format("Exited with exit code {}", exit.code());
}

void TaskOutcomes::settle(std::uint32_t rank, const pb::ExitStatus& exit) {
  exits_[rank] = shell_status(exit) == 0;
  worst_ = pb::ExitStatus(worse_exit(worst_, exit));
}

bool TaskOutcomes::record(const pb::TaskEnd& end) {
  if (end.rank() >= exits_.size() || exits_[end.rank()].has_value()) return false;
  settle(end.rank(), end.exit());
  if (shell_status(end.exit()) == 0) return true;

  const std::size_t node = layout_.node_of(end.rank());
  std::string what = describe_exit(end.exit());
  if (!end.failure().empty()) what = fmt::format("{} ({})", what, end.failure());
  auto alike = std::find_if(failures_.begin(), failures_.end(),
                            [&](const Failure& failure) { return failure.node == node && failure.what == what; });
  if (alike == failures_.end()) alike = failures_.insert(alike, {node, std::move(what)});
  alike->ranks.push_back(end.rank());
  return true;
}

void TaskOutcomes::presume(std::size_t node, const pb::ExitStatus& exit) {
  for (const std::uint32_t rank : layout_.nodes()[node].ranks) {
    if (!exits_[rank].has_value()) settle(rank, exit);
  }
}

std::vector<std::string> TaskOutcomes::take_failures() {
  std::vector<std::string> lines;
  for (Failure& failure : std::exchange(failures_, {})) {
    std::sort(failure.ranks.begin(), failure.ranks.end());
    lines.push_back(
        fmt::format("{}: {}: {}", layout_.nodes()[failure.node].name, name_tasks(failure.ranks), failure.what));
  }
  return lines;
}

std::vector<std::string> TaskOutcomes::states() const {
  std::map<std::string_view, std::vector<std::uint32_t>, std::greater<>> ranks;
  for (std::uint32_t rank = 0; rank < exits_.size(); ++rank) {
    const std::optional<bool> well = exits_[rank];
    ranks[!well ? "running" : *well ? "exited" : "exited abnormally"].push_back(rank);
  }
  std::vector<std::string> lines;
  lines.reserve(ranks.size());
  for (const auto& [state, members] : ranks) lines.push_back(fmt::format("{}: {}", name_tasks(members), state));
  return lines;
}

}  // namespace spur::cli
