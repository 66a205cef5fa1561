// Remembers the answers to requests that changed something, so that one which is sent again takes effect once.
#pragma once

#include <list>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/time.hpp"
#include "proto/client.pb.h"
#include "proto/store.pb.h"

namespace spur {

class ReplyCache {
 public:
  std::optional<pb::Reply> find(const std::string& request_id, uid_t uid) const;
  // This adds the reply to `records` too, so that it is committed together with the change.
  void keep(const std::string& request_id, uid_t uid, const pb::Reply& reply, Time now, pb::Records& records);
  // For a request whose answer is not final yet, and which nobody can have heard of.
  void keep_in_memory(const std::string& request_id, uid_t uid, const pb::Reply& reply, Time now);
  // These come from the store, oldest first.
  void restore(google::protobuf::RepeatedPtrField<pb::CachedReply> cached);
  // Its sender has the answer. The store's copy stays until it expires.
  void forget(const std::string& request_id, uid_t uid);
  // The newest are kept whatever the time, which may have been set forward.
  void expire(Time now);

 private:
  struct Kept {
    std::string key;
    std::string reply;
    Time expires;
  };

  void put(const pb::CachedReply& cached);
  const std::string* find_restored(const std::string& request_id, uid_t uid) const;
  void put(std::string key, std::string reply, Time expires);

  std::list<Kept> kept_;  // Oldest first.
  std::unordered_map<std::string_view, std::list<Kept>::iterator> by_key_;
  // The store has the replies of the last minutes, answered or not. Few will be asked for, so all but the newest stay
  // as they were loaded, with an index that is quick to make: the hash of each request's id, and its place.
  google::protobuf::RepeatedPtrField<pb::CachedReply> restored_;
  std::vector<std::pair<std::uint32_t, int>> restored_by_hash_;
};

}  // namespace spur
