// The controller: it admits commands and agents, and keeps a Service running on the store.
//
// After a failed commit nobody can know what the store holds. The Service is then dropped, with its memory, its
// connections and all that it had not sent, and new callers wait until another has been loaded. A takeover
// works in the same way: with a shared database there is a Service for each term as leader.
#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "controller/doctor.hpp"
#include "controller/membership/join.hpp"
#include "controller/membership/key_replacement.hpp"
#include "controller/refusal_log.hpp"
#include "controller/service.hpp"
#include "controller/standby/election.hpp"
#include "controller/standby/standbys.hpp"
#include "controller/web/metrics_helper.hpp"

namespace spur {

class Controller {
 public:
  struct Setup {
    Identity identity;
    std::filesystem::path state_folder;
    std::function<Result<Site>()> read_files;  // Again, for a reconfiguration.
    std::function<void(const Site&)> on_reconfigured;
    Callback on_shutdown;
  };

  Controller(Loop& loop, Site site, Setup setup);
  ~Controller();

  // Listens and loads. It then serves whenever the loop runs, until it is destroyed.
  Status start(Store& store);
  // The same, but it serves only while it leads.
  Status start(SharedDatabase& database);
  // A refusal goes to the log.
  void reconfigure() { reconfigure(nullptr); }

 private:
  Status listen();
  Status load();
  void unload();
  void drop_service(const Error& error);
  void reload_later();

  bool has_other_machines() const {
    return site_.contact.munge || keyring_.has_key() || !site_.contact.standbys.empty();
  }
  Status open_to_other_machines();
  void admit(net::Link link);
  void admit_agent(net::Link link);
  bool is_owner(uid_t uid) const;
  Result<pb::Membership> place(const pb::JoinRequest& request, const net::Peer& peer) const;

  void control(const Effects::Lookup& lookup, const Service::Respond& respond);
  Status reconfigure(const Effects::Lookup* request);
  void adopt(const Site& site);

  Result<pb::Reply> make_token(const pb::MakeToken& request);
  void replace_key(const pb::ReplaceKey& request, const Service::Respond& respond);
  void shut_down(const pb::Shutdown& request);

  // In controller_terms.cpp.
  Status begin_term(Store& store, bool after_another);
  bool leads() const { return service_ && (!election_ || election_->leads()); }
  pb::Notice notice_for(bool is_agent, bool is_here) const;
  void hear_of_rival(LinkId link, const pb::ControlFromAgent& news);
  void hand_over(std::size_t place, const Service::Respond& respond);

  Loop& loop_;
  Store* store_ = nullptr;  // Null between terms.
  Site site_;
  const Setup setup_;
  Scripts scripts_;
  Keyring keyring_;
  RefusalLog refusals_;
  JoiningNodes joining_nodes_;
  std::size_t place_;  // Among the SlurmctldHost lines.
  std::optional<Election> election_;

  std::unique_ptr<Service> service_;
  // These go with it.
  std::optional<DoctorRequests> doctor_requests_;
  std::optional<Standbys> standbys_;
  std::optional<KeyReplacement> replacement_;
  std::chrono::steady_clock::time_point loaded_at_;

  std::vector<net::Link> early_callers_;
  MetricsHelper metrics_;
  std::unique_ptr<net::Listener> listener_;
  Timer recovery_;
  Timer last_words_;
};

}  // namespace spur
