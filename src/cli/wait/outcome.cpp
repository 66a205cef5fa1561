#include "cli/wait/outcome.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "cli/terminal/screen.hpp"
#include "model/job_state.hpp"
#include "syntax/arrays.hpp"

namespace spur::cli {

void Outcome::add(const pb::JobRecord& job) {
  const bool completed = job.state() == pb::JOB_COMPLETED;
  // A script may exit with 0 when it is cancelled or runs out of time.
  const int own_status = std::clamp(shell_status(job.exit()), completed ? 0 : 1, 255);
  if (own_status > status) {
    status = own_status;
    state = job.state();
    exit = job.exit();
  }
  if (!job.has_array()) return;
  const std::uint32_t task = job.array().task();
  const IndexSet own =
      job.array().has_task() ? IndexSet(std::vector{IndexSet::Range{task, task}}) : IndexSet(job.array().waiting());
  tasks[job.state()] += own.size();
  if (!completed) failed_tasks.insert(failed_tasks.end(), own.ranges().begin(), own.ranges().end());
}

std::string Outcome::text() const {
  constexpr std::size_t kLongestTaskList = 40;
  if (tasks.size() > 1 || (tasks.size() == 1 && tasks.begin()->second > 1)) {
    std::vector<std::string> counts;
    for (const auto& [ending, count] : tasks) counts.push_back(fmt::format("{} {}", count, state_name(ending)));
    const IndexSet failed(failed_tasks);
    if (failed.empty() || tasks.size() == 1) return join(counts, ", ");
    return fmt::format("{} (task{} {})", join(counts, ", "), failed.size() == 1 ? "" : "s",
                       shortened(format_array(failed), kLongestTaskList));
  }
  if (exit.signal() != 0) return fmt::format("{} (signal {})", state_name(state), exit.signal());
  if (exit.code() != 0) return fmt::format("{} (exit code {})", state_name(state), exit.code());
  return std::string(state_name(state));
}

}  // namespace spur::cli
