// The commands that are connected, directly or through an agent.
//
// Each has only a few requests in hand at once, and none while its replies are piling up; all of one user's together
// have a bound too. So whoever floods the controller, or stops reading, neither takes much memory nor gets ahead.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <unordered_map>
#include <unordered_set>

#include "cluster/effects.hpp"
#include "controller/agent_links.hpp"
#include "controller/callers.hpp"
#include "net/link.hpp"

namespace spur {

class Sessions {
 public:
  struct Handlers {
    std::function<void(const Caller&, pb::Request)> on_request;  // It is in hand until done().
    std::function<void(SessionId, bool closed)> on_end;
    std::function<CallerNeeds(uid_t, const pb::Request&)> needs;
    std::function<pb::Notice()> notice;
    std::function<void(SessionId, uid_t, pb::CarriedFrame)> on_carried;
  };

  Sessions(Loop& loop, AgentLinks& agents, const Identity& self, WebTokens& tokens, Handlers handlers);

  void add(net::Link link);

  // While paused, requests wait.
  void pause() { paused_ = true; }
  void resume();
  // The user directory is asked afresh about everyone.
  void forget_users() { callers_.forget(); }

  void on_relayed(const AgentLink& link, const pb::Relayed& relayed);
  void on_link_drained(LinkId link);
  void on_link_end(LinkId link);

  bool is_open(SessionId id) const { return sessions_.contains(id); }
  // These do nothing for a session that has ended.
  void reply(SessionId id, pb::Reply reply);
  void hold(SessionId id);  // Counts as one more request in hand.
  void done(SessionId id);

  // The controller's machine may be a node too, and its name need not mean anything to the others. `way_in` is the
  // address at which the one who is to dial has reached the controller.
  void make_reachable(pb::NodeContact& contact, const std::string& way_in) const;

 private:
  using Route = std::pair<LinkId, std::uint64_t>;  // An agent's link, and a channel of it.

  struct Session {
    SessionId id{};
    uid_t uid = 0;  // These are its process's. A request with a token is another user's.
    gid_t gid = 0;
    std::unique_ptr<net::Connection> connection;  // Null for a relayed session,
    Route route;                                  // which has this.
    std::string way_in;   // The address at which its machine reaches the controller's. Empty if they are one.
    std::string address;  // Of its machine. Empty if that is the controller's.
    std::deque<std::string> waiting;  // Frames that have not had their turn.
    std::size_t waiting_bytes = 0;
    std::optional<pb::Request> next;  // The first of them, decoded.
    std::unordered_set<std::uint64_t> unanswered;
    int in_hand = 0;
    std::unique_ptr<Timer> directory_wait;  // Present while its next request waits for the user directory.
    bool in_line = false;
    bool closed = false;
  };

  // Of all the sessions of one user.
  struct Load {
    int in_hand = 0;
    std::size_t waiting_bytes = 0;
    std::deque<SessionId> line;  // Those that wait for `in_hand` to fall.
    bool line_is_moving = false;
  };

  Session& open(uid_t uid, gid_t gid);
  Session* find(SessionId id);
  std::vector<SessionId> relayed_by(LinkId link) const;
  void receive(Session& session, std::string_view frame);
  bool has_turn(const Session& session) const;
  void advance(SessionId id);
  void advance_line(Load& load);
  Status take_request(Session& session);
  Result<std::optional<Caller>> identify(Session& session);
  void send(Session& session, std::string frame);
  void expel(const Session& session, const Error& why);
  void end(SessionId id, bool closed);

  Loop& loop_;
  AgentLinks& agents_;
  std::string host_;
  Handlers handlers_;
  bool paused_ = false;
  std::unordered_map<uid_t, Load> loads_;
  std::unordered_map<SessionId, Session> sessions_;
  std::map<Route, SessionId> routes_;
  std::uint64_t last_id_ = 0;
  Callers callers_;
};

pb::Reply failure_reply(std::uint64_t tag, const Error& error);

}  // namespace spur
