// A task's three standard streams: pipes or a terminal that lead to srun, or files on this node.
#pragma once

#include <cstdint>
#include <vector>

#include "base/fd.hpp"
#include "supervisor/step/task_plan.hpp"

namespace spur::supervisor {

struct TaskStreams {
  // The supervisor's ends, non-blocking, of those that lead to srun.
  UniqueFd input;
  UniqueFd output;
  UniqueFd error;
  UniqueFd terminal;
  std::vector<UniqueFd> task_ends;  // To be closed once it has started.
};

// Adds the task's ends to `spec`. They belong to `user`, who may then open them again as /dev/stdout and the like.
Result<TaskStreams> open_task_streams(const TaskPlan& plan, std::uint32_t task, uid_t user, ProcessSpec& spec);

void resize_terminal(const UniqueFd& terminal, const pb::WindowSize& size);

}  // namespace spur::supervisor
