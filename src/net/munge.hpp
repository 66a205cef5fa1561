// MUNGE credentials. Both calls block while they ask munged; `socket` is empty for libmunge's default.
#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

#include "base/result.hpp"

namespace spur::net {

struct Signer {
  uid_t uid = 0;
  gid_t gid = 0;
};

Result<std::string> make_credential(const std::string& socket, std::string_view payload);

// kDenied unless the credential is genuine, fresh, unused, and holds exactly `payload`.
Result<Signer> check_credential(const std::string& socket, const std::string& credential, std::string_view payload);

}  // namespace spur::net
