// Finds out who a caller is: the name of its user, its groups, and the names of its machine.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "base/host.hpp"
#include "cluster/cluster.hpp"
#include "cluster/effects.hpp"
#include "controller/directory_cache.hpp"
#include "controller/web/web_tokens.hpp"

namespace spur {

class Callers {
 public:
  // `tokens` must outlive it.
  Callers(Loop& loop, Identity self, WebTokens& tokens);

  // The caller comes with the ids of its connection, and gets those that the credential proves. The result is a wait as
  // from identify().
  Result<std::optional<Duration>> authenticate(Caller& caller, const pb::Credential& credential,
                                               const Callback& ask_again);

  // This fills in the caller's name, and whatever else `needs` asks for. `address` is that of the caller's machine, and
  // is empty for the controller's. If that takes an answer which has yet to come, it returns how long to wait at most
  // before calling again. `ask_again` is called if the answer comes sooner.
  std::optional<Duration> identify(Caller& caller, const std::string& address, const CallerNeeds& needs,
                                   const Callback& ask_again);

  void forget() {
    accounts_.expire();
    names_.expire();
    groups_.expire();
    machines_.expire();
  }

 private:
  struct Groups {
    std::vector<std::string> names;
    std::vector<gid_t> gids;
    std::string passwd_line;
    std::string group_lines;
  };

  static std::optional<Groups> look_up_groups(const std::pair<uid_t, gid_t>& ids);

  bool is_owner(uid_t uid) const { return uid == 0 || uid == self_.uid || uid == self_.slurm_user; }

  Identity self_;
  WebTokens& tokens_;
  DirectoryCache<std::string, Account> accounts_;
  DirectoryCache<uid_t, std::string> names_;
  DirectoryCache<std::pair<uid_t, gid_t>, Groups> groups_;
  DirectoryCache<std::string, std::vector<std::string>> machines_;
};

}  // namespace spur
