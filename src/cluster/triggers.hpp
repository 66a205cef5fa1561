// strigger: programs that the controller runs when something happens to a node or a job, or when it is reconfigured.
//
// An event makes a trigger due, at once or after its offset, and that is committed. The program runs at most once for
// it. Nodes that have the event before the program has run join the same run.
#pragma once

#include "cluster/requests.hpp"

namespace spur {

Answer change_triggers(State& state, const Call& call);

// Call this once the nodes and the jobs have been restored.
void recover_triggers(State& state, const pb::Records& stored);
// Call these when a node's record or its jobs have changed, and when a job has.
void tell_triggers(State& state, NodeId id);
void tell_triggers(State& state, const Job& job);

void note_reconfiguration(State& state);
// This is Chore::kTriggers.
void tend_triggers(State& state);

}  // namespace spur
