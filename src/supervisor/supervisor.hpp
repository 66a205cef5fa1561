// A supervisor process: it takes one run at a time from its agent, and sees it through with or without one.
//
// It serves again when a run is over because a fresh process, with its page faults and its first look at the user
// database, would cost as much as a short job does.
#pragma once

#include <list>
#include <memory>
#include <vector>

#include "base/fd.hpp"
#include "net/connection.hpp"
#include "supervisor/run.hpp"

namespace spur::supervisor {

class Supervisor {
 public:
  // Stops the loop once it has neither a run nor an agent.
  Supervisor(Loop& loop, UniqueFd link, UniqueFd listener);

 private:
  using Caller = std::list<std::unique_ptr<net::Connection>>::iterator;
  // A new agent asks after each run whose record names this supervisor.
  struct Question {
    pb::RunId run;
    std::unique_ptr<net::Connection> connection;
  };

  void accept_callers();
  void greet(Caller caller, std::string_view frame);
  void use_link(std::unique_ptr<net::Connection> link);
  void obey(std::string_view frame);
  void pass_on(const pb::SupervisorNews& news);
  void lose_link();
  void watch_claim();
  void answer_questions();
  void retire_run();
  bool has(const pb::RunId& run) const;

  Loop& loop_;
  UniqueFd listener_;
  Watch listener_watch_;
  Timer accept_timer_;
  std::list<std::unique_ptr<net::Connection>> callers_;  // Yet to say what they want.
  std::unique_ptr<net::Connection> link_;
  // Assignments come only over the first link. A new agent's questions wait until that has been read to its end, or it
  // might be told that a run never began just before it does.
  bool first_link_open_ = true;
  std::vector<Question> questions_;
  std::unique_ptr<Run> run_;
  bool run_is_over_ = false;
  Timer retire_timer_;
  Timer claim_timer_;
};

}  // namespace spur::supervisor
