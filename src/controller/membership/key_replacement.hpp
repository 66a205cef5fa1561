// Replaces the cluster's key, over the links of the machines that are to keep their place.
//
// Each of them first stores both keys, and dials with either. Only when all have done so does the controller store the
// new one in place of the old. So a crash of any of them, at any point, locks nobody out.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "controller/agent_links.hpp"
#include "controller/membership/keyring.hpp"

namespace spur {

// It must be destroyed together with the links, unless it is done.
class KeyReplacement {
 public:
  // With the machines that have the new key. After an error the old one is still the cluster's.
  using OnDone = std::function<void(Result<std::vector<std::string>>)>;

  // It begins after `delay`.
  KeyReplacement(Loop& loop, Keyring& keyring, AgentLinks& agents, pb::ReplaceKey request, Duration delay,
                 OnDone on_done);

  bool done() const { return !on_done_; }

 private:
  Status choose_keepers();
  void offer();
  void hear(const AgentLinks::Member& keeper, const Result<pb::ControlFromAgent>& answer);
  void conclude();

  Keyring& keyring_;
  AgentLinks& agents_;
  const pb::ReplaceKey request_;
  OnDone on_done_;
  const pb::Key next_ = Keyring::new_key();
  std::vector<AgentLinks::Member> keepers_;
  std::size_t unanswered_ = 0;
  std::vector<std::string> failures_;
  Timer start_;
};

}  // namespace spur
