// What srun tells each node to start: the programs, their environment, and how they are bound.
#pragma once

#include <optional>

#include "cli/srun/multi_prog.hpp"
#include "cli/srun/srun_options.hpp"
#include "cli/steps/step_layout.hpp"

namespace spur::cli {

// What can be known of a component's tasks before there is a job, so that a mistake costs no allocation.
struct TaskRecipe {
  pb::StepLaunch launch;
  std::optional<MultiProg> programs;  // launch.process.arguments are then added to each.
};

// For srun's own --prolog and --epilog: this command's environment, with the job and the step described in it.
Environment environment_for_hooks(const SrunOptions& options, const StepLayout& layout);

Result<TaskRecipe> prepare_tasks(const SrunComponent& component);

// `common` has what is the same for all parts of the step.
Result<pb::StepLaunch> launch_for_part(const SrunOptions& options, const TaskRecipe& recipe, const StepLayout& layout,
                                       std::size_t part, const pb::StepLaunch& common);

// `copy`, unless it is empty, is the file name pattern of a program to run in place of the user's.
pb::StepLaunch launch_for_node(pb::StepLaunch launch, const TaskRecipe& recipe, const StepLayout& layout,
                               std::size_t number, const std::string& copy);

// Whether this command runs inside the job, and so has its variables.
bool runs_inside(std::uint32_t job);

}  // namespace spur::cli
