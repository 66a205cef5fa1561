// The SubmitContext of a command: its own environment, clock, folder and limits.
#pragma once

#include "jobspec/submit_context.hpp"

namespace spur {

const SubmitContext& own_context();

}  // namespace spur
