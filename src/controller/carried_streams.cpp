#include "controller/carried_streams.hpp"

#include "net/carried_channels.hpp"

namespace spur {
namespace {

std::uint64_t first_stream_of(SessionId session) { return number(session) * net::kMostCarriedChannels; }

}  // namespace

void CarriedStreams::from_command(SessionId session, uid_t uid, pb::CarriedFrame frame) {
  if (frame.channel() >= net::kMostCarriedChannels) return;
  const std::uint64_t id = first_stream_of(session) + frame.channel();
  const auto [entry, is_new] = streams_.try_emplace(id);
  Stream& stream = entry->second;
  if (is_new) stream.link = handlers_.find_link(uid, JobId{frame.job()}, frame.node());
  if (!is_new && !stream.link) return;
  stream.from_command += net::carried_weight(frame.frame());
  if (frame.closed() || !stream.link || stream.from_command > net::kMostCarriedBytes) {
    end_at_agent(id, stream);
    return to_command(id, net::closing_frame(id));
  }
  pb::CarriedFrame passed;
  passed.set_channel(id);
  passed.set_frame(std::move(*frame.mutable_frame()));
  if (is_new) passed.set_uid(uid);
  handlers_.to_agent(*stream.link, std::move(passed));
}

void CarriedStreams::from_agent(LinkId link, pb::CarriedFrame frame) {
  const auto entry = streams_.find(frame.channel());
  if (entry == streams_.end() || entry->second.link != link) return;
  if (frame.closed()) entry->second.link.reset();
  to_command(entry->first, std::move(frame));
}

void CarriedStreams::on_session_end(SessionId session) {
  const auto first = streams_.lower_bound(first_stream_of(session));
  const auto end = streams_.lower_bound(first_stream_of(session) + net::kMostCarriedChannels);
  for (auto entry = first; entry != end; ++entry) end_at_agent(entry->first, entry->second);
  streams_.erase(first, end);
}

void CarriedStreams::on_link_end(LinkId link) {
  for (auto& [id, stream] : streams_) {
    if (stream.link != link) continue;
    stream.link.reset();
    to_command(id, net::closing_frame(id));
  }
}

void CarriedStreams::to_command(std::uint64_t id, pb::CarriedFrame frame) const {
  frame.set_channel(id % net::kMostCarriedChannels);
  handlers_.to_command(SessionId{id / net::kMostCarriedChannels}, std::move(frame));
}

void CarriedStreams::end_at_agent(std::uint64_t id, Stream& stream) const {
  if (!stream.link) return;
  handlers_.to_agent(*std::exchange(stream.link, std::nullopt), net::closing_frame(id));
}

}  // namespace spur
