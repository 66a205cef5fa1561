// The spaces that show the tree of accounts in a listing.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>

#include "proto/accounts.pb.h"

namespace spur::cli {

class TreeIndent {
 public:
  // One more than its parent had, if that was listed before it.
  std::string for_next(const pb::Association& association) {
    const auto parent = depths_.find(association.parent());
    const std::size_t depth = parent == depths_.end() ? 0 : parent->second + 1;
    if (association.user().empty()) depths_[association.id()] = depth;
    std::string spaces(depth, ' ');
    return spaces;
  }

 private:
  std::unordered_map<std::uint32_t, std::size_t> depths_;
};

}  // namespace spur::cli
