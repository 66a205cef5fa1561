// Starts supervisors, keeps the idle ones for a while so that a job need not wait for one, and finds those of an
// earlier agent.
#pragma once

#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "agent/spool.hpp"
#include "net/connection.hpp"
#include "node/cgroup.hpp"
#include "node/supervisor_start.hpp"

namespace spur::agent {

// Every message to a supervisor begins as this.
inline pb::SupervisorOrder supervisor_order() {
  pb::SupervisorOrder order;
  order.set_version(kSupervisorLinkVersion);
  return order;
}

// Dropping it closes the link, and a supervisor without a run then exits.
struct SupervisorLink {
  std::string name;
  std::unique_ptr<net::Connection> connection;
};

class SupervisorPool {
 public:
  // Supervisors move to `home`, if there is one.
  SupervisorPool(Loop& loop, const Spool& spool, std::string program, const std::optional<Cgroup>& home);
  ~SupervisorPool();

  // The caller starts the connection with its own handlers.
  Result<SupervisorLink> take();
  void give_back(SupervisorLink link);
  // Removes the socket of one that is idle or dead.
  void dismiss(const std::string& name) const;

  // A further connection. Fails with kNotFound if the supervisor is no more.
  Result<std::unique_ptr<net::Connection>> connect(const std::string& name) const;

 private:
  Result<SupervisorLink> start_one();
  void reap();
  void keep_one_ready();
  void dismiss_surplus();

  Loop& loop_;
  const Spool& spool_;
  std::string program_;
  std::string home_;
  std::vector<pid_t> children_;
  SignalWatch child_watch_;
  std::list<SupervisorLink> idle_;  // The last is the warmest.
  std::size_t unneeded_ = 0;        // The fewest that have been idle since the surplus was last dismissed.
  Timer spare_timer_;
  Timer surplus_timer_;
};

}  // namespace spur::agent
