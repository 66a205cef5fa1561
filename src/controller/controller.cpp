#include "controller/controller.hpp"

#include <malloc.h>

namespace spur {
namespace {

// A disk that is full or failing will fail again, and every reload makes all agents register.
constexpr Seconds kReloadPause{1};
// Anyone on the network can cause refusals, and must not be able to fill the disk with them.
constexpr Seconds kBetweenRefusalWarnings{5};

}  // namespace

Controller::Controller(net::Loop& loop, Store& store, Site site, Identity identity)
    : loop_(loop),
      store_(store),
      site_(std::move(site)),
      identity_(std::move(identity)),
      mailer_(loop, site_),
      recovery_(loop) {}

Status Controller::start() {
  net::Admission admission{
      .self = net::Role::kController,
      .port = site_.contact.controller_port,
      .on_link = [this](net::Link link) { admit(std::move(link)); },
      .on_refusal = [this](const std::string& address, const Error& error) { report_refusal(address, error); }};
  if (site_.contact.munge) {
    admission.munge_socket = site_.contact.munge_socket;
    net::prepare_tls();
  }
  // First, so that callers wait in the kernel's queue during the load and need not dial again.
  listener_ = SPUR_TRY(net::listen(loop_, std::move(admission)));
  return load();
}

Status Controller::load() {
  pb::Records stored = SPUR_TRY(store_.load(wall_clock(), site_.policy.min_job_age));
  log::info("state loaded jobs={} nodes={}", stored.jobs_size(), stored.nodes_size());
  service_ = std::make_unique<Service>(loop_, store_, mailer_, site_, identity_, std::move(stored),
                                       [this](const Error& error) { drop_service(error); });
  ::malloc_trim(0);
  for (net::Link& link : std::exchange(early_callers_, {})) admit(std::move(link));
  return {};
}

bool Controller::may_be_agent(uid_t uid) const {
  return uid == 0 || uid == identity_.uid || uid == identity_.slurm_user;
}

void Controller::admit(net::Link link) {
  SPUR_ASSERT(link.peer.uid.has_value());  // No keys are taken.
  if (!service_) return early_callers_.push_back(std::move(link));
  if (link.peer.role == net::Role::kCommand) return service_->add_command(std::move(link));
  if (link.peer.role == net::Role::kAgent && may_be_agent(*link.peer.uid)) return service_->add_agent(std::move(link));
  pb::ToAgent refusal;
  refusal.set_refusal(
      fmt::format("uid {} may not run an agent: only root, SlurmUser and the controller's user may", *link.peer.uid));
  link.connection->send(refusal);
  report_refusal(link.peer.address, {.message = refusal.refusal()});
}

void Controller::report_refusal(const std::string& address, const Error& error) {
  const std::string line =
      fmt::format("refused a connection from {}: {}", address.empty() ? "this machine" : address, describe(error));
  if (std::chrono::abs(wall_clock() - last_refusal_) < kBetweenRefusalWarnings) return log::debug("{}", line);
  last_refusal_ = wall_clock();
  log::warning("{}", line);
}

void Controller::drop_service(const Error& error) {
  log::error("the store has failed, so all that is unsaved is dropped: {}", describe(error));
  recovery_.after({}, [this] {
    service_.reset();
    reload_later();
  });
}

void Controller::reload_later() {
  recovery_.after(kReloadPause, [this] {
    const Status loaded = load();
    if (loaded) return;
    log::error("cannot load the state: {}", describe(loaded.error()));
    early_callers_.clear();
    reload_later();
  });
}

}  // namespace spur
