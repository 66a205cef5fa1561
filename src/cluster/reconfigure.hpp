// Puts a new configuration in force, while the jobs and the connections stay as they are.
//
// Each agent then reads its own files again, reports what they say of its node, and is told its new settings. No job
// starts until all have done so. An agent that does not answer loses its link, and so has to register again.
#pragma once

#include <set>
#include <vector>

#include "cluster/jobs/job.hpp"
#include "model/site.hpp"

namespace spur {

struct State;

struct Reconfiguration {
  std::set<NodeId> awaited;     // These nodes have yet to report.
  std::vector<NodeId> unasked;  // They are asked a few at a time, so that their answers hold up no request.
  Time heard_at;                // This is when the last one was asked, or reported.
  std::vector<Asker> askers;
};

// It refuses, and changes nothing, if jobs would be lost.
Status reconfigure(State& state, Site next);
// The node has reported, or has lost its link.
void stop_awaiting_survey(State& state, NodeId id);
// This gives up on agents that stay silent, and answers the askers once none is awaited.
void tend_reconfiguration(State& state);

}  // namespace spur
