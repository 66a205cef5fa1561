#include "scheduler/steps/step_layout.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "model/failure.hpp"
#include "model/limits.hpp"
#include "scheduler/placement/placement.hpp"
#include "scheduler/steps/step_share.hpp"
#include "syntax/hostlist.hpp"

namespace spur {
namespace {

struct Candidate {
  StepShare share;
  bool named = false;  // By --nodelist.
  Part most;
  Part part;
};

using Candidates = std::vector<Candidate>;

Failed no_such_nodes(std::string cause) {
  return fail(Error{.message = std::string(kNoSuchNodes), .cause = std::move(cause)});
}

class StepPlanner {
 public:
  StepPlanner(const pb::JobRecord& job, const pb::CreateStep& request, const HardwareOf& hardware_of)
      : job_(job),
        request_(request),
        hardware_of_(hardware_of),
        needs_(StepNeeds::of(job, request)),
        asked_(needs_.resources) {}

  Result<pb::StepRecord> plan(std::span<const pb::StepRecord* const> running) const {
    Candidates nodes = SPUR_TRY(candidates());
    if (!needs_.overlaps) subtract(running, nodes);
    if (request_.fills_job()) {
      for (Candidate& node : nodes) {
        SPUR_CHECK(node.share.most());
        node.part.tasks = std::max(node.share.job_share().tasks(), tasks_to_fill(node.share.job_share()).value_or(0));
      }
    } else {
      const std::uint32_t width = SPUR_TRY(node_count(nodes));
      const std::uint64_t tasks = task_count(nodes, width);
      SPUR_CHECK(choose(nodes, width, tasks));
      SPUR_CHECK(divide_step(nodes, tasks));
    }
    pb::StepRecord step;
    *step.mutable_resources() = asked_;
    step.set_overlaps(needs_.overlaps);
    for (const Candidate& node : nodes) *step.add_nodes() = node.share.take(node.part);
    SPUR_CHECK(assign_ranks(step));
    return step;
  }

 private:
  bool arbitrary() const { return asked_.distribution().method() == pb::Distribution::ARBITRARY; }

  Result<std::vector<std::string>> names_in(const std::string& list) const {
    if (list.empty()) return std::vector<std::string>{};
    return expand_hosts(list);
  }

  Result<Candidates> candidates() const {
    const std::vector<std::string> listed = SPUR_TRY(names_in(request_.fills_job() ? "" : asked_.node_list()));
    const std::vector<std::string> excluded = SPUR_TRY(names_in(asked_.excluded_nodes()));
    std::set<std::string> missing(listed.begin(), listed.end());
    Candidates nodes;
    for (const std::uint32_t index : job_.unreleased()) {
      const pb::NodeShare& share = job_.nodes(static_cast<int>(index));
      if (index < request_.relative() || std::find(excluded.begin(), excluded.end(), share.node()) != excluded.end())
        continue;
      const pb::Hardware* hardware = hardware_of_ ? hardware_of_(share.node()) : nullptr;
      nodes.push_back(
          {.share = StepShare(needs_, share, hardware != nullptr ? *hardware : pb::Hardware::default_instance()),
           .named = missing.erase(share.node()) != 0});
    }
    if (!missing.empty())
      return no_such_nodes(fmt::format("{} is not among the nodes of the job that the step may use", *missing.begin()));
    if (nodes.empty()) return no_such_nodes("--exclude or --relative leaves the step none of the job's nodes");
    return nodes;
  }

  static void subtract(std::span<const pb::StepRecord* const> running, Candidates& nodes) {
    std::map<std::string_view, Candidate*> by_name;
    for (Candidate& node : nodes) by_name.emplace(node.share.job_share().node(), &node);
    for (const pb::StepRecord* step : running) {
      if (step->overlaps()) continue;
      for (const std::uint32_t index : step->unfinished()) {
        const pb::NodeShare& held = step->nodes(static_cast<int>(index));
        if (const auto node = by_name.find(held.node()); node != by_name.end())
          node->second->share.subtract(*step, held);
      }
    }
  }

  std::optional<std::uint64_t> given_tasks() const {
    if (asked_.has_tasks()) return std::max(asked_.tasks(), 1U);
    if (arbitrary()) return names_in(asked_.node_list()).value_or(std::vector<std::string>{}).size();
    if (asked_.has_tasks_per_gpu() && needs_.gpus == StepNeeds::Gpus::kTotal)
      return needs_.gpu_count * asked_.tasks_per_gpu();
    return std::nullopt;
  }

  Result<std::uint32_t> node_count(const Candidates& nodes) const {
    const auto named = static_cast<std::uint64_t>(
        std::count_if(nodes.begin(), nodes.end(), [](const Candidate& node) { return node.named; }));
    std::uint64_t most = named != 0 && (!asked_.has_min_nodes() || arbitrary()) ? named : nodes.size();
    if (asked_.has_max_nodes()) most = std::min<std::uint64_t>(most, std::max(asked_.max_nodes(), 1U));
    if (needs_.gpus == StepNeeds::Gpus::kTotal) most = std::min(most, needs_.gpu_count);
    if (const auto tasks = given_tasks()) {
      most = std::min(most, *tasks);
      if (asked_.tasks_per_node() != 0 && !asked_.has_min_nodes())
        most = std::min(most, divide_up(*tasks, asked_.tasks_per_node()));
    }
    if (asked_.min_nodes() > nodes.size()) {
      return no_such_nodes(
          fmt::format("the step asks for {} nodes, and may use {} of the job's", asked_.min_nodes(), nodes.size()));
    }
    return static_cast<std::uint32_t>(std::max<std::uint64_t>(most, 1));
  }

  // With -c and no count of tasks, a node gets as many tasks as the job's CPUs there have room for. The threads that
  // only round the job's own -c up to a whole core make no further task.
  std::optional<std::uint32_t> tasks_to_fill(const pb::NodeShare& share) const {
    const pb::Resources& of_job = job_.spec().resources();
    const bool counts_tasks = asked_.has_tasks() || asked_.has_tasks_per_node() || asked_.has_tasks_per_gpu() ||
                              asked_.has_gpus_per_task() || arbitrary();
    if (!request_.resources().has_cpus_per_task() || counts_tasks || request_.external_launcher()) return std::nullopt;
    const pb::Hardware* hardware = hardware_of_ ? hardware_of_(share.node()) : nullptr;
    const std::uint32_t threads = hardware != nullptr ? std::max(hardware->threads_per_core(), 1U) : 1;
    const auto cpus = static_cast<std::uint32_t>(share.cpus_size());
    if (of_job.cpus_per_task() == needs_.cpus_per_task && cpus < needs_.cpus_per_task + threads) return 1;
    const std::uint32_t usable =
        cpus / threads *
        std::min(threads, asked_.has_threads_per_core() ? std::max(asked_.threads_per_core(), 1U) : threads);
    return std::max(usable / needs_.cpus_per_task, 1U);
  }

  std::uint64_t task_count(const Candidates& nodes, std::uint32_t width) const {
    if (const auto tasks = given_tasks()) return *tasks;
    if (asked_.tasks_per_node() != 0) return std::uint64_t{width} * asked_.tasks_per_node();
    // srun has a job's task count from its environment, but not that of a heterogeneous job's further components.
    const pb::Resources& of_job = job_.spec().resources();
    const bool job_named_tasks = of_job.has_tasks() || of_job.has_tasks_per_node() || of_job.has_tasks_per_gpu();
    const bool whole_job =
        static_cast<int>(width) == job_.nodes_size() && !asked_.has_min_nodes() && !request_.external_launcher();
    if (job_.het().offset() != 0 && job_named_tasks && whole_job) return tasks_of_job();
    std::vector<std::pair<bool, std::uint32_t>> fills;
    for (const Candidate& node : nodes)
      fills.emplace_back(node.named, tasks_to_fill(node.share.job_share()).value_or(1));
    std::sort(fills.rbegin(), fills.rend());
    return std::accumulate(fills.begin(), fills.begin() + width, std::uint64_t{0},
                           [](std::uint64_t sum, const auto& fill) { return sum + fill.second; });
  }

  std::uint64_t tasks_of_job() const {
    std::uint64_t tasks = 0;
    for (const pb::NodeShare& share : job_.nodes()) tasks += share.tasks();
    return tasks;
  }

  // The named nodes and then the first that are free, or else the roomiest. They stay in the job's order.
  Status choose(Candidates& nodes, std::uint32_t width, std::uint64_t tasks) const {
    const std::uint64_t per_node = std::max<std::uint64_t>(asked_.tasks_per_node(), divide_up(tasks, width));
    const bool named_only =
        std::count_if(nodes.begin(), nodes.end(), [](const Candidate& node) { return node.named; }) >= width;
    Status refusal;
    std::vector<Candidate*> usable;
    for (Candidate& node : nodes) {
      if (named_only && !node.named) continue;
      const Result<Part> most = node.share.most();
      if (!most && node.named && !named_only) return fail(most.error());
      if (!most) refusal = fail(most.error());
      if (!most) continue;
      node.most = *most;
      if (asked_.tasks_per_node() != 0)
        node.most.tasks = static_cast<std::uint32_t>(std::min<std::uint64_t>(most->tasks, per_node));
      usable.push_back(&node);
    }
    // A count of tasks with no count of nodes spreads over as many as have room.
    const std::size_t narrowest = given_tasks() && !named_only ? std::clamp(asked_.min_nodes(), 1U, width) : width;
    if (usable.size() < narrowest) return refusal;
    const auto merit = [&](const Candidate* node) {
      return std::tuple(node->named, std::min<std::uint64_t>(node->most.gpus, needs_.gpu_count),
                        std::min<std::uint64_t>(node->most.tasks, tasks));
    };
    std::stable_sort(usable.begin(), usable.end(),
                     [&](const Candidate* a, const Candidate* b) { return merit(a) > merit(b); });
    usable.resize(std::min<std::size_t>(width, usable.size()));
    std::sort(usable.begin(), usable.end());
    Candidates chosen;
    for (Candidate* node : usable) chosen.push_back(std::move(*node));
    nodes = std::move(chosen);
    return {};
  }

  // Where --distribution=arbitrary says, else where the job has them if these are the job's own tasks, else one each.
  Result<std::vector<std::uint32_t>> first_tasks(const Candidates& nodes, std::uint64_t tasks) const {
    std::vector<std::string> listed = SPUR_TRY(names_in(arbitrary() ? asked_.node_list() : ""));
    listed.resize(std::min<std::uint64_t>(listed.size(), tasks));
    const bool packs_alike = asked_.distribution().pack() == job_.spec().resources().distribution().pack();
    const bool as_allocated =
        packs_alike && static_cast<int>(nodes.size()) == job_.nodes_size() && tasks == tasks_of_job() &&
        std::all_of(nodes.begin(), nodes.end(),
                    [](const Candidate& node) { return node.share.job_share().tasks() <= node.most.tasks; });
    std::vector<std::uint32_t> counts;
    for (const Candidate& node : nodes) {
      const pb::NodeShare& share = node.share.job_share();
      counts.push_back(as_allocated ? share.tasks() : 1);
      if (arbitrary())
        counts.back() = static_cast<std::uint32_t>(std::count(listed.begin(), listed.end(), share.node()));
    }
    return counts;
  }

  Status divide_step(Candidates& nodes, std::uint64_t tasks) const {
    std::vector<std::uint32_t> counts = SPUR_TRY(first_tasks(nodes, tasks));
    std::vector<std::uint32_t> gpus(nodes.size(), 0);
    std::vector<std::uint32_t> most_tasks;
    std::vector<std::uint32_t> most_gpus;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      most_tasks.push_back(nodes[i].most.tasks);
      most_gpus.push_back(nodes[i].most.gpus);
      counts[i] = std::min(counts[i], most_tasks[i]);
    }
    const bool packs = asked_.distribution().pack();
    const std::uint64_t placed = std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
    if (const std::uint64_t left = arbitrary() ? tasks - placed : deal(tasks - placed, counts, most_tasks, !packs)) {
      return fail(
          Error{.message = std::string(needs_.gpus == StepNeeds::Gpus::kPerTask ? kInvalidGres : kTooManyProcessors),
                .cause = fmt::format("the step has {} tasks, and the job has room for {} of that size on its nodes",
                                     tasks, tasks - left),
                .cure = "start fewer tasks, or let them share CPUs with --overcommit"});
    }
    if (needs_.gpus == StepNeeds::Gpus::kTotal && deal(needs_.gpu_count, gpus, most_gpus, true) != 0) {
      return fail(
          Error{.message = std::string(kInvalidGres),
                .cause = fmt::format("the job does not have {} such GPUs on the step's nodes", needs_.gpu_count)});
    }
    for (std::size_t i = 0; i < nodes.size(); ++i) nodes[i].part = {counts[i], gpus[i]};
    return {};
  }

  Status assign_ranks(pb::StepRecord& step) const {
    std::uint32_t total = 0;
    for (const pb::NodeShare& share : step.nodes()) total += share.tasks();
    std::uint32_t rank = 0;
    const auto give = [&](pb::NodeShare& share, std::uint32_t count) {
      for (; count > 0 && share.ranks_size() < static_cast<int>(share.tasks()); --count) share.add_ranks(rank++);
    };
    if (arbitrary()) {
      for (const std::string& name : SPUR_TRY(names_in(asked_.node_list()))) {
        for (pb::NodeShare& share : *step.mutable_nodes()) give(share, share.node() == name ? 1 : 0);
      }
    }
    const pb::Distribution& distribution = asked_.distribution();
    std::uint32_t at_a_time = total;
    if (distribution.method() == pb::Distribution::CYCLIC) at_a_time = 1;
    if (distribution.method() == pb::Distribution::PLANE) at_a_time = std::max(distribution.plane_size(), 1U);
    while (rank < total) {
      for (pb::NodeShare& share : *step.mutable_nodes()) give(share, at_a_time);
    }
    return {};
  }

  const pb::JobRecord& job_;
  const pb::CreateStep& request_;
  const HardwareOf& hardware_of_;
  const StepNeeds needs_;
  const pb::Resources& asked_;
};

}  // namespace

Result<pb::StepRecord> lay_out_step(const pb::JobRecord& job, const pb::CreateStep& request,
                                    std::span<const pb::StepRecord* const> running, const HardwareOf& hardware_of) {
  const StepPlanner planner(job, request, hardware_of);
  Result<pb::StepRecord> step = planner.plan(running);
  // An arbitrary distribution says where the ranks go. Where the job has fewer CPUs on a node, the tasks share those.
  const pb::Resources& asked = request.resources();
  if (!step && asked.distribution().method() == pb::Distribution::ARBITRARY && !asked.overcommit() &&
      !planner.plan({})) {
    pb::CreateStep sharing = request;
    sharing.mutable_resources()->set_overcommit(true);
    return lay_out_step(job, sharing, running, hardware_of);
  }
  if (step || running.empty()) return step;
  SPUR_CHECK(planner.plan({}));
  return fail(
      Error{.code = Errc::kBusy,
            .message = "Requested nodes are busy",
            .cause = "other steps hold the job's CPUs, memory or GPUs",
            .cure = "--overlap lets a step share them, and --exact makes one take only the CPUs that it needs"});
}

}  // namespace spur
