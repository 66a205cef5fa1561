#include "cli/wait/job_wait.hpp"

#include <deque>
#include <list>

#include "base/file.hpp"
#include "cli/terminal/progress_line.hpp"
#include "cli/wait/job_news.hpp"
#include "model/job_state.hpp"
#include "syntax/job_ids.hpp"

namespace spur::cli {
namespace {

constexpr std::size_t kMostWatches = 500;  // A controller takes 1024 open requests from one command.
constexpr Duration kBetweenUpdates{250};

class JobWait {
 public:
  JobWait(ControllerClient& client, const std::vector<pb::JobSelector>& jobs, bool with_progress)
      : client_(client), with_progress_(with_progress), pace_(client.loop()), outcomes_(jobs.size()) {
    for (const pb::JobSelector& job : jobs) {
      targets_.push_back({.job = job});
      enlist(targets_.size() - 1);
    }
  }

  ~JobWait() {
    for (const Watch& watch : watches_) client_.withdraw(watch.tag);
  }

  Result<std::vector<Outcome>> run(const OnOutcome& on_outcome) {
    if (with_progress_) update_later();
    while (!unwatched_.empty() || !watches_.empty() || !ended_.empty()) {
      start_watches();
      if (ended_.empty() && !failure_) client_.loop().run();
      if (failure_) return fail(*failure_);
      for (const std::size_t target : std::exchange(ended_, {})) SPUR_CHECK(conclude(target, on_outcome));
    }
    return std::move(outcomes_);
  }

 private:
  // An id as it was typed. The controller is asked about a list of tasks one task at a time.
  struct Target {
    pb::JobSelector job;
    std::size_t unfinished = 0;
    pb::Progress last;
  };
  struct Part {
    std::size_t target = 0;
    std::optional<std::uint32_t> task;
  };
  struct Watch {
    Part part;
    pb::Progress seen;
    std::uint64_t tag = 0;  // 0 while it rests.
  };

  void enlist(std::size_t number) {
    Target& target = targets_[number];
    const std::vector<std::uint32_t> tasks = IndexSet(target.job.tasks()).indexes();
    for (const std::uint32_t task : tasks) unwatched_.push_back({number, task});
    if (tasks.empty()) unwatched_.push_back({number});
    target.unfinished = std::max<std::size_t>(tasks.size(), 1);
  }

  void start_watches() {
    for (; !unwatched_.empty() && watches_.size() < kMostWatches; unwatched_.pop_front()) {
      ask(watches_.insert(watches_.end(), {unwatched_.front()}));
    }
  }

  void ask(std::list<Watch>::iterator watch) {
    const pb::JobSelector& job = targets_[watch->part.target].job;
    pb::Request request = watch_request(watch->part.task ? one_task(job.job(), *watch->part.task) : job,
                                        with_progress_ ? std::optional(watch->seen) : std::nullopt);
    watch->tag = client_.send(std::move(request), ControllerClient::Patience::kEndless,
                              [this, watch](const Result<pb::Reply>& reply) { hear(watch, reply); });
  }

  void hear(std::list<Watch>::iterator watch, const Result<pb::Reply>& reply) {
    watch->tag = 0;
    if (!reply) {
      failure_ = reply.error();
      return client_.loop().stop();
    }
    watch->seen = reply->progress();
    if (!is_over(watch->seen)) return update_later();
    Target& target = targets_[watch->part.target];
    target.last = watch->seen;
    done_ += watch->seen.total();
    if (--target.unfinished == 0) ended_.push_back(watch->part.target);
    watches_.erase(watch);
    if (with_progress_) update_later();
    client_.loop().stop();
  }

  // Whatever happens in between comes as one answer.
  void update_later() {
    if (std::exchange(update_is_due_, true)) return;
    pace_.after(kBetweenUpdates, [this] {
      update_is_due_ = false;
      show_progress();
      for (auto watch = watches_.begin(); watch != watches_.end(); ++watch) {
        if (watch->tag == 0) ask(watch);
      }
    });
  }

  void show_progress() {
    std::uint64_t total = done_ + unwatched_.size();
    std::uint64_t left = unwatched_.size();
    std::uint64_t running = 0;
    bool failed = any_failed_;
    for (const Watch& watch : watches_) {
      total += std::max(watch.seen.total(), 1U);
      left += std::max(watch.seen.waiting() + watch.seen.running(), 1U);
      running += watch.seen.running();
      failed = failed || watch.seen.failed();
    }
    if (left == 0) return;
    if (total == 1) {
      const std::string job = format_job_id(targets_[watches_.front().part.target].job);
      return line_.show(0, 0, fmt::format("job {} is {}", job, running > 0 ? "running" : "pending"));
    }
    line_.show(
        total - left, total,
        fmt::format("{} of {} ended, {} running{}", total - left, total, running, failed ? ", some failed" : ""));
  }

  Status conclude(std::size_t number, const OnOutcome& on_outcome) {
    const Target& target = targets_[number];
    Outcome outcome;
    bool requeued = false;
    if (target.last.total() > 1 && !target.last.failed()) {  // The history would only say so a million times.
      outcome.tasks[pb::JOB_COMPLETED] = target.last.total();
    } else {
      SPUR_CHECK(visit_records(client_, target.job, [&](const pb::JobRecord& job) {
        requeued = requeued || !is_finished(job);
        outcome.add(job);
      }));
    }
    if (requeued) {
      enlist(number);
      return {};
    }
    any_failed_ = any_failed_ || outcome.status != 0;
    line_.wipe();
    on_outcome(target.job, outcome);
    if (with_progress_) update_later();
    outcomes_[number] = std::move(outcome);
    return {};
  }

  ControllerClient& client_;
  const bool with_progress_;
  Timer pace_;
  ProgressLine line_;
  std::vector<Target> targets_;
  std::vector<Outcome> outcomes_;
  std::deque<Part> unwatched_;
  std::list<Watch> watches_;
  std::vector<std::size_t> ended_;  // Targets whose outcome has yet to be fetched.
  std::optional<Error> failure_;
  std::uint64_t done_ = 0;
  bool any_failed_ = false;
  bool update_is_due_ = false;
};

}  // namespace

Result<std::vector<Outcome>> await_outcomes(ControllerClient& client, const std::vector<pb::JobSelector>& jobs,
                                            bool with_progress, const OnOutcome& on_outcome) {
  return JobWait(client, jobs, with_progress).run(on_outcome);
}

void print_outcome(const pb::JobSelector& job, const Outcome& outcome) {
  const Screen screen = Screen::of(STDERR_FILENO);
  if (outcome.status == 0 && !screen.is_terminal) return;
  const std::string text = screen.paint(outcome.status == 0 ? Tone::kGood : Tone::kBad, outcome.text());
  static_cast<void>(write_all(STDERR_FILENO, fmt::format("job {}: {}\n", format_job_id(job), text)));
}

}  // namespace spur::cli
