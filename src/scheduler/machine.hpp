// A node as the scheduler sees it.
#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/time.hpp"
#include "model/ids.hpp"
#include "proto/site.pb.h"
#include "scheduler/load.hpp"

namespace spur {

// What changes only when the node, or the configuration, does.
struct MachineTraits {
  std::string name;
  pb::Hardware hardware;
  bool provisional = false;  // Its hardware is not known yet, so nothing can be said never to fit.
  std::vector<std::string> features;
  std::uint32_t weight = 1;
  std::optional<uid_t> only_user;
};

struct Holding {
  Tenancy tenancy;
  Time until;  // When it should be given back.
};

struct Machine : MachineTraits {
  bool in_service = false;
  std::map<JobId, Holding> holdings;
  Load load;  // Their sum.
};

// Indexed by NodeId.
using Machines = std::vector<Machine>;

struct Placed {
  NodeId node{};
  Tenancy tenancy;
};

// A job's nodes, in the order of their names.
using Placement = std::vector<Placed>;

// The nodes' loads as a placement is to assume them: as they are or all idle, apart from those that are set here.
class Outlook {
 public:
  enum class Basis {
    kPresent,
    kIdle,
    kIdleAndRepaired,  // Nodes that are out of service count too.
  };

  Outlook(const Machines& machines, Basis basis) : machines_(machines), basis_(basis) {}

  const Machine& machine(NodeId node) const { return machines_[number(node)]; }
  bool usable(NodeId node) const { return basis_ == Basis::kIdleAndRepaired || machine(node).in_service; }

  const Load& load(NodeId node) const {
    if (const auto assumed = assumed_.find(node); assumed != assumed_.end()) return assumed->second;
    return basis_ == Basis::kPresent ? machine(node).load : idle_;
  }
  Load& assume(NodeId node) { return assumed_.try_emplace(node, load(node)).first->second; }

 private:
  const Machines& machines_;
  Basis basis_;
  Load idle_;
  std::unordered_map<NodeId, Load> assumed_;
};

}  // namespace spur
