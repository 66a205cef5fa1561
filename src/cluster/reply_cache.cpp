#include "cluster/reply_cache.hpp"
#include <algorithm>

namespace spur {
namespace {

// Far longer than a command goes on trying.
constexpr Minutes kReplyLifetime{5};
constexpr std::size_t kRepliesAlwaysKept = 1000;

// With the uid in it, so that nobody can fetch or forestall another user's answer.
std::string reply_key(const std::string& request_id, uid_t uid) { return std::to_string(uid) + ':' + request_id; }

std::uint32_t hash_of(const std::string& request_id) {
  return static_cast<std::uint32_t>(std::hash<std::string>{}(request_id));
}

}  // namespace

const std::string* ReplyCache::find_restored(const std::string& request_id, uid_t uid) const {
  const std::uint32_t hash = hash_of(request_id);
  auto entry = std::lower_bound(restored_by_hash_.begin(), restored_by_hash_.end(), std::pair(hash, 0));
  for (; entry != restored_by_hash_.end() && entry->first == hash; ++entry) {
    const pb::CachedReply& cached = restored_[entry->second];
    if (cached.request_id() == request_id && cached.uid() == uid) return &cached.reply();
  }
  return nullptr;
}

std::optional<pb::Reply> ReplyCache::find(const std::string& request_id, uid_t uid) const {
  const auto answer = by_key_.find(reply_key(request_id, uid));
  const std::string* encoded = answer != by_key_.end() ? &answer->second->reply : find_restored(request_id, uid);
  pb::Reply reply;
  if (encoded == nullptr || !reply.ParseFromString(*encoded)) return std::nullopt;
  return reply;
}

void ReplyCache::keep(const std::string& request_id, uid_t uid, const pb::Reply& reply, Time now,
                      pb::Records& records) {
  if (request_id.empty()) return;
  pb::CachedReply& cached = *records.add_cached_replies();
  cached.set_request_id(request_id);
  cached.set_uid(uid);
  cached.set_expires(to_epoch(now + kReplyLifetime));
  cached.set_reply(reply.SerializeAsString());
  put(cached);
}

void ReplyCache::keep_in_memory(const std::string& request_id, uid_t uid, const pb::Reply& reply, Time now) {
  if (!request_id.empty()) put(reply_key(request_id, uid), reply.SerializeAsString(), now + kReplyLifetime);
}

void ReplyCache::restore(google::protobuf::RepeatedPtrField<pb::CachedReply> cached) {
  const int older = std::max(0, cached.size() - static_cast<int>(kRepliesAlwaysKept));
  for (int place = older; place < cached.size(); ++place) put(cached[place]);
  cached.DeleteSubrange(older, cached.size() - older);
  restored_ = std::move(cached);
  restored_by_hash_.reserve(older);
  for (int place = 0; place < older; ++place)
    restored_by_hash_.emplace_back(hash_of(restored_[place].request_id()), place);
  std::sort(restored_by_hash_.begin(), restored_by_hash_.end());
}

void ReplyCache::put(const pb::CachedReply& cached) {
  put(reply_key(cached.request_id(), cached.uid()), cached.reply(), from_epoch(cached.expires()));
}

void ReplyCache::put(std::string key, std::string reply, Time expires) {
  if (const auto known = by_key_.find(key); known != by_key_.end()) {
    known->second->reply = std::move(reply);
    return;
  }
  kept_.push_back({std::move(key), std::move(reply), expires});
  by_key_.emplace(kept_.back().key, std::prev(kept_.end()));
}

void ReplyCache::forget(const std::string& request_id, uid_t uid) {
  if (const auto known = by_key_.extract(reply_key(request_id, uid))) kept_.erase(known.mapped());
}

void ReplyCache::expire(Time now) {
  constexpr int kFreedAtOnce = 10'000;
  if (!restored_.empty() && (restored_by_hash_.empty() || from_epoch(restored_.rbegin()->expires()) <= now)) {
    restored_by_hash_ = decltype(restored_by_hash_)();
    const int count = std::min(restored_.size(), kFreedAtOnce);
    restored_.DeleteSubrange(restored_.size() - count, count);
  }
  for (; kept_.size() > kRepliesAlwaysKept && kept_.front().expires <= now; kept_.pop_front())
    by_key_.erase(kept_.front().key);
}

}  // namespace spur
