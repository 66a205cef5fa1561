#include "supervisor/tracker.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <map>
#include <set>

#include "node/kernel_files.hpp"
#include "node/process_table.hpp"

namespace spur::supervisor {
namespace {

std::uint64_t sum_kb(const std::vector<pid_t>& pids, std::string_view file, std::initializer_list<const char*> labels) {
  std::uint64_t sum = 0;
  for (const pid_t pid : pids) {
    const std::string lines = read_kernel_file(fmt::format("/proc/{}/{}", pid, file));
    for (const char* label : labels) sum += find_number(lines, label).value_or(0);
  }
  return sum;
}

// Mapped files do not count, as the kernel can drop them. The first sum is cheap, but counts a shared page once for
// each process that has it; the second walks their page tables.
bool use_more_than(const std::vector<pid_t>& pids, std::uint64_t limit_kb) {
  return sum_kb(pids, "status", {"RssAnon:", "RssShmem:"}) > limit_kb &&
         sum_kb(pids, "smaps_rollup", {"Pss_Anon:", "Pss_Shmem:"}) > limit_kb;
}

class CgroupTracker final : public Tracker {
 public:
  CgroupTracker(Cgroup cgroup, std::uint64_t memory_limit_kb) : run_(std::move(cgroup)), limit_kb_(memory_limit_kb) {}

  Result<pid_t> fork_for(StepId step) override {
    if (!created_) SPUR_CHECK(create());
    const Cgroup cgroup = cgroup_of(step);
    if (steps_.insert(step).second) SPUR_CHECK(cgroup.create());
    return cgroup.fork_into();
  }
  void reaped(pid_t /*pid*/) override {}
  std::string tag(StepId /*step*/) const override { return {}; }

  std::vector<pid_t> members(Scope scope) const override { return cgroup_of(scope).members(); }
  void kill(Scope scope) override { cgroup_of(scope).kill(); }
  bool release(Scope scope) override {
    if (scope) steps_.erase(*scope);
    return !created_ || cgroup_of(scope).remove();
  }

  void freeze(bool frozen) override {
    frozen_ = frozen;
    static_cast<void>(run_.set("cgroup.freeze", frozen ? "1" : "0"));
  }

  bool killed_for_memory() const override {
    return kernel_limits_memory_ && run_.counter("memory.events", "oom_kill").value_or(0) > 0;
  }
  bool over_memory_limit() const override {
    if (kernel_limits_memory_) return killed_for_memory();
    return limit_kb_ != 0 && use_more_than(run_.members(), limit_kb_);
  }

 private:
  Cgroup cgroup_of(Scope scope) const {
    if (!scope) return run_;
    return run_.child(*scope == kBatchStep ? "batch" : fmt::format("step-{}", number(*scope)));
  }

  Status create() {
    SPUR_CHECK(run_.create());
    created_ = true;
    kernel_limits_memory_ = limit_kb_ != 0 && run_.set("memory.max", fmt::format("{}K", limit_kb_));
    // A job must not get round its limit by swapping. The file is missing on a kernel without swap.
    if (kernel_limits_memory_) static_cast<void>(run_.set("memory.swap.max", "0"));
    if (frozen_) freeze(true);
    return {};
  }

  Cgroup run_;
  std::uint64_t limit_kb_;
  std::set<StepId> steps_;
  bool created_ = false;
  bool frozen_ = false;
  bool kernel_limits_memory_ = false;
};

class DescentTracker final : public Tracker {
 public:
  DescentTracker(std::string tag, std::uint64_t memory_limit_kb) : tag_(std::move(tag)), limit_kb_(memory_limit_kb) {}

  Result<pid_t> fork_for(StepId step) override {
    const pid_t pid = ::fork();
    if (pid < 0) return fail_errno("cannot start a process");
    if (pid > 0) started_[pid] = step;
    if (pid > 0 && frozen_) ::kill(pid, SIGSTOP);
    return pid;
  }
  void reaped(pid_t pid) override { started_.erase(pid); }
  std::string tag(StepId step) const override { return fmt::format("{}/{}", tag_, number(step)); }

  std::vector<pid_t> members(Scope scope) const override {
    if (!has_children()) return {};
    const ProcessTable table = ProcessTable::read();
    std::vector<pid_t> roots = table.children_of(::getpid());
    if (scope) std::erase_if(roots, [&](pid_t child) { return !belongs_to(child, *scope); });
    return table.with_descendants(std::move(roots));
  }
  void kill(Scope scope) override {
    for (const pid_t pid : members(scope)) ::kill(pid, SIGKILL);
  }
  bool release(Scope scope) override { return scope ? members(scope).empty() : !has_children(); }

  // It goes round again for those that were born in the meantime.
  void freeze(bool frozen) override {
    constexpr int kMostRounds = 8;
    frozen_ = frozen;
    std::set<pid_t> told;
    for (int round = 0; round < kMostRounds; ++round) {
      const std::size_t before = told.size();
      for (const pid_t pid : members(kWholeRun)) {
        if (told.insert(pid).second) ::kill(pid, frozen ? SIGSTOP : SIGCONT);
      }
      if (!frozen || told.size() == before) return;
    }
  }

  bool killed_for_memory() const override { return false; }
  bool over_memory_limit() const override { return limit_kb_ != 0 && use_more_than(members(kWholeRun), limit_kb_); }

 private:
  static bool has_children() {
    siginfo_t child{};
    return ::waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0;
  }

  bool belongs_to(pid_t child, StepId step) const {
    const auto started = started_.find(child);
    return started != started_.end() ? started->second == step : tag_of(child) == tag(step);
  }

  std::string tag_;
  std::uint64_t limit_kb_;
  std::map<pid_t, StepId> started_;
  bool frozen_ = false;
};

}  // namespace

std::unique_ptr<Tracker> track_by_cgroup(Cgroup cgroup, std::uint64_t memory_limit_kb) {
  return std::make_unique<CgroupTracker>(std::move(cgroup), memory_limit_kb);
}

std::unique_ptr<Tracker> track_by_descent(std::string tag, std::uint64_t memory_limit_kb) {
  return std::make_unique<DescentTracker>(std::move(tag), memory_limit_kb);
}

}  // namespace spur::supervisor
