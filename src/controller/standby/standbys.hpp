// The other controllers, as the leader sees them: which of them answer, and which is to lead next.
#pragma once

#include <functional>

#include "controller/service.hpp"

namespace spur {

// It must be destroyed together with the Service whose links it uses.
class Standbys {
 public:
  // Ends the term and returns its epoch, or nothing if it was over.
  using MakeWay = std::function<std::optional<Epoch>()>;

  // `place` is the leader's own.
  Standbys(AgentLinks& agents, const Contact& contact, std::size_t place);

  // One that the configuration does not name is turned away.
  bool knows(const std::string& name) const;
  void call_the_roll(const Service::Respond& respond);
  // Only once that controller has said that it can lead. Else `on_refusal` is called.
  void hand_over(std::size_t place, MakeWay make_way, std::function<void(const Error&)> on_refusal);

 private:
  void ask(std::size_t place, AgentLinks::OnAnswer on_answer);
  std::optional<LinkId> link_to(std::size_t place) const;

  AgentLinks& agents_;
  std::vector<ControllerHost> controllers_;
  std::size_t place_;
};

}  // namespace spur
