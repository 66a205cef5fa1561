#include "supervisor/step/step.hpp"

#include <csignal>
#include <optional>

#include "supervisor/step/port_claim.hpp"
#include "supervisor/step/stream_clients.hpp"
#include "supervisor/step/tasks.hpp"
#include "supervisor/stop_notice.hpp"

namespace spur::supervisor {
namespace {

// How long the last output of a step waits for an srun that is not connected. One that was stopped from outside has
// most likely lost its srun for good.
constexpr Seconds kWaitAfterStop{15};
constexpr Seconds kLongestWait{3600};

}  // namespace

struct Step::Impl {
  enum class Phase { kAwaitingLaunch, kRunning, kSweeping, kDelivering, kDone };

  Impl(const StepContext& step_context, pb::OpenStep step_order, Handlers step_handlers)
      : context(step_context),
        order(std::move(step_order)),
        id(StepId{order.step().id()}),
        handlers(std::move(step_handlers)),
        stream_clients({.on_order = [this](pb::ToSupervisor& message) { obey(message); },
                        .on_input = [this](std::string data,
                                           Callback on_consumed) { feed(std::move(data), std::move(on_consumed)); },
                        .on_acknowledged = [this] { on_acknowledged(); },
                        .on_presence = [this] { await_delivery(); }},
                       order.step().nodes_size()),
        timer(context.loop) {}

  // The stream's window bounds the input that can pile up here, but not the orders.
  void put_off(pb::ToSupervisor message) {
    put_off_bytes += message.ByteSizeLong() + sizeof message;
    if (put_off_bytes > 2 * net::kMaxFrameBytes) return terminate();
    waiting.emplace_back([this, message = std::move(message)]() mutable { obey(message); });
  }

  void proceed() {
    held = false;
    if (phase == Phase::kAwaitingLaunch) context.processes.expect(id);
    for (const Callback& action : std::exchange(waiting, {})) action();
  }

  void feed(std::string data, Callback on_consumed) {
    if (tasks) return tasks->write_input(std::move(data), std::move(on_consumed));
    if (!held) return on_consumed();
    waiting.emplace_back(
        [this, data = std::move(data), on_consumed = std::move(on_consumed)] { feed(data, on_consumed); });
  }

  void obey(pb::ToSupervisor& message) {
    if (held && !message.has_terminate()) return put_off(std::move(message));
    if (message.has_find_port()) offer_port();
    if (message.has_launch()) launch(std::move(*message.mutable_launch()));
    if (message.has_terminate()) terminate();
    if (message.has_signal()) signal(message.signal());
    if (phase != Phase::kRunning) return;
    if (message.has_resize()) tasks->resize(message.resize());
    if (message.has_mpi()) tasks->pass_mpi(std::move(*message.mutable_mpi()));
  }

  void offer_port() {
    if (phase != Phase::kAwaitingLaunch || port_claim) return;
    port_claim = claim_free_port();
    pb::FromSupervisor message;
    message.set_port(port_claim ? port_claim->port : 0);
    stream_clients.tell_srun(std::move(message));
  }

  void launch(pb::StepLaunch launch) {
    if (phase != Phase::kAwaitingLaunch) return;
    phase = Phase::kRunning;
    follow_clock();
    context.processes.limit_memory(id, share().memory_mb(),
                                   [this](const std::string& detail) { run_out_of_memory(detail); });
    tasks.emplace(context, order, std::move(launch), stream_clients, [this] { sweep(); });
    tasks->start();
  }

  void follow_clock() {
    if (phase != Phase::kRunning) return;
    const Duration now = monotonic_clock();
    time_used += now - std::exchange(running_since, suspended ? std::nullopt : std::optional(now)).value_or(now);
    if (suspended || time_limit == Minutes{0}) return timer.cancel();
    timer.after(time_limit - time_used, [this] {
      timed_out = true;
      stop(stop_for(pb::JOB_TIMEOUT));
    });
  }

  const pb::NodeShare& share() const { return order.step().nodes(static_cast<int>(order.node_index())); }

  // To srun these are tasks that have failed, so its options decide what becomes of those on other nodes.
  void run_out_of_memory(const std::string& detail) {
    outcome.set_out_of_memory(true);
    tasks->tell_error(detail);
    terminate(Tasks::Blame::kTheirs);
  }

  void signal(int number) const {
    if (phase == Phase::kRunning && number > 0 && number < NSIG) context.processes.signal(id, number);
  }

  void stop(const pb::Stop& why) {
    if (std::exchange(stopped, true)) return;
    if (phase == Phase::kAwaitingLaunch || (phase == Phase::kRunning && tasks->any_running())) announce_stop(why);
    terminate();
    await_delivery();
  }

  void announce_stop(const pb::Stop& why) {
    const pb::StepRecord& step = order.step();
    pb::FromSupervisor message;
    message.set_stop_notice(
        stop_notice(fmt::format("STEP {}.{}", step.job(), step.id()), step.nodes(0).node(), why, wall_clock()));
    stream_clients.tell_all(std::move(message));
  }

  void terminate(Tasks::Blame blame = Tasks::Blame::kNotTheirs) {
    if (phase == Phase::kAwaitingLaunch) return sweep();
    if (phase != Phase::kRunning || std::exchange(terminated, true)) return;
    tasks->expect_end(blame);
    context.processes.terminate(id);
  }

  // What the tasks have left running goes with them.
  void sweep() {
    phase = Phase::kSweeping;
    timer.cancel();
    if (tasks) *outcome.mutable_usage() = context.processes.usage(id);
    context.processes.finish(id, [this] { end(); });
  }

  void end() {
    phase = Phase::kDelivering;
    if (tasks) {
      tasks->drain_output();
      *outcome.mutable_exit() = tasks->worst_exit();
      if (tasks->first_failure()) *outcome.mutable_first_failure() = *tasks->first_failure();
      tasks.reset();
    } else {
      outcome.mutable_exit()->set_signal(SIGTERM);
    }
    pb::FromSupervisor message;
    message.set_finished(true);
    stream_clients.tell_all(std::move(message));
    await_delivery();

    outcome.set_step(number(id));
    outcome.set_time(to_epoch(wall_clock()));
    outcome.set_timed_out(timed_out);
    handlers.on_end(outcome);
  }

  void on_acknowledged() {
    if (tasks) tasks->resume_output();
    if (phase == Phase::kDelivering && stream_clients.srun_has_everything()) leave();
  }

  void await_delivery() {
    if (phase != Phase::kDelivering) return;
    const Seconds silence(context.launch.settings().silence_seconds());
    Seconds patience = kLongestWait;
    if (!stream_clients.srun_present() && silence.count() > 0) patience = std::min(patience, silence);
    if (!stream_clients.srun_present() && stopped) patience = std::min(patience, kWaitAfterStop);
    timer.after(patience, [this] { leave(); });
  }

  void leave() {
    phase = Phase::kDone;
    timer.cancel();
    handlers.on_done();
  }

  const StepContext context;
  const pb::OpenStep order;
  const StepId id;
  const Handlers handlers;
  StreamClients stream_clients;
  std::optional<Tasks> tasks;
  std::optional<PortClaim> port_claim;
  Timer timer;  // For the time limit, and then for the wait for srun.
  // The step of an srun's own allocation has the job's limit, and none of its own.
  Minutes time_limit{order.step().fills_job() ? 0 : order.step().time_limit_minutes()};
  Duration time_used{};  // This is as of `running_since`, if that is set.
  std::optional<Duration> running_since;
  bool suspended = false;
  Phase phase = Phase::kAwaitingLaunch;
  bool held = true;
  std::vector<Callback> waiting;  // What srun has sent while it was held.
  std::size_t put_off_bytes = 0;
  pb::StepEnd outcome;
  bool stopped = false;
  bool terminated = false;
  bool timed_out = false;
};

Step::Step(const StepContext& context, const pb::OpenStep& order, Handlers handlers)
    : impl_(std::make_unique<Impl>(context, order, std::move(handlers))) {}

Step::~Step() = default;

void Step::accept(std::unique_ptr<net::Connection> connection, const pb::StreamOpen& open) {
  if (open.x11_call() == 0) return impl_->stream_clients.admit(std::move(connection), open.observer());
  if (impl_->tasks) impl_->tasks->answer_x11_call(open.x11_call(), std::move(connection));
}

void Step::proceed() { impl_->proceed(); }

void Step::stop(const pb::Stop& stop) { impl_->stop(stop); }

void Step::signal(int signal) { impl_->signal(signal); }

void Step::set_time_limit(Minutes limit) {
  impl_->time_limit = limit;
  impl_->follow_clock();
}

void Step::set_suspended(bool suspended) {
  if (std::exchange(impl_->suspended, suspended) != suspended) impl_->follow_clock();
}

void Step::tell(const std::string& notice) {
  if (impl_->phase == Impl::Phase::kRunning) impl_->tasks->tell_error(notice);
}

}  // namespace spur::supervisor
