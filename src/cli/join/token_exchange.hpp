// Exchanges a token for the cluster's key. The token is a TLS key, so it proves each side to the other and never
// travels.
#pragma once

#include <string_view>

#include "base/result.hpp"
#include "net/link.hpp"
#include "proto/control.pb.h"

namespace spur::cli {

Result<net::KeyProof> parse_token(std::string_view text);

// `addresses` are separated by commas, and tried in order. The membership has the one that answered.
Result<pb::JoinAnswer> exchange_token(std::string_view addresses, std::string_view token,
                                      const pb::JoinRequest& request);

}  // namespace spur::cli
