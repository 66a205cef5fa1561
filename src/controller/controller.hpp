// The controller: it admits commands and agents, and keeps a Service running on the store.
//
// After a failed commit nobody can know what the store holds. The Service is then dropped, with its memory, its
// connections and all that it had not sent, and new callers wait until another has been loaded.
#pragma once

#include <memory>
#include <vector>

#include "controller/service.hpp"

namespace spur {

class Controller {
 public:
  Controller(net::Loop& loop, Store& store, Site site, Identity identity);

  // Listens and loads. It then serves whenever the loop runs, until it is destroyed.
  Status start();

 private:
  Status load();
  void admit(net::Link link);
  bool may_be_agent(uid_t uid) const;
  void report_refusal(const std::string& address, const Error& error);
  void drop_service(const Error& error);
  void reload_later();

  net::Loop& loop_;
  Store& store_;
  Site site_;
  Identity identity_;
  Mailer mailer_;
  std::unique_ptr<Service> service_;
  std::vector<net::Link> early_callers_;
  std::unique_ptr<net::Pending> listener_;
  net::Timer recovery_;
  Time last_refusal_;
};

}  // namespace spur
