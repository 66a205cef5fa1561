#include "controller/configuration.hpp"

#include <filesystem>

#include "base/log.hpp"
#include "base/text.hpp"
#include "config/controller_identity.hpp"
#include "config/site_files.hpp"

namespace spur {
namespace {

std::string log_level_of(const ControllerOptions& options, const Site& site) {
  return options.log_level.value_or(site.daemons.controller_log_level);
}

// A second controller with a store of its own would be a second cluster.
Status leave_out_standbys(Contact& contact) {
  const bool is_standby = own_controller_place(contact).value_or(0) != 0;
  contact.standbys.clear();
  if (!is_standby) return {};
  return fail(Error{.message = fmt::format("only the first controller, {}, will serve", *contact.host),
                    .cause = "slurm.conf has no StateDatabase",
                    .cure = "a standby needs the state in PostgreSQL: add StateDatabase=postgresql://..."});
}

Result<Site> read_site(const ControllerOptions& options, std::optional<std::string> path) {
  if (path && !path->empty()) path = std::filesystem::absolute(*path);
  Site site = SPUR_TRY(load_site_with_all_rules(path));
  SPUR_CHECK(check_rules_are_enforced(site));
  if (!site.daemons.state_database) SPUR_CHECK(leave_out_standbys(site.contact));
  if (!site.contact.standbys.empty() && !controller_is_here(site.contact)) {
    return fail(Error{.message = fmt::format("no SlurmctldHost line names this machine, {}", short_host_name()),
                      .cure = "add one, on every controller, or start spurctld on a machine that has one"});
  }
  const std::string level = log_level_of(options, site);
  if (log::parse_level(level)) return site;
  return fail(
      Error{.message = fmt::format("'{}' is not a log level", level), .cure = "use error, warning, info or debug"});
}

std::vector<std::string_view> keys_that_take_a_restart(const ControllerOptions& options, const Site& was,
                                                       const Site& next) {
  const std::pair<std::string_view, bool> changes[] = {
      {"ClusterName", was.contact.cluster != next.contact.cluster},
      {"SlurmctldPort", was.contact.controller_port != next.contact.controller_port},
      {"SlurmdPort", was.contact.agent_port != next.contact.agent_port},
      {"SlurmUser", was.contact.user.value_or("root") != next.contact.user.value_or("root")},
      {"StateSaveLocation", !options.state_dir && was.daemons.state_dir != next.daemons.state_dir},
      {"StateDatabase", was.daemons.state_database != next.daemons.state_database},
      {"SlurmctldHost", was.contact.standbys.size() + next.contact.standbys.size() != 0 &&
                            controllers_of(was.contact) != controllers_of(next.contact)},
      {"AuthType", !was.contact.standbys.empty() && was.contact.munge != next.contact.munge},
      {"SlurmdSpoolDir", was.daemons.spool_dir != next.daemons.spool_dir},
  };
  std::vector<std::string_view> keys;
  for (const auto& [key, changed] : changes) {
    if (changed) keys.push_back(key);
  }
  return keys;
}

}  // namespace

Result<Site> read_configuration(const ControllerOptions& options) {
  return read_site(options, find_config(options.config));
}

Result<Site> reread_configuration(const ControllerOptions& options, const Site& current) {
  Site next = SPUR_TRY(read_site(options, find_config(current.path)));
  const std::vector<std::string_view> keys = keys_that_take_a_restart(options, current, next);
  if (keys.empty()) return next;
  return fail(Error{.message = fmt::format("{}: {} cannot change while the daemons run",
                                           next.path.value_or("slurm.conf"), join(keys, ", ")),
                    .cure = "undo that change, or restart the daemons"});
}

void set_log_level(const ControllerOptions& options, const Site& site) {
  log::set_level(*log::parse_level(log_level_of(options, site)));
}

}  // namespace spur
