// A scheduler of whole nodes that follows the manual and remembers nothing between passes. It shares no code with the
// real one, so the two can agree only by both being right. Time is in minutes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

namespace spur::test::naive {

// Nodes are numbered in the order of their weights.
using Nodes = std::set<int>;

struct Partition {
  std::string name;
  Nodes nodes;
  int tier = 0;
  bool preemptible = false;
  bool preempts = false;
};

struct Reservation {
  std::string name;
  Nodes nodes;
  int from = 0;
  int until = 0;
};

struct Job {
  std::uint32_t id = 0;
  std::string user;
  std::vector<const Partition*> partitions;  // Once it runs, only the one that it runs in.
  const Reservation* reservation = nullptr;
  std::size_t width = 1;
  int limit = 0;
  int start = 0;
  Nodes nodes;  // Empty while it waits.
  bool completing = false;
};

class Scheduler {
 public:
  std::vector<Reservation> reservations;
  std::map<std::string, std::size_t> most_nodes;  // This is each user's GrpTRES=cpu, since a node has one CPU.
  std::map<std::uint32_t, Job> jobs;
  int preemptions = 0;
  int backfills = 0;
  int bars = 0;

  void schedule(int now) {
    now_ = now;
    while (pass()) continue;
  }

  // A job is COMPLETING first, and is then expected to leave its nodes within KillWait.
  void end(std::uint32_t id, int now) {
    Job& job = jobs.at(id);
    job.limit = now + kKillWait - job.start;
    job.completing = true;
    if (job.nodes.empty()) jobs.erase(id);
  }

  // Returns whether any job was completing.
  bool release() {
    return std::erase_if(jobs, [](const auto& job) { return job.second.completing; }) != 0;
  }

 private:
  static constexpr int kKillWait = 1;

  struct Use {
    Nodes nodes;
    int from = 0;
    int until = 0;
  };

  // Each partition has one backfill slot, and one more within each reservation, for the first of its jobs that is
  // blocked.
  bool pass() {
    slots_.clear();
    promised_.clear();
    bool started = false;
    std::set<std::pair<const Partition*, const Reservation*>> blocked;
    for (const auto& [job, partition] : queue()) {
      if (!job->nodes.empty()) continue;
      if (passes_limit(*job)) {
        ++bars;
        continue;
      }
      Nodes nodes = place(*job, *partition, now_);
      if (nodes.empty() && partition->preempts && make_room(*job, *partition)) continue;
      if (!nodes.empty()) {
        backfills += blocked.contains({partition, job->reservation}) ? 1 : 0;
        job->partitions = {partition};
        job->start = now_;
        job->nodes = nodes;
        started = true;
        continue;
      }
      if (waits_only_for_jobs(*job, *partition) && blocked.emplace(partition, job->reservation).second)
        keep_slot(*job, *partition);
    }
    return started;
  }

  std::vector<std::pair<Job*, const Partition*>> queue() {
    std::vector<std::pair<Job*, const Partition*>> waiting;
    for (auto& [id, job] : jobs) {
      if (!job.nodes.empty() || (job.reservation != nullptr && job.reservation->from > now_)) continue;
      for (const Partition* partition : job.partitions) waiting.emplace_back(&job, partition);
    }
    const auto rank = [](const auto& entry) {
      return std::tuple(!entry.second->preempts, entry.first->reservation == nullptr, -entry.second->tier,
                        entry.first->id);
    };
    std::sort(waiting.begin(), waiting.end(), [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
    return waiting;
  }

  bool passes_limit(const Job& job) const {
    std::size_t held = job.width + (promised_.contains(job.user) ? promised_.at(job.user) : 0);
    for (const auto& [id, other] : jobs) held += other.user == job.user ? other.nodes.size() : 0;
    return most_nodes.contains(job.user) && held > most_nodes.at(job.user);
  }

  // A job that reservations would keep waiting even on idle nodes gets no slot.
  bool waits_only_for_jobs(const Job& job, const Partition& partition) const {
    Scheduler idle = *this;
    idle.jobs.clear();
    idle.slots_.clear();
    return !idle.place(job, partition, now_).empty();
  }

  bool is_free(int node, const Job& job, int from, const Job* without) const {
    const Reservation* own = job.reservation;
    if (own != nullptr && (!own->nodes.contains(node) || from >= own->until)) return false;
    const int until = own != nullptr ? std::min(from + job.limit, own->until) : from + job.limit;
    const auto clashes = [&](const auto& use) {
      return use.nodes.contains(node) && use.from < until && from < use.until;
    };
    for (const auto& [id, other] : jobs) {
      if (&other != without && clashes(Use{other.nodes, other.start, other.start + other.limit})) return false;
    }
    for (const Reservation& reservation : reservations) {
      if ((own == nullptr || reservation.name != own->name) && clashes(reservation)) return false;
    }
    return std::none_of(slots_.begin(), slots_.end(), clashes);
  }

  Nodes place(const Job& job, const Partition& partition, int from, const Job* without = nullptr) const {
    Nodes nodes;
    for (const int node : partition.nodes) {
      if (nodes.size() < job.width && is_free(node, job, from, without)) nodes.insert(node);
    }
    return nodes.size() == job.width ? nodes : Nodes{};
  }

  // A job that is leaving anyway is taken first, and else the one that has run for the shortest time. Its node is then
  // kept for the preemptor. Preemptors have one node each.
  bool make_room(const Job& job, const Partition& partition) {
    const auto cheapness = [](const Job& it) { return std::tuple(it.completing, it.start, it.id); };
    Job* victim = nullptr;
    for (auto& [id, other] : jobs) {
      if (other.nodes.empty() || !(other.completing || other.partitions.front()->preemptible)) continue;
      if (place(job, partition, now_, &other).empty()) continue;
      if (victim == nullptr || cheapness(other) > cheapness(*victim)) victim = &other;
    }
    if (victim == nullptr) return false;
    slots_.push_back({place(job, partition, now_, victim), now_, now_ + kKillWait + job.limit});
    promised_[job.user] += job.width;
    preemptions += victim->completing ? 0 : 1;
    end(victim->id, now_);
    return true;
  }

  void keep_slot(const Job& job, const Partition& partition) {
    constexpr int kHorizon = 1000;
    for (int from = now_; from < now_ + kHorizon; ++from) {
      const Nodes nodes = place(job, partition, from);
      if (!nodes.empty()) return slots_.push_back({nodes, from, from + job.limit});
    }
  }

  int now_ = 0;
  std::vector<Use> slots_;
  std::map<std::string, std::size_t> promised_;  // Room is being made for so many nodes of each user.
};

}  // namespace spur::test::naive
