#include "cluster/receipts.hpp"

namespace spur {
namespace {

// Far longer than a command goes on trying.
constexpr Minutes kReceiptLifetime{5};

// With the uid in it, so that nobody can fetch or forestall another user's answer.
std::string receipt_key(const std::string& request_id, uid_t uid) { return std::to_string(uid) + ':' + request_id; }

}  // namespace

std::optional<pb::Reply> Receipts::find(const std::string& request_id, uid_t uid) const {
  const auto answer = answers_.find(receipt_key(request_id, uid));
  pb::Reply reply;
  if (answer == answers_.end() || !reply.ParseFromString(answer->second)) return std::nullopt;
  return reply;
}

void Receipts::keep(const std::string& request_id, uid_t uid, const pb::Reply& reply, Time now, pb::Records& records) {
  if (request_id.empty()) return;
  pb::Receipt& receipt = *records.add_receipts();
  receipt.set_request_id(request_id);
  receipt.set_uid(uid);
  receipt.set_expires(to_epoch(now + kReceiptLifetime));
  receipt.set_reply(reply.SerializeAsString());
  restore(receipt);
}

void Receipts::keep_in_memory(const std::string& request_id, uid_t uid, const pb::Reply& reply, Time now) {
  if (!request_id.empty()) put(receipt_key(request_id, uid), reply.SerializeAsString(), now + kReceiptLifetime);
}

void Receipts::restore(const pb::Receipt& receipt) {
  put(receipt_key(receipt.request_id(), receipt.uid()), receipt.reply(), from_epoch(receipt.expires()));
}

void Receipts::put(std::string key, std::string reply, Time expires) {
  const auto [answer, is_new] = answers_.insert_or_assign(std::move(key), std::move(reply));
  if (is_new) expiries_.emplace_back(expires, &answer->first);
}

void Receipts::expire(Time now) {
  for (; !expiries_.empty() && expiries_.front().first <= now; expiries_.pop_front()) {
    answers_.erase(answers_.find(*expiries_.front().second));
  }
}

}  // namespace spur
