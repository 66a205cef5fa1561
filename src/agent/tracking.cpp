#include "agent/tracking.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "base/log.hpp"
#include "node/kernel_files.hpp"
#include "node/process_table.hpp"

namespace spur::agent {
namespace {

// Permissions, an old kernel and a container's system call filter can each stand in the way, so only a trial tells.
Result<Cgroup> try_out(const Cgroup& parent, const std::string& spool_id) {
  const Cgroup trial = parent.child(fmt::format("spur-{}-trial", spool_id));
  SPUR_CHECK(trial.create());
  const Result<pid_t> pid = trial.fork_into();
  if (pid == 0) ::_exit(0);
  if (pid) ::waitpid(*pid, nullptr, 0);
  trial.remove();
  return pid.map([&](pid_t /*pid*/) { return parent; });
}

}  // namespace

Result<Tracking> Tracking::choose(const std::optional<std::string>& given, const std::string& spool_id) {
  const Result<Cgroup> place = given ? Result<Cgroup>(Cgroup(*given)) : Cgroup::own();
  const Result<Cgroup> parent = place.and_then([&](const Cgroup& cgroup) { return try_out(cgroup, spool_id); });
  if (!parent && given) return fail_in("--cgroup", parent.error());
  if (!parent) {
    log::info("tracking jobs as a subreaper, with sampled memory; no cgroup: {}", parent.error().message);
    return Tracking(std::nullopt, spool_id);
  }
  // The agent's own cgroup is left as it is: with a controller switched on, no new agent could start in it.
  if (given) static_cast<void>(parent->set("cgroup.subtree_control", "+memory"));
  const bool limited = read_kernel_file(parent->path() + "/cgroup.subtree_control").find("memory") != std::string::npos;
  log::info("tracking jobs in cgroups beneath {}, with {}", parent->path(), limited ? "memory.max" : "sampled memory");
  return Tracking(*parent, spool_id);
}

void Tracking::mark(pb::Claim& claim) const {
  const pb::RunId& run = claim.report().run();
  const std::string name = fmt::format("spur-{}-job-{}.{}", spool_id_, run.job(), run.attempt());
  parent_ ? claim.set_cgroup(parent_->child(name).path()) : claim.set_tag(name);
}

bool sweep_up(const pb::Claim& claim) {
  if (claim.has_cgroup()) {
    const Cgroup cgroup(claim.cgroup());
    cgroup.kill();
    return cgroup.remove();
  }
  const std::vector<pid_t> left = ProcessTable::read().tagged(claim.uid(), claim.tag());
  for (const pid_t pid : left) ::kill(pid, SIGKILL);
  return left.empty();
}

}  // namespace spur::agent
