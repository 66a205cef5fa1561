#include "config/membership.hpp"

#include <cerrno>

#include "base/file.hpp"
#include "base/host.hpp"
#include "base/replace_file.hpp"
#include "base/state_folder.hpp"
#include "config/key_file.hpp"

namespace spur {
namespace {

constexpr std::size_t kLargestMembership = 4096;
constexpr const char* kJoinAgain = "join again, with the line that `spur token` prints on the controller's machine";

// The host's name is in the files' names because several machines may share a home folder.
std::filesystem::path member_file(const std::filesystem::path& root, std::string_view kind) {
  return root / fmt::format("{}-{}", kind, short_host_name());
}

Result<std::optional<pb::Membership>> membership_in(const std::filesystem::path& root) {
  const std::filesystem::path path = member_file(root, "membership");
  const Result<std::string> bytes = read_file(path, kLargestMembership);
  if (!bytes && (bytes.error().system_error == ENOENT || bytes.error().system_error == ENOTDIR)) return std::nullopt;
  SPUR_CHECK(bytes);
  pb::Membership membership;
  if (!membership.ParseFromString(*bytes) || membership.host().empty()) return damaged_key_file(path, kJoinAgain);
  return membership;
}

}  // namespace

Result<std::optional<pb::Membership>> load_membership() {
  const Result<std::filesystem::path> root = default_state_root();
  return root ? membership_in(*root) : std::nullopt;
}

std::optional<pb::Membership> membership_for_commands(bool has_config) {
  const bool is_root = ::geteuid() == 0;
  if (!is_root && !environment_variable("SPUR_CONF").value_or("").empty()) return std::nullopt;
  std::optional<pb::Membership> roots = membership_in(kRootsStateRoot).value_or(std::nullopt);
  if (roots || is_root || has_config) return roots;
  return load_membership().value_or(std::nullopt);
}

void adopt_controllers(const ControllerHosts& controllers, Contact& contact) {
  contact.standbys.clear();
  for (const pb::ControllerHost& host : controllers) {
    contact.standbys.push_back({host.name(), host.address().empty() ? std::nullopt : std::optional(host.address())});
  }
  contact.host = contact.standbys.front().name;
  contact.address = contact.standbys.front().address;
  contact.standbys.erase(contact.standbys.begin());
}

void adopt_membership(const pb::Membership& membership, Contact& contact) {
  contact.cluster = membership.cluster();
  contact.host = membership.host();
  contact.address.reset();
  contact.standbys.clear();
  if (!membership.controllers().empty()) adopt_controllers(membership.controllers(), contact);
  contact.controller_port = static_cast<std::uint16_t>(membership.port());
  contact.munge = false;
  contact.joined = true;
}

// The key first, so that a machine which says that it has joined has one.
Status save_membership(const pb::Membership& membership, const pb::Key& key) {
  pb::Keys keys;
  *keys.add_keys() = key;
  SPUR_CHECK(save_member_keys(keys));
  return save_membership(membership);
}

Status save_membership(const pb::Membership& membership) {
  return replace_file(member_file(SPUR_TRY(default_state_root()), "membership"), membership.SerializeAsString(), 0644);
}

Status remove_membership() {
  const std::filesystem::path root = SPUR_TRY(default_state_root());
  for (const std::string_view kind : {"membership", "key"}) {
    const std::filesystem::path path = member_file(root, kind);
    if (::unlink(path.c_str()) != 0 && errno != ENOENT) return fail_errno(path.string());
  }
  return {};
}

Result<std::filesystem::path> member_key_path() { return member_file(SPUR_TRY(default_state_root()), "key"); }

Result<pb::Keys> load_member_keys() {
  const std::filesystem::path path = SPUR_TRY(member_key_path());
  const std::string bytes = SPUR_TRY(read_key_file(path));
  pb::Keys keys;
  if (!keys.ParseFromString(bytes) || keys.keys().empty()) return damaged_key_file(path, kJoinAgain);
  return keys;
}

Status save_member_keys(const pb::Keys& keys) {
  return replace_file(SPUR_TRY(member_key_path()), keys.SerializeAsString(), 0600);
}

Error key_not_taken() {
  return {.code = Errc::kDenied,
          .message = "the controller does not take this machine's key",
          .cause = "the key has been replaced, or is another cluster's",
          .cure = kJoinAgain};
}

}  // namespace spur
