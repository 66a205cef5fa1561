// How much the jobs of each association and QOS have of what limits measure, for `scontrol show assoc_mgr`.
#pragma once

#include "cluster/state.hpp"

namespace spur {

// This completes the first page of the answer, with a row for each QOS.
void add_qos_rows(const State& state, const Visibility& visibility, pb::ShareList& list);

// This gives one of the further pages.
pb::ShareList count_limits_in_use(const State& state, const Visibility& visibility, std::uint64_t cursor);

}  // namespace spur
