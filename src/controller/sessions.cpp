#include "controller/sessions.hpp"

#include <algorithm>

#include "base/host.hpp"
#include "model/failure.hpp"

namespace spur {
namespace {

constexpr int kMostInHand = 4;
constexpr int kMostInHandForUser = 256;
constexpr std::size_t kMostUnanswered = 1024;
constexpr std::size_t kMostUnreadBytes = 256U << 10U;
// A relayed command cannot be held back by its socket, so it is cut off when this much of its input is waiting.
constexpr std::size_t kMostWaitingFrames = 2 * kMostUnanswered;
constexpr std::size_t kMostWaitingBytes = net::kMaxFrameBytes + (1U << 20U);
constexpr std::size_t kMostWaitingBytesForUser = 8 * net::kMaxFrameBytes;
constexpr std::size_t kMostReplyBytes = net::kMaxFrameBytes - 64;  // With room for an agent's envelope.

// The nodes that a reply tells its command to dial.
std::vector<pb::NodeContact*> contacts_in(pb::Reply& reply) {
  if (reply.log().has_contact()) return {reply.mutable_log()->mutable_contact()};
  if (!reply.has_step() && !reply.submitted().has_first_step()) return {};
  pb::StepGrant& grant = *(reply.has_step() ? reply.mutable_step() : reply.mutable_submitted()->mutable_first_step());
  return {grant.mutable_contacts()->pointer_begin(), grant.mutable_contacts()->pointer_end()};
}

// With what it costs to keep a session for it, or countless small ones would count for nothing.
std::size_t weight_of(std::string_view frame) { return frame.size() + 2048; }

pb::ToAgent envelope(std::uint64_t channel, std::string frame, bool closed) {
  pb::ToAgent message;
  message.mutable_relayed()->set_channel(channel);
  message.mutable_relayed()->set_frame(std::move(frame));
  message.mutable_relayed()->set_closed(closed);
  return message;
}

}  // namespace

Sessions::Sessions(Loop& loop, AgentLinks& agents, const Identity& self, WebTokens& tokens, Handlers handlers)
    : loop_(loop), agents_(agents), host_(self.host), handlers_(std::move(handlers)), callers_(loop, self, tokens) {}

Sessions::Session& Sessions::open(uid_t uid, gid_t gid) {
  const SessionId id{++last_id_};
  Session& session = sessions_[id];
  session.id = id;
  session.uid = uid;
  session.gid = gid;
  return session;
}

Sessions::Session* Sessions::find(SessionId id) {
  const auto found = sessions_.find(id);
  return found == sessions_.end() ? nullptr : &found->second;
}

void Sessions::add(net::Link link) {
  Session& session = open(*link.peer.uid, link.peer.gid);
  const SessionId id = session.id;
  session.connection = std::move(link.connection);
  session.way_in = std::move(link.peer.own_address);
  session.address = std::move(link.peer.address);
  session.connection->start({.on_frame = [this, &session](std::string_view frame) { receive(session, frame); },
                             .on_close = [this, id](net::Closure how) { end(id, how == net::Closure::kByPeer); },
                             .on_drained = [this, id] { advance(id); }});
}

void Sessions::resume() {
  if (!std::exchange(paused_, false)) return;
  std::vector<SessionId> ids;
  ids.reserve(sessions_.size());
  for (const auto& [id, session] : sessions_) ids.push_back(id);
  std::sort(ids.begin(), ids.end());
  for (const SessionId id : ids) advance(id);
}

void Sessions::on_relayed(const AgentLink& link, const pb::Relayed& relayed) {
  const Route route{link.id, relayed.channel()};
  if (!routes_.contains(route)) {
    if (relayed.closed()) return;
    if (link.uid != 0 && relayed.uid() != link.uid && !agents_.is_standby(link.id)) {
      log::warning("an agent that runs as uid {} may not speak for uid {}", link.uid, relayed.uid());
      return agents_.send(link.id, envelope(relayed.channel(), {}, true));
    }
    Session& opened = open(relayed.uid(), relayed.gid());
    opened.route = route;
    opened.address = link.address;
    opened.way_in = agents_.way_in(link.id);
    routes_.emplace(route, opened.id);
  }
  Session& session = sessions_.at(routes_.at(route));
  if (!relayed.closed()) return receive(session, relayed.frame());
  session.closed = true;
  advance(session.id);
}

std::vector<SessionId> Sessions::relayed_by(LinkId link) const {
  std::vector<SessionId> ids;
  for (auto route = routes_.lower_bound({link, 0}); route != routes_.end() && route->first.first == link; ++route) {
    ids.push_back(route->second);
  }
  return ids;
}

void Sessions::on_link_drained(LinkId link) {
  for (const SessionId id : relayed_by(link)) advance(id);
}

void Sessions::on_link_end(LinkId link) {
  for (const SessionId id : relayed_by(link)) {
    if (const Session* session = find(id)) end(id, session->closed);
  }
}

void Sessions::receive(Session& session, std::string_view frame) {
  session.waiting.emplace_back(frame);
  session.waiting_bytes += weight_of(frame);
  const std::size_t users_bytes = loads_[session.uid].waiting_bytes += weight_of(frame);
  if (session.waiting.size() > kMostWaitingFrames || session.waiting_bytes > kMostWaitingBytes ||
      users_bytes > kMostWaitingBytesForUser) {
    return expel(session, {.message = "it sends requests faster than they are answered"});
  }
  advance(session.id);
}

bool Sessions::has_turn(const Session& session) const {
  const std::size_t unread = session.connection ? session.connection->backlog() : agents_.backlog(session.route.first);
  return !paused_ && session.in_hand < kMostInHand && unread <= kMostUnreadBytes && !session.directory_wait;
}

void Sessions::advance(SessionId id) {
  Session* session = find(id);
  if (session == nullptr) return;
  Load& load = loads_[session->uid];
  while (!session->waiting.empty() && !session->in_line && has_turn(*session)) {
    if (load.in_hand >= kMostInHandForUser) {
      session->in_line = true;
      load.line.push_back(id);
    } else if (const Status taken = take_request(*session); !taken) {
      return expel(*session, taken.error());
    }
  }
  if (session->connection) {
    session->waiting.empty() ? session->connection->resume() : session->connection->pause();
  } else if (session->closed && session->waiting.empty()) {
    end(id, true);
  }
}

void Sessions::advance_line(Load& load) {
  // A session may end when it has had its turn, which comes back here. A long line must not make a deep stack.
  if (std::exchange(load.line_is_moving, true)) return;
  while (!load.line.empty() && load.in_hand < kMostInHandForUser) {
    const SessionId id = load.line.front();
    load.line.pop_front();
    if (Session* session = find(id)) session->in_line = false;
    advance(id);
  }
  load.line_is_moving = false;
}

Status Sessions::take_request(Session& session) {
  if (!session.next && !net::decode(session.waiting.front(), session.next.emplace())) {
    return fail("it sent something that is not a request");
  }
  const bool is_carried = session.next->has_carried();
  const Result<std::optional<Caller>> caller = is_carried ? Caller{} : identify(session);
  if (caller && !*caller) return {};
  pb::Request request = *std::exchange(session.next, std::nullopt);
  session.waiting_bytes -= weight_of(session.waiting.front());
  loads_[session.uid].waiting_bytes -= weight_of(session.waiting.front());
  const bool asks_leader_status = session.waiting.front().empty();
  session.waiting.pop_front();
  if (asks_leader_status) {
    send(session, handlers_.notice().SerializeAsString());
    return {};
  }
  if (is_carried) {
    handlers_.on_carried(session.id, session.uid, std::move(*request.mutable_carried()));
    return {};
  }
  if (!caller) {
    send(session, failure_reply(request.tag(), caller.error()).SerializeAsString());
    return {};
  }
  const bool wants_reply = request.tag() != 0 || request.kind_case() != pb::Request::KIND_NOT_SET;
  if (request.has_withdraw()) {
    session.unanswered.erase(request.withdraw().tag());
  } else if (wants_reply &&
             (!session.unanswered.insert(request.tag()).second || session.unanswered.size() > kMostUnanswered)) {
    return fail("it has more than {} requests open, or two with one tag", kMostUnanswered);
  }
  hold(session.id);
  handlers_.on_request(**caller, std::move(request));
  return {};
}

// This gives nothing if the request has to wait for the user directory.
Result<std::optional<Caller>> Sessions::identify(Session& session) {
  const auto go_on = [this, id = session.id] {
    if (Session* asker = find(id)) asker->directory_wait.reset();
    advance(id);
  };
  Caller caller{.session = session.id, .uid = session.uid, .gid = session.gid};
  std::optional<Duration> wait;
  if (session.next->has_credential()) wait = SPUR_TRY(callers_.authenticate(caller, session.next->credential(), go_on));
  if (!wait) wait = callers_.identify(caller, session.address, handlers_.needs(caller.uid, *session.next), go_on);
  if (!wait) return caller;
  (session.directory_wait = std::make_unique<Timer>(loop_))->after(*wait, go_on);
  return std::nullopt;
}

void Sessions::make_reachable(pb::NodeContact& contact, const std::string& way_in) const {
  if (contact.address() == host_ && !way_in.empty()) contact.set_address(way_in);
}

void Sessions::reply(SessionId id, pb::Reply reply) {
  Session* session = find(id);
  if (session == nullptr) return;
  session->unanswered.erase(reply.tag());
  for (pb::NodeContact* contact : contacts_in(reply)) make_reachable(*contact, session->way_in);
  std::string frame = reply.SerializeAsString();
  if (frame.size() > kMostReplyBytes) {
    frame = failure_reply(reply.tag(), {.message = "the answer is too large to send", .cure = "ask for less at a time"})
                .SerializeAsString();
  }
  send(*session, std::move(frame));
}

void Sessions::send(Session& session, std::string frame) {
  if (session.connection) return session.connection->send_frame(frame);
  agents_.send(session.route.first, envelope(session.route.second, std::move(frame), false));
}

void Sessions::hold(SessionId id) {
  Session* session = find(id);
  if (session == nullptr) return;
  ++session->in_hand;
  ++loads_[session->uid].in_hand;
}

void Sessions::done(SessionId id) {
  Session* session = find(id);
  if (session == nullptr) return;
  Load& load = loads_[session->uid];
  --session->in_hand;
  --load.in_hand;
  advance_line(load);
  advance(id);
}

void Sessions::expel(const Session& session, const Error& why) {
  log::warning("dropped a command of uid {}: {}", session.uid, why.message);
  if (!session.connection) agents_.send(session.route.first, envelope(session.route.second, {}, true));
  end(session.id, false);
}

void Sessions::end(SessionId id, bool closed) {
  const Session& session = sessions_.at(id);
  Load& load = loads_[session.uid];
  load.in_hand -= session.in_hand;
  load.waiting_bytes -= session.waiting_bytes;
  routes_.erase(session.route);
  sessions_.erase(id);
  handlers_.on_end(id, closed);
  advance_line(load);
}

pb::Reply failure_reply(std::uint64_t tag, const Error& error) {
  pb::Reply reply;
  reply.set_tag(tag);
  *reply.mutable_failure() = to_failure(error);
  return reply;
}

}  // namespace spur
