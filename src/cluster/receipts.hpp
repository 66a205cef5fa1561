// Remembers the answers to requests that changed something, so that one which is sent again takes effect once.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <unordered_map>

#include "base/time.hpp"
#include "proto/client.pb.h"
#include "proto/store.pb.h"

namespace spur {

class Receipts {
 public:
  std::optional<pb::Reply> find(const std::string& request_id, uid_t uid) const;
  // Adds the receipt to `records` too, so that it is committed together with the change.
  void keep(const std::string& request_id, uid_t uid, const pb::Reply& reply, Time now, pb::Records& records);
  // For a request whose answer is not final yet, and which nobody can have heard of.
  void keep_in_memory(const std::string& request_id, uid_t uid, const pb::Reply& reply, Time now);
  void restore(const pb::Receipt& receipt);
  void expire(Time now);

 private:
  using Answers = std::unordered_map<std::string, std::string>;

  void put(std::string key, std::string reply, Time expires);

  Answers answers_;
  std::deque<std::pair<Time, const std::string*>> expiries_;  // Oldest first, pointing at the keys of answers_.
};

}  // namespace spur
