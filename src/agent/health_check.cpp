#include "agent/health_check.hpp"

#include "base/host.hpp"
#include "syntax/job_variables.hpp"

namespace spur::agent {

HealthCheck::HealthCheck(Loop& loop, const Setup& setup, std::function<bool()> is_busy, Callback on_checked)
    : loop_(loop), setup_(setup), is_busy_(std::move(is_busy)), on_checked_(std::move(on_checked)), timer_(loop) {}

void HealthCheck::follow(const pb::NodeSettings& settings) {
  if (settings.health_check().program().empty()) on_checked_();
  if (settings.health_check().SerializeAsString() == rules_.SerializeAsString()) return;
  const bool is_new_program = settings.health_check().program() != rules_.program();
  cluster_ = settings.cluster();
  rules_ = settings.health_check();
  if (is_new_program) run();
  wait();
}

void HealthCheck::wait() {
  if (rules_.interval_seconds() == 0) return timer_.cancel();
  timer_.after(Seconds{rules_.interval_seconds()}, [this] {
    if (is_busy_() ? rules_.when_busy() : rules_.when_idle()) run();
    wait();
  });
}

void HealthCheck::run() {
  if (running_ || rules_.program().empty()) return;
  Hook::Plan plan{.programs = {rules_.program()},
                  .environment = {fmt::format("PATH={}:{}", (install_prefix() / "bin").string(), kHookPath),
                                  "SLURMD_NODENAME=" + setup_.name, "SLURM_CLUSTER_NAME=" + cluster_},
                  .timeout = Seconds{rules_.timeout_seconds()}};
  if (setup_.config_file) plan.environment.push_back("SLURM_CONF=" + *setup_.config_file);
  running_.emplace(loop_, std::move(plan), [this](const Status& outcome) {
    if (!outcome) log::warning("HealthCheckProgram: {}", describe(outcome.error()));
    on_checked_();
    running_.reset();
  });
}

}  // namespace spur::agent
