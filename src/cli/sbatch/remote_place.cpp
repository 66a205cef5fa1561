#include "cli/sbatch/remote_place.hpp"

#include <algorithm>

namespace spur::cli {
namespace {

bool is_alphanumeric_or(char c, std::string_view others) {
  return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
         others.find(c) != std::string_view::npos;
}

// ssh takes a leading dash for an option, and may hand both names to a shell, as in a ProxyCommand.
bool is_plain_name(std::string_view name, std::string_view marks) {
  return !name.empty() && name.front() != '-' &&
         std::all_of(name.begin(), name.end(), [&](char c) { return is_alphanumeric_or(c, marks); });
}

}  // namespace

std::string RemotePlace::for_ssh() const { return user.empty() ? host : fmt::format("{}@{}", user, host); }

std::string RemotePlace::for_rsync() const {
  const std::string machine = host.find(':') == std::string::npos ? host : fmt::format("[{}]", host);
  return fmt::format("{}{}{}:.", user, user.empty() ? "" : "@", machine);
}

Result<RemotePlace> read_remote_place(std::string_view text, std::string_view name) {
  const std::size_t bracket = text.find('[');
  const bool bracketed = bracket < text.find(':');
  const std::string_view machine = text.substr(0, text.find(':', bracketed ? text.find(']', bracket) : 0));
  const std::size_t at = machine.rfind('@');
  const bool has_user = at != std::string_view::npos;
  RemotePlace place{.user = std::string(has_user ? machine.substr(0, at) : ""),
                    .host = std::string(has_user ? machine.substr(at + 1) : machine),
                    .folder = std::string(text.substr(std::min(text.size(), machine.size() + 1)))};
  if (place.host.starts_with('[') && place.host.ends_with(']'))
    place.host = place.host.substr(1, place.host.size() - 2);
  if (!is_plain_name(place.host, "._-:") || (has_user && !is_plain_name(place.user, "._-+@"))) {
    return fail(Error{.message = fmt::format("Invalid --remote specification '{}'", text),
                      .cause = "it is [USER@]HOST[:DIR], and the two names are letters, digits and .-_",
                      .cure = "set a port or any other name in ~/.ssh/config"});
  }
  if (place.folder.empty()) place.folder = fmt::format("spur-jobs/{}", name);
  if (place.folder == "~" || place.folder.starts_with("~/")) place.folder.front() = '.';
  return place;
}

std::string far_command(std::string_view script) {
  std::string encoded = " ";  // Or sh might take it for an option.
  for (const char c : script) {
    const bool is_inert = is_alphanumeric_or(c, " \"#$%&()*+,-./:;<=>?@[]^_{|}~");
    encoded += is_inert ? std::string(1, c) : fmt::format("\\0{:03o}", static_cast<unsigned char>(c));
  }
  return fmt::format("exec sh -c '{}' '{}'", kFarBootstrap, encoded);
}

}  // namespace spur::cli
