// Jobs with the same request share a shape: it is worked out once, and when it fails to fit, all of them would.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "scheduler/limits/tres_charge.hpp"
#include "scheduler/placement/assumed_loads.hpp"
#include "scheduler/placement/demand.hpp"

namespace spur {

// No more than so many of the array's tasks may run at once. Both are 0 for a job without such a limit.
struct Throttle {
  JobId array{};
  std::uint32_t tasks = 0;
};

// What a job asks of one partition. A heterogeneous job has several components, which start together.
struct QueueRequest {
  struct Component {
    const pb::Resources* resources = nullptr;
    const Partition* partition = nullptr;
    JobAssoc assoc;
    MemoryCeiling memory_ceiling;
    bool waits_for_switches = false;
  };

  std::vector<Component> components;
  std::optional<Minutes> time_limit;
  std::optional<Minutes> min_time;  // Backfill may cut the limit down to this.
  Throttle throttle;
};

// One Placement for each component.
using Allocation = std::vector<Placement>;

// Where, from when and for how long a job would run.
struct Slot {
  Time start;
  Allocation allocation;
  std::optional<Minutes> time_limit;
};

struct Shape {
  struct Component {
    Demand demand;
    std::string partition;
    NodeSetRef eligible;  // Without those that it would never fit on.
    pb::Size size;
    JobAssoc assoc;
    BillingWeights billing_weights;
    Want want;  // Of its first node, when all are idle.
  };

  // Fails, with the cause and the cure, if the job could not start even with every node idle and in service.
  static Result<Shape> make(const QueueRequest& request, const SchedNodes& sched_nodes, const Policy& policy);

  std::optional<Allocation> place(AssumedLoads assumed_loads, const Policy& policy) const;
  // How many nodes it may use, and about how many of them a placement looks at.
  std::size_t breadth() const;
  std::size_t effort() const;
  // The same, on only those of its nodes that pass.
  Shape narrowed(const std::function<bool(NodeId)>& keeps) const;

  Shape without_topology() const;

  const JobAssoc& assoc() const { return components.front().assoc; }
  Preemptor preemptor() const { return {tier, assoc().qos}; }
  // Its partition and reservation. Only jobs of one lane wait for each other's turn.
  std::string lane() const { return components.front().partition + ' ' + assoc().reservation; }
  Period shortest_run(Time from) const { return {from, from + run_length(min_time ? min_time : time_limit)}; }
  // One for each component: the least that it could take if it started then, or what it takes in that slot.
  std::vector<TresCharge> charges(Time start) const;
  std::vector<TresCharge> charges(const Slot& slot) const;

  std::vector<Component> components;
  std::uint32_t tier = 0;
  std::optional<Minutes> time_limit;
  std::optional<Minutes> min_time;
};

}  // namespace spur
