#include "controller/controller.hpp"

#include <malloc.h>

#include <algorithm>

#include "config/controller_identity.hpp"

namespace spur {
namespace {

// A disk that is full or failing will fail again, and every reload makes all agents register.
constexpr Seconds kReloadPause{1};
// By then every agent that is up has dialled again.
constexpr Seconds kAgentsReturnTime{3};

// For a last reply and the orders to stop to be read before their connections close.
constexpr Duration kLastWordsTime{200};

std::optional<std::string> munge_socket_of(const Contact& contact) {
  return contact.munge ? std::optional(contact.munge_socket) : std::nullopt;
}

pb::ControlToAgent order_to_open_port() {
  pb::ControlToAgent order;
  order.set_open_port(true);
  return order;
}

// What the file says comes first, though a machine that has just been installed may not know the name.
std::vector<std::string> addresses_of_this_machine(const ControllerHost& self) {
  constexpr std::size_t kMostAddresses = 4;
  if (self.address) return {*self.address};
  std::vector<std::string> addresses = net::own_addresses();
  if (!is_loopback(self.name)) addresses.insert(addresses.begin(), self.name);
  addresses.resize(std::min(addresses.size(), kMostAddresses));
  return addresses;
}

std::vector<std::string> addresses_to_join(const Contact& contact, std::size_t own_place) {
  const std::vector<ControllerHost> controllers = controllers_of(contact);
  std::vector<std::string> addresses = addresses_of_this_machine(controllers[own_place]);
  for (const ControllerHost& other : controllers) {
    if (other != controllers[own_place]) addresses.push_back(address_of(other));
  }
  return addresses;
}

}  // namespace

Controller::Controller(Loop& loop, Site site, Setup setup)
    : loop_(loop),
      site_(std::move(site)),
      setup_(std::move(setup)),
      scripts_(loop, site_),
      keyring_(setup_.state_folder),
      joining_nodes_(
          loop, keyring_,
          {.place = [this](const pb::JoinRequest& request, const net::Peer& peer) { return place(request, peer); },
           .on_refusal = [this](const std::string& address, const Error& error) { refusals_.add(address, error); }}),
      place_(own_controller_place(site_.contact).value_or(0)),
      recovery_(loop),
      last_words_(loop) {}

Controller::~Controller() {
  if (election_) election_->resign();
}

Status Controller::start(Store& store) {
  store_ = &store;
  SPUR_CHECK(listen());
  return load();
}

Status Controller::listen() {
  SPUR_CHECK(keyring_.load());
  // First, so that callers wait in the kernel's queue during the load and need not dial again.
  listener_ = SPUR_TRY(net::listen(
      loop_, {.self = net::Role::kController,
              .port = site_.contact.controller_port,
              .local_only = !has_other_machines() && !site_.web.serves_metrics,
              .munge_socket = munge_socket_of(site_.contact),
              .find_key = [this](const std::string& name) { return keyring_.find(name); },
              .why_not_key = [this](const std::string& name) { return keyring_.why_not(name); },
              .on_link = [this](net::Link link) { admit(std::move(link)); },
              .on_refusal = [this](const std::string& address, const Error& error) { refusals_.add(address, error); },
              .takes_http = [this] { return site_.web.serves_metrics; },
              .on_http = [this](const UniqueFd& connection) { metrics_.take(connection, site_.path); }}));
  if (has_other_machines()) net::prepare_tls();
  return {};
}

Status Controller::load() {
  pb::Records stored = SPUR_TRY(store_->load(wall_clock(), site_.policy.min_job_age));
  log::info("state loaded jobs={} nodes={}", stored.jobs_size() + stored.packed_jobs_size(), stored.nodes_size());
  service_ = std::make_unique<Service>(
      loop_, *store_, scripts_, site_, setup_.identity, std::move(stored),
      Service::Handlers{
          .on_failure = [this](const Error& error) { drop_service(error); },
          .on_control = [this](const Effects::Lookup& lookup,
                               const Service::Respond& respond) { control(lookup, respond); },
          .notice_for =
              [this](const AgentLink* link) {
                return notice_for(link != nullptr, link != nullptr && link->address.empty());
              },
          .leads = [this] { return !election_ || election_->leads(); },
          .on_rivalry = [this](LinkId link, const pb::ControlFromAgent& news) { hear_of_rival(link, news); }});
  standbys_.emplace(service_->agents(), site_.contact, place_);
  doctor_requests_.emplace(loop_, service_->agents(), site_.warnings);
  loaded_at_ = std::chrono::steady_clock::now();
  ::malloc_trim(0);
  for (net::Link& link : std::exchange(early_callers_, {})) admit(std::move(link));
  return {};
}

void Controller::unload() {
  replacement_.reset();
  doctor_requests_.reset();
  standbys_.reset();
  service_.reset();
}

void Controller::drop_service(const Error& error) {
  log::error("the store has failed, so all that is unsaved is dropped: {}", describe(error));
  if (election_) return election_->begin_afresh();
  recovery_.after({}, [this] {
    unload();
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

Status Controller::open_to_other_machines() {
  SPUR_CHECK(listener_->open_port());
  for (const AgentLinks::Member& member : service_->agents().members()) {
    if (member.address.empty()) service_->agents().tell(member.link, order_to_open_port());
  }
  return {};
}

bool Controller::is_owner(uid_t uid) const {
  return uid == 0 || uid == setup_.identity.uid || uid == setup_.identity.slurm_user;
}

void Controller::admit(net::Link link) {
  if (!service_ && !election_) return early_callers_.push_back(std::move(link));
  if (!link.peer.uid) {
    // Only the key's holder is believed. Anyone else has a token, or a key that was replaced during the handshake.
    const bool is_member = link.peer.key_name == keyring_.key().name() && link.peer.claimed_uid;
    if (!is_member) return joining_nodes_.admit(std::move(link));
    link.peer.uid = link.peer.claimed_uid;
  }
  if (link.peer.role != net::Role::kCommand) return admit_agent(std::move(link));
  leads() ? service_->add_command(std::move(link)) : election_->keep_waiting(std::move(link));
}

void Controller::admit_agent(net::Link link) {
  if (link.peer.role != net::Role::kAgent || !is_owner(*link.peer.uid)) {
    const Error error{.message = fmt::format("uid {} may not run an agent", *link.peer.uid),
                      .cause = "only root, SlurmUser and the controller's user may"};
    net::refuse(*link.connection, error);
    return refusals_.add(link.peer.address, error);
  }
  if (!leads()) return election_->keep_waiting(std::move(link));
  const bool is_here = link.peer.address.empty();
  const LinkId id = service_->agents().add(std::move(link));
  if (election_) service_->agents().notify(id);
  if (is_here && has_other_machines()) service_->agents().tell(id, order_to_open_port());
}

Result<pb::Membership> Controller::place(const pb::JoinRequest& request, const net::Peer& peer) const {
  if (!leads()) {
    return fail(
        Error{.code = Errc::kUnreachable,
              .message = "the controller " + (election_ ? election_->why_not_leading() : "is loading its state"),
              .cure = "try again"});
  }
  if (!peer.claimed_uid || !is_owner(*peer.claimed_uid)) {
    return fail(Error{.message = "only root may join a machine to this cluster", .cure = "run the line with sudo"});
  }
  return service_->cluster().place_joining_node(request, peer.address);
}

void Controller::control(const Effects::Lookup& lookup, const Service::Respond& respond) {
  const pb::Request& request = lookup.request;
  if (request.has_make_token()) {
    respond(make_token(request.make_token()));
  } else if (request.has_make_web_token()) {
    respond(service_->make_web_token(request.make_web_token()));
  } else if (request.has_replace_key()) {
    replace_key(request.replace_key(), respond);
  } else if (request.has_reconfigure()) {
    if (const Status begun = reconfigure(&lookup); !begun) respond(fail(begun.error()));
  } else if (request.has_shutdown()) {
    respond(pb::Reply{});
    shut_down(request.shutdown());
  } else if (request.has_takeover()) {
    hand_over(request.takeover().index(), respond);
  } else if (request.doctor_query().roll_call()) {
    standbys_->call_the_roll(respond);
  } else if (request.doctor_query().node().empty() || is_owner(lookup.caller.uid)) {
    doctor_requests_->answer(request.doctor_query(), respond);
  } else {
    respond(fail(Error{.code = Errc::kDenied, .message = "only root or SlurmUser may examine a node"}));
  }
}

Status Controller::reconfigure(const Effects::Lookup* request) {
  Status begun = setup_.read_files().and_then([&](const Site& next) -> Status {
    if (!service_ && election_) {
      adopt(next);
      return {};
    }
    if (!service_) return fail("the state is being loaded");
    if (next.contact.munge || next.web.serves_metrics) SPUR_CHECK(listener_->open_port());
    return service_->reconfigure(next, request, [this, next] { adopt(next); });
  });
  if (!begun) log::error("the configuration stays as it was: {}", describe(begun.error()));
  return begun;
}

void Controller::adopt(const Site& site) {
  site_ = site;
  setup_.on_reconfigured(site_);
  log::info("reconfigured config={}", site_.path.value_or("none"));
  for (const std::string& warning : site_.warnings) log::warning("{}", warning);
  scripts_.configure(site_);
  listener_->set_munge_socket(munge_socket_of(site_.contact));
}

Result<pb::Reply> Controller::make_token(const pb::MakeToken& request) {
  const std::vector<std::string> addresses = addresses_to_join(site_.contact, place_);
  if (addresses.empty())
    return fail("{} has no network address that another machine could reach", setup_.identity.host);
  pb::Reply reply;
  pb::Token& token = *reply.mutable_token();
  token.set_text(SPUR_TRY(keyring_.make_token(request, wall_clock())));
  SPUR_CHECK(open_to_other_machines());
  *token.mutable_addresses() = {addresses.begin(), addresses.end()};
  token.set_port(site_.contact.controller_port);
  token.set_for_root(setup_.identity.uid == 0 || setup_.identity.uid == setup_.identity.slurm_user);
  log::info("made a token machines={} minutes={}", request.machines(), request.minutes());
  return reply;
}

void Controller::replace_key(const pb::ReplaceKey& request, const Service::Respond& respond) {
  if (!keyring_.has_key()) {
    return respond(fail(Error{.message = "the cluster has no key", .cause = "no token has ever been made"}));
  }
  if (replacement_ && !replacement_->done()) return respond(fail("the key is being replaced already"));
  // Straight after a start, machines that are merely dialling again would be taken to be away.
  const auto delay = std::chrono::ceil<Duration>(loaded_at_ + kAgentsReturnTime - std::chrono::steady_clock::now());
  replacement_.emplace(loop_, keyring_, service_->agents(), request, std::max(delay, Duration{}),
                       [this, respond](const Result<std::vector<std::string>>& machines) {
                         if (!machines) return respond(fail(machines.error()));
                         for (const AgentLinks::Member& member : service_->agents().members()) {
                           if (election_ && member.address.empty()) service_->agents().notify(member.link);
                         }
                         pb::Reply reply;
                         *reply.mutable_token()->mutable_machines() = {machines->begin(), machines->end()};
                         respond(reply);
                       });
}

void Controller::shut_down(const pb::Shutdown& request) {
  pb::ControlToAgent order;
  order.set_stop(true);
  for (const AgentLinks::Member& member : service_->agents().members()) {
    const bool is_meant = service_->agents().is_standby(member.link) || (!request.controller_only() && !member.login);
    if (is_meant) service_->agents().tell(member.link, order);
  }
  last_words_.after(kLastWordsTime, setup_.on_shutdown);
}

}  // namespace spur
