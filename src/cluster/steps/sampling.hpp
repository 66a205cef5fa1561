// sstat: asking a job's nodes what its steps have used so far.
#pragma once

#include <map>
#include <set>

#include "cluster/jobs/job.hpp"
#include "model/ids.hpp"
#include "proto/node.pb.h"

namespace spur {

struct State;

// The requests that wait for nodes to answer.
struct Samplings {
  struct Open {
    Asker asker;
    Time deadline;
    std::map<RunId, pb::JobInfo> jobs;
    std::set<std::pair<RunId, NodeId>> awaited;
  };

  std::map<std::uint64_t, Open> open;  // By serial.
  std::uint64_t last_serial = 0;
};

void take_sample(State& state, NodeId node, const pb::RunSample& sample);
// Chore::kSamples: answers with what has come, where a node has been silent too long.
void give_up_on_samples(State& state);

}  // namespace spur
