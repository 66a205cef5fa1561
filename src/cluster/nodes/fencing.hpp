// Sees to it that two attempts of a job never run at once.
//
// A node's jobs run on a lease, and their supervisors freeze them when it ends. Each heartbeat that the controller
// answers renews the lease. A node that has lost the controller renews it for as long as more than half of a few chosen
// nodes, the witnesses, say that they have lost it too, so a controller that is merely down stops no job. Only the
// controller can thaw a job.
//
// The controller takes a silent node's jobs for stopped once at least half of the witnesses say that they have had the
// controller without a break for longer than a lease lasts. The two sets have a witness in common, so the silent node
// cannot have renewed its lease in that time. No clocks are compared. model/leases.hpp has the times.
//
// A node that is cut off goes by the last witnesses that it has heard of. So when they change, both the old and the new
// ones must answer, until every node that has a job has confirmed the new.
#pragma once

#include <map>
#include <set>
#include <string>

#include "base/time.hpp"
#include "model/ids.hpp"
#include "proto/node.pb.h"

namespace spur {

struct State;

struct Fencing {
  struct RollCall {
    std::uint64_t serial = 0;
    Time called_at;
    std::map<std::string, Duration> steady_for;  // The answers so far, by witness.
  };

  pb::Leases leases;
  Time revised_at;
  std::set<NodeId> unfenced;  // The nodes that are out of reach, and whose jobs may still be running.
  RollCall roll_call;
};

void send_lease_terms(State& state, NodeId id);
void take_lease_generation(State& state, NodeId id, std::uint64_t generation);
void take_roll_call_answer(State& state, NodeId id, const pb::RollCall& answer);

// The node's jobs are given up for lost as soon as they are known to have stopped.
void await_fence(State& state, NodeId id);

// Chooses the witnesses, calls their roll, and gives up the jobs of the nodes that are fenced.
void tend_fencing(State& state);

}  // namespace spur
