#include "controller/membership/keyring.hpp"

#include <algorithm>
#include <cerrno>

#include "base/host.hpp"
#include "base/replace_file.hpp"
#include "config/key_file.hpp"

namespace spur {
namespace {

constexpr std::string_view kClusterKeyPrefix = "cluster.";
constexpr std::uint32_t kLongestTokenMinutes = 7 * 24 * 60;
constexpr int kMostTickets = 1000;
constexpr const char* kGetAnotherToken = "get another with `spur token` on the controller's machine";

bool is_spent(const pb::Keyring::Ticket& ticket, Time now) {
  return ticket.uses_left() == 0 || now >= from_epoch(ticket.expires());
}

}  // namespace

Keyring::Keyring(const std::filesystem::path& state_folder) : path_(state_folder / kControllerKeyFile) {}

Status Keyring::load() {
  const Result<std::string> bytes = read_key_file(path_);
  if (!bytes) return bytes.error().system_error == ENOENT ? Status() : fail(bytes.error());
  if (kept_.ParseFromString(*bytes) && !kept_.key().secret().empty()) return {};
  return damaged_key_file(path_, "restore it, or remove it and join every machine again");
}

const pb::Keyring::Ticket* Keyring::find_ticket(const std::string& name) const {
  const auto& tickets = kept_.tickets();
  const auto found =
      std::find_if(tickets.begin(), tickets.end(), [&](const auto& ticket) { return ticket.key().name() == name; });
  return found == tickets.end() ? nullptr : &*found;
}

std::optional<std::string> Keyring::find(const std::string& name) const {
  if (has_key() && name == key().name()) return key().secret();
  const pb::Keyring::Ticket* ticket = find_ticket(name);
  return ticket != nullptr ? std::optional(ticket->key().secret()) : std::nullopt;
}

std::string Keyring::why_not(const std::string& name) const {
  if (has_key() && name == key().name()) return "its copy of the cluster's key is wrong";
  if (name.starts_with(kClusterKeyPrefix)) return "its key has been replaced, or is another cluster's";
  return find_ticket(name) != nullptr ? "its token is mistyped" : "its token is not one of this cluster's";
}

Result<std::string> Keyring::make_token(const pb::MakeToken& request, Time now) {
  if (request.machines() == 0 || request.minutes() == 0 || request.minutes() > kLongestTokenMinutes) {
    return fail("a token is for at least one machine, and for 1 to {} minutes", kLongestTokenMinutes);
  }
  pb::Keyring next = kept_;
  if (!has_key()) *next.mutable_key() = new_key();
  auto& tickets = *next.mutable_tickets();
  if (tickets.size() >= kMostTickets) {
    const auto spent =
        std::find_if(tickets.begin(), tickets.end(), [&](const auto& old) { return is_spent(old, now); });
    if (spent == tickets.end()) {
      return fail(Error{.message = fmt::format("{} tokens are waiting to be used", kMostTickets),
                        .cure = "make one for many machines with --machines"});
    }
    tickets.erase(spent);
  }
  pb::Keyring::Ticket& ticket = *tickets.Add();
  ticket.mutable_key()->set_name(random_hex(4));
  // Whoever records the handshake can try guesses at leisure, so it may not be short enough to remember.
  ticket.mutable_key()->set_secret(random_hex(16));
  ticket.set_expires(to_epoch(now + Minutes{request.minutes()}));
  ticket.set_uses_left(request.machines());
  std::string text = ticket.key().name() + '.' + ticket.key().secret();
  SPUR_CHECK(keep(std::move(next)));
  return text;
}

Status Keyring::check_token(const std::string& name, Time now) const {
  const pb::Keyring::Ticket* ticket = find_ticket(name);
  if (ticket != nullptr && !is_spent(*ticket, now)) return {};
  const bool used_up = ticket != nullptr && ticket->uses_left() == 0;
  return fail(Error{.code = Errc::kDenied,
                    .message = used_up ? "the token has been used, by " + ticket->last_user() : "the token has expired",
                    .cure = kGetAnotherToken});
}

Status Keyring::use_token(const std::string& name, const std::string& user, Time now) {
  SPUR_CHECK(check_token(name, now));
  pb::Keyring next = kept_;
  for (pb::Keyring::Ticket& ticket : *next.mutable_tickets()) {
    if (ticket.key().name() != name) continue;
    ticket.set_uses_left(ticket.uses_left() - 1);
    ticket.set_last_user(user);
  }
  return keep(std::move(next));
}

Status Keyring::adopt(const std::string& bytes) {
  if (bytes == kept_.SerializeAsString()) return {};
  pb::Keyring next;
  if (!next.ParseFromString(bytes)) return fail("the database's keyring is damaged");
  kept_ = std::move(next);
  return replace_file(path_, bytes, 0600);
}

Status Keyring::share() { return has_key() ? keep(kept_) : replace_key(new_key()); }

pb::Key Keyring::new_key() {
  pb::Key key;
  key.set_name(std::string(kClusterKeyPrefix) + random_hex(8));
  key.set_secret(random_bytes(32));
  return key;
}

Status Keyring::replace_key(pb::Key key) {
  pb::Keyring next;
  *next.mutable_key() = std::move(key);
  return keep(std::move(next));
}

Status Keyring::keep(pb::Keyring next) {
  const std::string bytes = next.SerializeAsString();
  if (share_) return share_(bytes).and_then([&] { return adopt(bytes); });
  SPUR_CHECK(replace_file(path_, bytes, 0600));
  kept_ = std::move(next);
  return {};
}

}  // namespace spur
