// spur-supervisor: started by spurd, with its link and its listening socket as descriptors.
#include <fcntl.h>
#include <sys/prctl.h>

#include <csignal>

#include "base/log.hpp"
#include "node/supervisor_start.hpp"
#include "supervisor/supervisor.hpp"

int main() {
  using namespace spur;
  for (const int given : {kSupervisorLinkFd, kSupervisorListenerFd}) {
    if (::fcntl(given, F_SETFD, FD_CLOEXEC) == 0) continue;
    log::error("this program is for spurd to start");
    return 1;
  }
  std::signal(SIGPIPE, SIG_IGN);
  // Orphans come to us, so that we can reap them and learn of their end without polling.
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  net::Loop loop;
  const supervisor::Supervisor supervisor(loop, UniqueFd(kSupervisorLinkFd), UniqueFd(kSupervisorListenerFd));
  loop.run();
  return 0;
}
