// The agents that are connected. Those of login machines and standby controllers, and all talk about the daemons
// themselves, stop here.
//
// Messages leave each link in the order in which they were given. A launch gets its script only when its link has room
// for it, so a thousand tasks of one large script are never in memory a thousand times.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <unordered_map>

#include "cluster/effects.hpp"
#include "controller/payload_cache.hpp"
#include "net/link.hpp"

namespace spur {

class AgentLinks {
 public:
  struct Handlers {
    std::function<void(const AgentLink&, const pb::FromAgent&)> on_message;
    std::function<void(LinkId)> on_drained;
    std::function<void(LinkId)> on_end;  // Not for close().
    std::function<void(const Error&)> on_store_failure;
    Callback on_introduction;
    std::function<pb::Notice(const AgentLink&)> notice_for;
    std::function<void(LinkId, const pb::ControlFromAgent&)>
        on_rivalry;  // Optional: a standby, or news of a newer epoch.
  };

  struct Member {
    LinkId link{};
    std::string name;  // Of its node, or a login machine's own. Empty until it has said.
    std::string address;
    bool by_key = false;
    bool login = false;  // Or a standby.
  };
  using OnAnswer = std::function<void(Result<pb::ControlFromAgent>)>;

  AgentLinks(Loop& loop, Store& store, Handlers handlers)
      : loop_(loop), payloads_(store), handlers_(std::move(handlers)) {}

  LinkId add(net::Link link);
  std::vector<Member> members() const;
  // It replaces an earlier link of that controller's.
  void accept_standby(LinkId id, const std::string& name);
  std::optional<LinkId> standby(const std::string& name) const;
  bool is_standby(LinkId id) const;

  // These do nothing for a link that has ended.
  void send(LinkId id, pb::ToAgent message);
  void tell(LinkId id, pb::ControlToAgent order);
  void notify(LinkId id);  // Of the controller's standing.
  std::size_t backlog(LinkId id) const;
  std::string way_in(LinkId id) const;  // The address that it dialled. Empty on this machine.
  void close(LinkId id) { links_.erase(id); }
  void end(LinkId id);  // As if it had broken.

  // The callback comes once, from the loop.
  void ask(LinkId id, pb::ControlToAgent question, OnAnswer on_answer, Duration patience = Seconds{10});

 private:
  struct Agent {
    AgentLink link;
    Member member;
    std::string way_in;
    std::unique_ptr<net::Connection> connection;
    std::deque<pb::ToAgent> unsent;
  };

  struct Question {
    explicit Question(Loop& loop) : patience(loop) {}

    OnAnswer on_answer;
    Timer patience;
  };
  using QuestionId = std::pair<LinkId, std::uint64_t>;

  void receive(Agent& agent, std::string_view frame);
  void take_control(Agent& agent, const pb::ControlFromAgent& control);
  void welcome(Agent& agent, const std::string& name);
  void conclude(QuestionId id, Result<pb::ControlFromAgent> answer);
  void send_unsent(Agent& agent);
  Status add_payload(pb::ToAgent& message);

  Loop& loop_;
  PayloadCache payloads_;
  Handlers handlers_;
  std::unordered_map<LinkId, Agent> links_;
  std::map<std::string, LinkId> standbys_;  // A link may have ended.
  std::map<QuestionId, Question> questions_;
  std::uint64_t last_id_ = 0;
  std::uint64_t last_tag_ = 0;
};

}  // namespace spur
