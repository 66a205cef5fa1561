// The agent as systemd's unit spurd.service.
#pragma once

#include "base/result.hpp"

namespace spur::cli {

// Whether systemd runs this machine, we may give it orders, and the unit is this tree's.
bool has_agent_unit();

// Now and at every boot. One that is running starts again.
Status enable_agent_unit();
Status disable_agent_unit();

}  // namespace spur::cli
