#include "trials.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "dashboard_server.hpp"
#include "trial_cluster.hpp"

namespace spur::load {
namespace {

double median_microseconds(const std::function<void()>& work) {
  std::array<double, 501> seconds{};
  for (double& each : seconds) each = seconds_for(work);
  std::sort(seconds.begin(), seconds.end());
  return seconds[seconds.size() / 2] * 1e6;
}

// Half take one GPU, and a sixteenth take two or four whole nodes. `vary` gives each its own CPUs, memory and time.
PretendUsers::MakeRequest mixed_jobs(bool vary) {
  return [vary, random = std::mt19937()]() mutable {
    constexpr std::array<std::uint32_t, 16> kGpus{1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 4, 4, 8, 8, 16};
    const auto below = [&](std::uint32_t limit) { return static_cast<std::uint32_t>(random() % limit); };
    const std::uint32_t total = kGpus.at(below(kGpus.size()));
    const std::uint32_t gpus = std::min(total, 8U);
    const std::uint32_t nodes = total == gpus ? 1 : 2U << below(2);
    if (!vary) return gpu_job(gpus, 8 * gpus, 64'000ULL * gpus, 60U << below(4), nodes);
    return gpu_job(gpus, 1 + below(std::min(16 * gpus, 64U)), 1000 + below(std::min(100'000 * gpus, 500'000U)),
                   10 + below(2880), nodes);
  };
}

// Start to finish, with at most a few thousand under way.
double jobs_per_second(Cluster& cluster, std::size_t jobs) {
  constexpr std::size_t kUnderWay = 2000;
  const pb::Request request = plain_submission();
  const std::size_t before = cluster.nodes.counts().finished;
  std::size_t sent = 0;
  return static_cast<double>(jobs) / seconds_for([&] {
           cluster.stage.run_until([&] {
             const std::size_t finished = cluster.nodes.counts().finished - before;
             for (; sent < std::min(jobs, finished + kUnderWay) && cluster.users->has_room(); ++sent)
               cluster.users->send(request);
             return finished == jobs;
           });
         });
}

double seconds_to_restart(Cluster& cluster, const Setup& setup) {
  const std::size_t nodes = cluster.nodes.counts().linked;
  cluster.users.reset();
  return seconds_for([&] {
    cluster.controller.kill_and_restart();
    cluster.stage.run_until([&] { return cluster.nodes.counts().linked == 0; });
    cluster.stage.run_until([&] { return cluster.nodes.counts().linked == nodes; });
    cluster.users.emplace(cluster.stage, setup.port);
  });
}

bool deep_queue(const Setup& setup) {
  constexpr std::array<std::size_t, 2> kDepths{10'000, 1'000'000};
  constexpr std::array kCosts{"a submission", "from a job's end to the next one's launch", "squeue -j's request"};
  Cluster cluster(setup, 100, Jobs::kRunUntilTold);
  std::vector<std::array<double, kCosts.size()>> costs;
  std::vector<double> bytes;
  for (const std::size_t depth : kDepths) {
    cluster.fill_queue(depth, one_gpu_job);
    bytes.push_back(cluster.controller.resident_bytes());
    pb::Request listing;
    listing.mutable_list_jobs()->mutable_filter()->add_jobs()->set_job(static_cast<std::uint32_t>(depth));
    costs.push_back({median_microseconds([&] { cluster.users->call(one_gpu_job()); }), median_microseconds([&] {
                       const std::size_t before = cluster.nodes.counts().started;
                       cluster.nodes.end_a_job();
                       cluster.stage.run_until([&] { return cluster.nodes.counts().started > before; });
                     }),
                     median_microseconds([&] { cluster.users->call(listing); })});
    for (std::size_t i = 0; i < kCosts.size(); ++i)
      show(fmt::format("{}, {} waiting", kCosts.at(i), depth), costs.back().at(i), "us");
  }
  bool good = at_most(1000, "memory for each waiting job", (bytes[1] - bytes[0]) / (kDepths[1] - kDepths[0]), "bytes");
  for (std::size_t i = 0; i < kCosts.size(); ++i) good &= at_most(2, kCosts.at(i), costs[1].at(i) / costs[0].at(i));
  good &= at_most(2, "a restart", seconds_to_restart(cluster, setup), "s");
  show("the controller after it", cluster.controller.resident_bytes() / 1e6, "MB");
  return good;
}

bool large_array(const Setup& setup) {
  Cluster cluster(setup, 100, Jobs::kRunUntilTold);
  cluster.fill_queue(1000, one_gpu_job);
  pb::Request array = one_gpu_job();
  array.mutable_submit()->mutable_components(0)->set_array("1-1000000");
  const double one = median_microseconds([&] { cluster.users->call(one_gpu_job()); });
  const double million = median_microseconds([&] { cluster.users->call(array); });
  show("submitting one job", one, "us");
  show("submitting an array of 1,000,000", million, "us");
  return at_most(2, "the array against the job", million / one);
}

bool many_nodes(const Setup& setup) {
  std::vector<double> costs;
  bool good = true;
  for (const std::size_t nodes : {100, 10'000}) {
    Cluster cluster(setup, nodes, Jobs::kRunUntilTold);
    const PretendUsers::MakeRequest make = mixed_jobs(false);
    cluster.fill_queue(1000, make);
    costs.push_back(cpu_microseconds_per_job(cluster, make));
    show(fmt::format("controller CPU for a job, {} nodes", nodes), costs.back(), "us");
    const std::size_t running = cluster.statistics().running();
    show(fmt::format("a restart until all are back, with {} jobs running", running), seconds_to_restart(cluster, setup),
         "s");
    const std::size_t lost = running - std::min(running, cluster.statistics().running());
    good &= at_most(0, "harmed by it", static_cast<double>(cluster.nodes.counts().harmed + lost), "jobs");
  }
  return at_most(3, "10,000 nodes against 100", costs[1] / costs[0]) && good;
}

bool many_shapes(const Setup& setup) {
  std::vector<double> costs;
  for (const std::size_t depth : {10'000, 100'000}) {
    Cluster cluster(setup, 100, Jobs::kRunUntilTold);
    const PretendUsers::MakeRequest make = mixed_jobs(true);
    cluster.fill_queue(depth, make);
    costs.push_back(cpu_microseconds_per_job(cluster, make) / 2);
    show(fmt::format("controller CPU for an event, {} waiting", depth), costs.back(), "us");
    const pb::Statistics counts = cluster.statistics();
    show("started by backfill",
         100.0 * static_cast<double>(counts.backfilled()) / static_cast<double>(counts.started()), "%");
  }
  return at_most(3, "100,000 against 10,000", costs[1] / costs[0]);
}

bool polling(const Setup& setup) {
  constexpr std::size_t kJobsOfEach = 100;
  constexpr int kTurns = 3;
  Cluster cluster(setup, 100, Jobs::kEndAtOnce);
  std::vector<uid_t> users(100);
  std::iota(users.begin(), users.end(), 20'000);
  cluster.users->send_many(users.size() * kJobsOfEach, [&, count = std::size_t{0}]() mutable {
    pb::Request request = plain_submission();
    request.mutable_submit()->set_uid(users[count++ % users.size()]);
    request.mutable_submit()->mutable_components(0)->set_hold(true);
    return request;
  });
  double alone = 0;
  double polled = 0;
  for (int turn = 0; turn < kTurns; ++turn) {
    alone += jobs_per_second(cluster, 30'000) / kTurns;
    const Pollers pollers(cluster.stage, setup.port, users);
    polled += jobs_per_second(cluster, 30'000) / kTurns;
    if (pollers.rows() == 0) give_up("the pollers were shown no jobs");
  }
  show("throughput alone", alone, "jobs/s");
  show("with 100 users listing their 100 jobs each second", polled, "jobs/s");
  return at_most(20, "the fall", 100 * (1 - polled / alone), "%");
}

bool dashboard_pages(const Setup& setup) {
  Cluster cluster(setup, 10'000, Jobs::kRunUntilTold);
  cluster.fill_queue(80'000, mixed_jobs(false));
  const pb::Statistics counts = cluster.statistics();
  show("jobs in the queue", static_cast<double>(counts.pending() + counts.running()), "");
  const DashboardServer server(setup);
  return await_end(cluster.stage, server.start("pages.js")) == 0;
}

bool open_dashboards(const Setup& setup) {
  constexpr int kTurns = 3;
  constexpr std::size_t kJobs = 100'000;
  Cluster cluster(setup, 1000, Jobs::kEndAtOnce);
  const DashboardServer server(setup);
  jobs_per_second(cluster, kJobs / 10);
  double alone = 0;
  double watched = 0;
  for (int turn = 0; turn < kTurns; ++turn) {
    alone += jobs_per_second(cluster, kJobs) / kTurns;
    const Process watchers = server.start("watchers.js");
    watched += jobs_per_second(cluster, kJobs) / kTurns;
    watchers.signal(SIGKILL);
    if (!WIFSIGNALED(watchers.reap())) give_up("a dashboard's request has failed");
  }
  show("throughput alone", alone, "jobs/s");
  show("with 100 dashboards, and a scrape every 5 s", watched, "jobs/s");
  return at_most(10, "the fall", 100 * (1 - watched / alone), "%");
}

bool throughput(const Setup& setup) {
  Cluster cluster(setup, 1000, Jobs::kEndAtOnce);
  show("100,000 jobs on 1,000 nodes", jobs_per_second(cluster, 100'000), "jobs/s");
  show("controller CPU for a job", cluster.controller.cpu_seconds() * 1e6 / 100'000, "us");
  return true;
}

bool long_run(const Setup& setup) {
  Cluster cluster(setup, 1000, Jobs::kEndAtOnce);
  std::vector<double> rates;
  std::vector<double> bytes;
  for (int fifth = 1; fifth <= 5; ++fifth) {
    rates.push_back(jobs_per_second(cluster, 200'000));
    bytes.push_back(cluster.controller.resident_bytes());
    show(fmt::format("up to job {}, in {:.0f} MB", fifth * 200'000, bytes.back() / 1e6), rates.back(), "jobs/s");
  }
  const bool flat = at_most(20, "growth in memory", 100 * (bytes.back() / bytes.front() - 1), "%");
  return at_most(20, "fall in the rate", 100 * (1 - rates.back() / rates.front()), "%") && flat;
}

constexpr std::array kTrials{
    Trial{"throughput", "separate jobs, start to finish", throughput},
    Trial{"deep", "1,000,000 separate waiting jobs", deep_queue},
    Trial{"array", "an array of 1,000,000", large_array},
    Trial{"nodes", "10,000 nodes, full, with backfill", many_nodes},
    Trial{"shapes", "every job a different shape, with backfill", many_shapes},
    Trial{"busy", "100,000 waiting jobs of 5,000 users, with limits and preemption", busy_site},
    Trial{"dependencies", "ten times the dependencies, singletons and throttled tasks", dependencies},
    Trial{"polling", "100 clients polling the queue", polling},
    Trial{"sweep", "every command and REST route, on a small site and on a large one", sweep},
    Trial{"pages", "each page of the dashboard, with 10,000 nodes", dashboard_pages},
    Trial{"dashboards", "100 open dashboards", open_dashboards},
    Trial{"million", "1,000,000 jobs run to the end", long_run}};

}  // namespace

std::span<const Trial> trials() { return kTrials; }

}  // namespace spur::load
