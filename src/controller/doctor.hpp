// Answers `spur doctor`, for this machine or by asking a node's.
#pragma once

#include "controller/service.hpp"

namespace spur {

// It must be destroyed together with the Service whose requests it has.
class DoctorRequests {
 public:
  DoctorRequests(Loop& loop, AgentLinks& agents, const std::vector<std::string>& warnings)
      : agents_(agents), warnings_(warnings), directory_(loop) {}

  void answer(const pb::DoctorQuery& request, const Service::Respond& respond);

 private:
  void ask_node(const pb::DoctorQuery& request, const Service::Respond& respond);

  AgentLinks& agents_;
  const std::vector<std::string>& warnings_;  // Those of the configuration that is in force.
  Worker directory_;
};

}  // namespace spur
