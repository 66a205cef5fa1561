// The real state machine on the real store, with a pretend clock, commands and agents. After every step it checks that
// no attempt has started twice, and that no CPU, GPU or shard has two owners.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cluster/cluster.hpp"
#include "model/job_state.hpp"
#include "store/store.hpp"
#include "support/job_requests.hpp"
#include "support/scratch_folder.hpp"

namespace spur::test {

// Their names are ann, bob and cat.
constexpr uid_t kAnn = 1001;
constexpr uid_t kBob = 1002;
constexpr uid_t kCat = 1003;

class Sim {
 public:
  explicit Sim(std::string_view slurm_conf);

  // Commands. A request that has no answer yet gives nothing, and is answered into `late_replies`.
  std::optional<pb::Reply> send(pb::Request request, uid_t uid = 0, std::optional<SessionId> session = {});
  Result<pb::Reply> call(pb::Request request, uid_t uid = 0);
  Result<std::uint32_t> try_submit(std::string_view options, uid_t uid = kAnn);
  std::uint32_t submit(std::string_view options = "", uid_t uid = kAnn) { return must(try_submit(options, uid)); }
  Status act(pb::ActOnJobs::Action action, std::string_view ids, uid_t uid = 0, const pb::JobUpdate& update = {});
  void update_node(const std::string& name, pb::UpdateNodes::State state);
  // "add user ann account=lab", or "modify qos high set priority=5".
  void sacctmgr(std::string_view line);
  void end_session(SessionId session, bool closed);

  // The queue.
  std::vector<pb::JobInfo> queue(std::string_view ids = "");
  pb::JobRecord record(std::uint32_t job) { return queue(std::to_string(job)).at(0).record(); }
  // "RUNNING n1", "PENDING Resources", "COMPLETING", "FAILED"; several records are separated by ", ".
  std::string show(std::string_view ids);
  std::string show(std::uint32_t job) { return show(std::to_string(job)); }
  pb::NodeInfo node(const std::string& name);

  // What happens on the nodes, and to the daemons.
  void exit_script(std::string_view ids, std::uint32_t code = 0);
  void exit_script(std::uint32_t job, std::uint32_t code = 0) { exit_script(std::to_string(job), code); }
  void end_run(const std::string& node, RunId run, pb::RunEnd end);
  void end_step(std::uint32_t job, std::uint32_t step, std::uint32_t code = 0);
  void let_stopped_runs_end();
  // The driver finishes the move that the node was last told to make for the job.
  void finish_move(std::uint32_t job, const std::string& node = "n1", const std::string& failure = "");
  void disconnect(const std::string& node);
  void connect(const std::string& node);
  void reboot(const std::string& node);
  void report_faulty_gpus(const std::string& node, const std::vector<std::uint32_t>& indexes);
  void restart_controller();
  Status reconfigure(std::string_view slurm_conf);
  void replace_store();
  void pass(Duration duration);
  void jump_clock(Duration by);

  std::size_t claims_on(const std::string& node) const { return agents_.at(node).runs.size(); }
  int times_started(std::uint32_t job) const;
  Time now() const { return now_; }

  bool stops_are_slow = false;  // Stopped runs linger until let_stopped_runs_end().
  bool orders_are_lost = false;
  std::map<SessionId, std::vector<pb::Reply>> late_replies;
  std::vector<std::string> mail;
  std::vector<pb::JobRecord> launches;
  std::vector<std::string> signals;  // "JOB SIGNAL", or "JOB SIGNAL batch".

  void settle();
  // While this is set, the controller gets one round after each input, and not all that it asks for.
  bool is_hurried = false;

 private:
  struct Run {
    pb::Launch launch;
    pb::RunReport report;
    bool stopping = false;
    bool suspended = false;
    std::set<std::uint32_t> steps;
    pb::ParkOrder move;
    bool on_gpus = true;
  };
  struct Agent {
    std::optional<LinkId> link;
    Time linked_at;
    std::string incarnation = "boot";
    std::map<RunId, Run> runs;
  };

  void start_controller();

  void hear(const std::string& node, const pb::ToAgent& message);
  void obey(const std::string& node, const pb::RunOrder& order);
  void report(const std::string& node, const Run& run);
  void check_ownership(const std::string& node, const pb::Launch& launch) const;

  Site site_;
  std::unique_ptr<ScratchFolder> folder_;
  std::unique_ptr<Store> store_;
  std::unique_ptr<Cluster> cluster_;
  Time now_ = from_epoch(2'000'000'000) + Duration{500};
  std::uint64_t serial_ = 1000;
  std::map<std::string, Agent> agents_;
  std::multiset<std::pair<std::string, RunId>> started_;
};

}  // namespace spur::test
