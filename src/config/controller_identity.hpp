// Where the controller is, and whom to believe when they say that they are it.
#pragma once

#include <unistd.h>

#include <vector>

#include "base/host.hpp"
#include "base/text.hpp"
#include "model/site.hpp"

namespace spur {

inline bool is_loopback(std::string_view host) {
  return equal_ignoring_case(host, "localhost") || host == "127.0.0.1" || host == "127.0.1.1" || host == "::1";
}

inline bool is_this_machine(std::string_view host) {
  return is_loopback(host) || equal_ignoring_case(split(host, '.').front(), short_host_name());
}

inline const std::string& address_of(const ControllerHost& host) { return host.address ? *host.address : host.name; }

// In the order of their lines. There is always a first.
inline std::vector<ControllerHost> controllers_of(const Contact& contact) {
  std::vector<ControllerHost> all{{contact.host.value_or("localhost"), contact.address}};
  all.insert(all.end(), contact.standbys.begin(), contact.standbys.end());
  return all;
}

inline std::optional<std::size_t> place_among_controllers(const Contact& contact, std::string_view name) {
  const std::vector<ControllerHost> all = controllers_of(contact);
  for (std::size_t place = 0; place < all.size(); ++place) {
    if (equal_ignoring_case(all[place].name, name)) return place;
  }
  return std::nullopt;
}

// Of the controller that belongs on this machine, if one does.
inline std::optional<std::size_t> own_controller_place(const Contact& contact) {
  const std::vector<ControllerHost> all = controllers_of(contact);
  for (std::size_t place = 0; place < all.size() && !contact.joined; ++place) {
    if (is_this_machine(all[place].name)) return place;
  }
  return std::nullopt;
}

inline bool controller_is_here(const Contact& contact) { return own_controller_place(contact).has_value(); }

// Root, SlurmUser, and the caller's own user.
inline std::vector<uid_t> trusted_users(const Contact& contact) {
  std::vector<uid_t> trusted{0, ::geteuid()};
  if (const std::optional<uid_t> uid = contact.user ? find_uid(*contact.user) : std::nullopt) trusted.push_back(*uid);
  return trusted;
}

}  // namespace spur
