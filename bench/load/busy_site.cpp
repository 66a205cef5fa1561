// A site with limits, fair share and preemption, whose nodes are full: what an event costs there, and for how long each
// administrative command keeps a user's `squeue -j` waiting.
#include <random>

#include "base/file.hpp"
#include "base/text.hpp"
#include "dashboard_server.hpp"
#include "trial_cluster.hpp"
#include "trials.hpp"

namespace spur::load {
namespace {

constexpr std::size_t kSiteNodes = 1000;
constexpr uid_t kFirstUser = 20'000;
constexpr uid_t kSiteUsers = 5000;
constexpr std::size_t kWaitingJobs = 100'000;

double longest_wait_beside(Cluster& cluster, const Setup& setup, std::string_view line) {
  const std::vector<std::string_view> words = split(line, ' ');
  Process::Start start{.command = {words.begin(), words.end()},
                       .environment = {{"SLURM_CONF=" + (setup.folder / "slurm.conf").string()}}};
  start.command.front() = setup.tree / "bin" / words.front();
  const UniqueFd output = must(memory_file());
  start.output = output.get();
  const Process command = must(Process::start_in_foreground(start));

  pb::Request listing;
  listing.mutable_list_jobs()->mutable_filter()->add_jobs()->set_job(kWaitingJobs / 2);
  double longest = 0;
  for (bool has_ended = false; !has_ended;) {
    has_ended = command.ends_within(Duration{1});
    longest = std::max(longest, seconds_for([&] { cluster.users->call(listing); }));
  }
  if (command.reap() != 0) give_up(fmt::format("`{}` has failed", line));
  return longest * 1000;
}

// This gives the longest that a query for one job took, in milliseconds, while the command ran and until the controller
// had worked off what it left. `spur free` is answered only then.
double run_command(Cluster& cluster, const Setup& setup, std::string_view line) {
  const double during = longest_wait_beside(cluster, setup, line);
  return std::max(during, longest_wait_beside(cluster, setup, "spur free"));
}

void add_accounts(Cluster& cluster, const Setup& setup, uid_t users) {
  std::string tree = "Cluster - 'busy'\n";
  for (uid_t user = 0; user < users; ++user) {
    if (user % 10 == 0)
      tree +=
          fmt::format("Parent - 'root'\nAccount - 'a{0}':Fairshare={1}\nParent - 'a{0}'\n", user / 10, user % 7 + 1);
    tree +=
        fmt::format("User - '{}':DefaultAccount='a{}':MaxJobs=50:MaxSubmitJobs=5000\n", kFirstUser + user, user / 10);
  }
  must(write_file(setup.folder / "accounts", tree, 0600));
  longest_wait_beside(cluster, setup, "sacctmgr -i load " + (setup.folder / "accounts").string());
  longest_wait_beside(cluster, setup, "sacctmgr -i add qos spare");
  longest_wait_beside(cluster, setup, "sacctmgr -i add qos urgent Preempt=spare");
  longest_wait_beside(cluster, setup, "sacctmgr -i modify account root set QOS=normal,spare,urgent");
}

pb::JobSpec& spec_of(pb::Request& request) { return *request.mutable_submit()->mutable_components(0)->mutable_spec(); }

// Each user has twelve kinds of job. One job in fifty may preempt, but the jobs that would give way have no GPUs.
PretendUsers::MakeRequest users_jobs(uid_t users) {
  return [users, random = std::mt19937()]() mutable {
    const auto user = static_cast<uid_t>(random() % users);
    const auto kind = static_cast<std::uint32_t>(user + random() % 12);
    const std::uint32_t gpus = 1U << (kind % 4);
    pb::Request request = gpu_job(gpus, 7 * gpus, 60'000ULL * gpus, 60U << (kind % 5));
    request.mutable_submit()->set_uid(kFirstUser + user);
    if (random() % 50 == 0) spec_of(request).set_qos("urgent");
    return request;
  };
}

void fill_nodes(Cluster& cluster, std::size_t nodes) {
  cluster.users->send_many(nodes, [] { return gpu_job(8, 56, 480'000, 600); });
  pb::Request spare = plain_submission();
  spec_of(spare).set_qos("spare");
  spec_of(spare).mutable_resources()->set_cpus_per_task(8);
  spec_of(spare).mutable_resources()->set_memory_per_node_mb(1000);
  cluster.users->send_many(nodes, [&] { return spare; });
}

Setup with_site_rules(Setup site, bool preempts) {
  site.settings =
      "ClusterName=busy\nAccountingStorageEnforce=limits,qos\nPriorityWeightFairShare=10000\nPriorityWeightAge=1000\n";
  if (preempts) site.settings += "PreemptType=preempt/qos\nPreemptMode=REQUEUE\n";
  return site;
}

// As many jobs have finished as wait.
bool sweep_site(const Setup& setup, std::size_t nodes, uid_t users, std::size_t jobs) {
  fmt::print("  {} nodes, {} users and {} waiting jobs\n", nodes, users, jobs);
  std::fflush(stdout);
  const Setup site = with_site_rules(setup, true);
  Cluster cluster(site, nodes, Jobs::kEndAtOnce);
  add_accounts(cluster, site, users);
  const PretendUsers::MakeRequest make = users_jobs(users);
  cluster.users->send_many(jobs, make);
  cluster.stage.run_until([&] { return cluster.nodes.counts().finished == jobs; });
  cluster.nodes.set_jobs(Jobs::kRunUntilTold);
  fill_nodes(cluster, nodes);
  cluster.fill_queue(jobs, make);
  const Process script = must(Process::start_in_foreground(
      {.command = {SPUR_SOURCE "/bench/sweep", "queue"},
       .environment = {{"SLURM_CONF=" + (site.folder / "slurm.conf").string(),
                        fmt::format("PATH={}:/usr/bin:/bin", (site.tree / "bin").string())}},
       .output = STDOUT_FILENO}));
  return await_end(cluster.stage, script) == 0;
}

bool time_commands(Cluster& cluster, const Setup& setup) {
  constexpr std::array kCommands{"sacctmgr -i add user 30000 Account=a1",
                                 "sacctmgr -i add user 20000 Account=a1",
                                 "sacctmgr -i modify user 20000 set DefaultAccount=a1",
                                 "sacctmgr -i modify account a2 set GrpTRES=gres/gpu=64",
                                 "sacctmgr -i modify account a3 set Fairshare=100",
                                 "scontrol create res Res=r Start=now+9days Duration=60 Nodes=n1 Users=root",
                                 "scontrol delete Reservation=r",
                                 "scontrol update Node=n1 State=DRAIN Reason=fan",
                                 "sshare -a",
                                 "sprio",
                                 "squeue",
                                 "squeue --start",
                                 "sinfo -N",
                                 "scancel --name=absent",
                                 "sacctmgr -i modify qos normal set MaxTRESPerUser=cpu=4096",
                                 "scontrol update Node=n2 Features=new",
                                 "scontrol update Partition=main MaxTime=9-0",
                                 "sacctmgr -i modify account root set MaxWall=9-0",
                                 "scontrol create NodeName=extra CPUs=8 State=FUTURE",
                                 "scontrol reconfigure",
                                 "scontrol show assoc_mgr",
                                 "scontrol show job",
                                 "squeue --json",
                                 "sdiag",
                                 "spur why 50000",
                                 "spur free",
                                 "spur top",
                                 "sacct -a",
                                 "sacctmgr show assoc",
                                 "sacctmgr -i modify account root set GrpTRES=cpu=1",
                                 "scancel 1",
                                 "squeue --start",
                                 "scancel --state=PENDING"};
  bool good = true;
  for (const std::string_view line : kCommands)
    good &= at_most(50, line.substr(0, 57), run_command(cluster, setup, line), "ms");
  return good;
}

}  // namespace

bool busy_site(const Setup& setup) {
  std::vector<double> costs;
  bool good = true;
  for (const bool preempts : {false, true}) {
    const Setup site = with_site_rules(setup, preempts);
    Cluster cluster(site, kSiteNodes, Jobs::kRunUntilTold);
    add_accounts(cluster, site, kSiteUsers);
    fill_nodes(cluster, kSiteNodes);
    const double bytes_before = cluster.controller.resident_bytes();
    const PretendUsers::MakeRequest make = users_jobs(kSiteUsers);
    cluster.fill_queue(kWaitingJobs, make);
    const double bytes = (cluster.controller.resident_bytes() - bytes_before) / kWaitingJobs;
    costs.push_back(cpu_microseconds_per_job(cluster, make, 150) / 2);
    show(fmt::format("controller CPU for an event, with preemption {}", preempts ? "on" : "off"), costs.back(), "us");
    if (!preempts) continue;
    good &= at_most(3, "on against off", costs[1] / costs[0]);
    good &= at_most(1000, "memory for each waiting job", bytes, "bytes");
    good &= time_commands(cluster, site);
  }
  return good;
}

bool sweep(const Setup& setup) {
  const bool small = sweep_site(setup, 10, 50, 200);
  return sweep_site(setup, 10'000, kSiteUsers, kWaitingJobs) && small;
}

}  // namespace spur::load
