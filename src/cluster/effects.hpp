// What the state machine is told, and what it wants done.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/log.hpp"
#include "cluster/access/caller.hpp"
#include "cluster/access/visibility.hpp"
#include "cluster/jobs/filtering.hpp"
#include "model/ids.hpp"
#include "proto/client.pb.h"
#include "proto/node.pb.h"
#include "proto/store.pb.h"

namespace spur {

// An agent's connection. No number is used twice.
enum class LinkId : std::uint64_t {};

struct AgentLink {
  LinkId id{};
  uid_t uid = 0;
  std::string address;  // Empty on the controller's own machine.
};

// Nothing here may leave the controller until `records`, and those of all earlier Effects, are on disk.
struct Effects {
  struct Reply {
    SessionId session{};
    pb::Reply reply;
    // This one may leave at once. It tells only of an end that the nodes would report again after a crash.
    bool is_early = false;
  };
  // A Launch whose job is a batch job and whose node_index is 0 may lack its payload, which the store then has.
  // After a refusal the link is to be closed.
  struct Order {
    LinkId link{};
    pb::ToAgent message;
  };
  // A request that has been authorised, and that takes the store or the controller's machine to answer.
  struct Lookup {
    Caller caller;
    pb::Request request;
    Visibility visibility;
    bool for_the_daemons = false;  // The controller answers it, and not the store.
    JobId payload{};               // For GetScript, the script is stored under this id.
  };
  // A request that cannot be finished without holding up others. It is to go to Cluster::go_on() once all before it is
  // on disk, unless its command has gone.
  struct Unfinished {
    Caller caller;
    pb::Request request;
    // An action on many jobs goes down from the highest id. These say how far it has got.
    std::optional<JobId> last_looked_at;
    bool has_matched = false;
    pb::Acted acted;
  };
  struct Mail {
    std::optional<std::string> recipient;  // Else the user.
    uid_t uid = 0;
    std::string subject;
    std::vector<std::string> variables;  // NAME=VALUE, for MailProg.
  };
  struct Hook {
    RunId run;
    bool is_prolog = false;  // Its outcome then goes to Cluster::on_prolog_end().
    std::vector<std::string> environment;
  };
  // A program of the site's that the controller runs, and that nothing waits for.
  struct Program {
    std::vector<std::string> command;
    std::vector<std::string> variables;      // NAME=VALUE
    std::optional<std::string> resume_file;  // This is the text of the file that SLURM_RESUME_FILE is to name.
    Seconds timeout{};                       // 0 is none.
    bool takes_turns = false;                // Such programs run one at a time.
    // Once it has started, these two go to Cluster::on_program_start().
    std::vector<std::string> nodes;
    Time issued;
  };
  struct Note {
    log::Level level = log::Level::kInfo;
    std::string text;
  };

  pb::Records records;
  std::vector<Order> orders;  // To be sent before the replies.
  std::vector<Reply> replies;
  std::vector<Lookup> lookups;
  std::vector<Unfinished> unfinished;
  std::vector<Filtering> filterings;     // Each comes back through Cluster::on_filtered().
  std::vector<JobId> outcome_questions;  // Cluster::on_outcomes() is to be told what the history has of each.
  std::vector<Mail> mail;
  std::vector<Hook> hooks;
  std::vector<Program> programs;
  std::vector<pb::JobRecord> completions;  // These attempts have ended, and are to be recorded as JobCompType says.
  std::vector<Note> notes;
  std::vector<LinkId> dropped_links;  // Silent too long, or replaced: close them. The cluster need not be told.
};

}  // namespace spur
