// The controller's part in net/carried_channels.hpp: it passes the first frames of a step's stream between srun's
// session and the link of a node, and bounds what a command can have it carry.
#pragma once

#include <functional>
#include <map>

#include "cluster/effects.hpp"
#include "proto/control.pb.h"

namespace spur {

class CarriedStreams {
 public:
  struct Handlers {
    // This gives the node's link, if the job is that user's and is on that node.
    std::function<std::optional<LinkId>(uid_t, JobId, const std::string& node)> find_link;
    std::function<void(LinkId, pb::CarriedFrame)> to_agent;
    std::function<void(SessionId, pb::CarriedFrame)> to_command;
  };

  explicit CarriedStreams(Handlers handlers) : handlers_(std::move(handlers)) {}

  void from_command(SessionId session, uid_t uid, pb::CarriedFrame frame);
  void from_agent(LinkId link, pb::CarriedFrame frame);
  void on_session_end(SessionId session);
  void on_link_end(LinkId link);

 private:
  struct Stream {
    std::optional<LinkId> link;  // This is absent once it has ended. Its number cannot be used again.
    std::size_t from_command = 0;
  };

  void to_command(std::uint64_t id, pb::CarriedFrame frame) const;
  void end_at_agent(std::uint64_t id, Stream& stream) const;

  Handlers handlers_;
  std::map<std::uint64_t, Stream> streams_;  // By the number on the agent's link, which tells the session.
};

}  // namespace spur
