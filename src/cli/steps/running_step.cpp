#include "cli/steps/running_step.hpp"

#include <csignal>

#include "base/text.hpp"
#include "cli/steps/waiting.hpp"
#include "model/job_state.hpp"
#include "syntax/job_variables.hpp"

namespace spur::cli {
namespace {

constexpr Seconds kDoubleInterrupt{1};
// Tasks that fail together are told of in one line.
constexpr Duration kGatherFailures{20};

pb::ExitStatus killed_by(int signal) {
  pb::ExitStatus exit;
  exit.set_signal(signal);
  return exit;
}

pb::ToSupervisor order_to_terminate() {
  pb::ToSupervisor message;
  message.set_terminate(true);
  return message;
}

pb::ToSupervisor order_to_launch(pb::StepLaunch launch) {
  pb::ToSupervisor message;
  *message.mutable_launch() = std::move(launch);
  return message;
}

}  // namespace

RunningStep::RunningStep(const Invocation& invocation, ControllerClient& client, const StepLayout& layout,
                         LocalStreams streams, StepConduct conduct)
    : invocation_(invocation),
      client_(client),
      layout_(layout),
      streams_(std::move(streams)),
      conduct_(conduct),
      output_(invocation, client.loop(), {layout.ranks(), streams_.label, streams_.unbuffered}, streams_.outlets,
              [this](const Error& error) { on_output_failure(error); }),
      outcomes_(layout),
      mpi_(layout, {.send =
                        [this](std::size_t node, const std::string& bytes) {
                          pb::ToSupervisor message;
                          message.set_mpi(bytes);
                          nodes_[node].send(std::move(message));
                        },
                    .on_breakdown = [this](const MpiExchange::Breakdown& breakdown) { on_breakdown(breakdown); }}),
      x11_(client),
      report_timer_(client.loop()),
      deadline_(client.loop()),
      open_nodes_(layout.nodes().size()) {
  std::vector<NodeStream*> readers;
  for (std::size_t number = 0; number < layout.nodes().size(); ++number) {
    const StepLayout::Node& node = layout.nodes()[number];
    NodeStream::Handlers handlers{
        .on_message = [this, number](pb::FromSupervisor& message) { on_message(number, message); },
        .on_room = [this] { resume_input(); },
        .on_lost = [this, number](const Error& error) { on_lost(number, error); }};
    nodes_.emplace_back(client, layout.parts()[node.part].grant, node.index, conduct.observer, std::move(handlers));
    const bool has_reader = !streams_.input_rank || layout.node_of(*streams_.input_rank) == number;
    if (has_reader && !streams_.parts_without_input.contains(node.part)) readers.push_back(&nodes_.back());
  }
  if (streams_.input >= 0) input_.emplace(client.loop(), streams_.input, std::move(readers));
}

RunningStep::~RunningStep() {
  for (const auto& [part, tag] : awaited_parts_) client_.withdraw(tag);
}

void RunningStep::launch(std::size_t node, pb::StepLaunch launch) {
  if (launch.has_x11_screen()) nodes_with_display_.insert(node);
  if (!launch.torch()) return nodes_[node].send(order_to_launch(std::move(launch)));
  awaiting_port_[node] = std::move(launch);
  if (node != layout_.node_of(0)) return;
  pb::ToSupervisor message;
  message.set_find_port(true);
  nodes_[node].send(std::move(message));
}

void RunningStep::on_port(std::uint32_t port) {
  if (port == 0) {
    output_.remark_error({.message = "No port is free for MASTER_PORT on " + layout_.nodes()[layout_.node_of(0)].name});
    return terminate();
  }
  for (auto& [node, launch] : std::exchange(awaiting_port_, {})) {
    Environment environment(launch.process().environment());
    environment.set("MASTER_PORT", port);
    launch.mutable_process()->set_environment(environment.packed());
    nodes_[node].send(order_to_launch(std::move(launch)));
  }
  resume_input();
}

// A node drops the input that comes before its launch.
void RunningStep::resume_input() {
  if (input_ && awaiting_port_.empty()) input_->resume();
}

pb::ExitStatus RunningStep::follow() {
  std::signal(SIGPIPE, SIG_IGN);
  signals_.emplace(client_.loop(), unless_ignored({SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGWINCH}),
                   [this](int signal) { on_signal(signal); });
  if (streams_.raw_terminal) {
    terminal_.emplace();
    if (::isatty(STDERR_FILENO) != 0) output_.end_lines_with_return();
    on_signal(SIGWINCH);  // It may have changed since the launch was made.
  }
  for (NodeStream& node : nodes_) node.open();
  for (std::size_t part = 0; part < layout_.parts().size(); ++part) await_end_of(part);
  resume_input();
  while (open_nodes_ > 0 && phase_ == Phase::kFollowing) client_.loop().run();
  progress_line_.wipe();
  input_.reset();
  deadline_.cancel();
  report_failures();
  if (phase_ == Phase::kFollowing) phase_ = Phase::kReleasing;
  return verdict_.value_or(outcomes_.worst());
}

void RunningStep::await_release() {
  bool late = false;
  deadline_.after(kWaitForRelease, [&] {
    late = true;
    client_.loop().stop();
  });
  while (!awaited_parts_.empty() && !late && phase_ == Phase::kReleasing) client_.loop().run();
  deadline_.cancel();
}

bool RunningStep::flush() {
  if (phase_ == Phase::kOver) return true;
  phase_ = Phase::kFlushing;
  output_.flush([this] {
    phase_ = Phase::kOver;
    client_.loop().stop();
  });
  while (phase_ == Phase::kFlushing) client_.loop().run();
  terminal_.reset();
  return !output_lost_;
}

void RunningStep::await_end_of(std::size_t part) {
  const pb::StepRecord& step = layout_.parts()[part].grant.step();
  pb::Request request;
  request.mutable_await_step()->set_job(step.job());
  request.mutable_await_step()->set_attempt(step.attempt());
  request.mutable_await_step()->set_step(step.id());
  request.mutable_await_step()->set_attend(!conduct_.observer);
  const auto on_reply = [this, part](const Result<pb::Reply>& reply) {
    awaited_parts_.erase(part);
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      if (layout_.nodes()[node].part != part) continue;
      nodes_[node].expect_no_more();
      // A node that the controller has given up may still be running its tasks.
      if (reply && !conduct_.observer) nodes_[node].send(order_to_terminate());
    }
    if (reply && !reply->jobs().jobs().empty()) {
      for (const pb::StepRecord& ended : reply->jobs().jobs(0).steps()) {
        if (ended.state() == pb::JOB_OUT_OF_MEMORY)
          output_.remark("error: StepId=" + layout_.name() + ": Out Of Memory");
        if (ended.state() == pb::JOB_CANCELLED || ended.state() == pb::JOB_PREEMPTED) stopped_from_outside_ = true;
      }
    }
    if (phase_ == Phase::kReleasing) client_.loop().stop();
  };
  awaited_parts_[part] = client_.send(std::move(request), ControllerClient::Patience::kEndless, on_reply);
}

void RunningStep::on_message(std::size_t node, pb::FromSupervisor& message) {
  if (message.has_progress()) return on_progress(node, message.progress());
  progress_line_.wipe();
  if (message.has_x11_call()) {
    on_x11_call(node, message.x11_call());
  } else if (message.has_output()) {
    output_.write(message.output(),
                  [this, node, size = message.output().data().size()] { nodes_[node].consume(size); });
  } else if (message.has_task_end()) {
    on_task_end(message.task_end());
  } else if (message.has_port()) {
    on_port(message.port());
  } else if (message.has_mpi()) {
    mpi_.receive(node, message.mpi());
  } else if (message.has_stop_notice()) {
    stopped_from_outside_ = true;
    // Each node says it, and the first knows best why.
    if (!message.stop_notice().empty() && announced_parts_.insert(layout_.nodes()[node].part).second) {
      for (const std::string_view line : split(trim(message.stop_notice()), '\n'))
        output_.write_line(std::string(line));
    }
  } else if (message.has_finished()) {
    // Tasks that it never told of were stopped before they could start, or ended before an observer came.
    outcomes_.presume(node, conduct_.observer ? pb::ExitStatus() : killed_by(SIGTERM));
    on_closed(node);
  }
}

void RunningStep::on_progress(std::size_t node, const std::string& text) {
  progress_[node] = text;
  if (text.empty()) progress_.erase(node);
  if (progress_.empty() || conduct_.quiet) return progress_line_.wipe();
  const auto& [first, doing] = *progress_.begin();
  const std::string others = progress_.size() > 1 ? fmt::format(" and {} more", progress_.size() - 1) : "";
  progress_line_.show(0, 0, fmt::format("{}{}: {}", layout_.nodes()[first].name, others, doing));
}

// Only a node that was offered the user's display gets to it.
void RunningStep::on_x11_call(std::size_t node, std::uint64_t call) {
  if (!nodes_with_display_.contains(node)) return;
  const StepLayout::Node& caller = layout_.nodes()[node];
  const Status answered = x11_.answer(layout_.parts()[caller.part].grant, caller.index, call);
  if (!answered) output_.remark_error(answered.error());
}

void RunningStep::on_task_end(const pb::TaskEnd& end) {
  if (!outcomes_.record(end)) return;
  output_.finish(end.rank());
  const bool failed = shell_status(end.exit()) != 0;
  if (failed) report_timer_.after(kGatherFailures, [this] { report_failures(); });
  if (failed && conduct_.kill_on_bad_exit.value_or(false) && layout_.ranks() > 1) {
    if (conduct_.exit_as_first_failure && !terminating_) verdict_ = end.exit();
    terminate("Terminating StepId=" + layout_.name());
  }
  mpi_.task_ended(end);
  if (std::exchange(any_ended_, true) || conduct_.wait.count() == 0) return;
  deadline_.after(conduct_.wait, [this] {
    notice(fmt::format("First task exited {}s ago", conduct_.wait.count()));
    for (const std::string& state : outcomes_.states()) notice(fmt::format("StepId={} {}", layout_.name(), state));
    terminate("Terminating StepId=" + layout_.name());
  });
}

void RunningStep::on_breakdown(const MpiExchange::Breakdown& breakdown) {
  if (terminating_ || stopped_from_outside_) return;
  if (!breakdown.asked_for && !conduct_.kill_on_bad_exit.value_or(true)) return;
  output_.remark_error(breakdown.error);
  verdict_ = breakdown.exit;
  terminate("Terminating StepId=" + layout_.name());
}

void RunningStep::on_lost(std::size_t node, const Error& error) {
  const StepLayout::Node& lost = layout_.nodes()[node];
  output_.remark_error(
      {.message = fmt::format("{}: {}: Lost, with any output not yet shown", lost.name, name_tasks(lost.ranks)),
       .cause = describe(error)});
  outcomes_.presume(node, killed_by(SIGKILL));
  if (!conduct_.survive_node_loss) terminate();
  on_closed(node);
}

void RunningStep::on_closed(std::size_t node) {
  for (const std::uint32_t rank : layout_.nodes()[node].ranks) output_.finish(rank);
  mpi_.node_closed(node);
  if (!awaiting_port_.empty()) terminate();
  resume_input();
  if (--open_nodes_ == 0) client_.loop().stop();
}

void RunningStep::on_output_failure(const Error& error) {
  if (error.system_error != EPIPE) {
    output_lost_ = true;
    return output_.remark_error({.message = "Could not write the tasks' output", .cause = error.message});
  }
  // As for any program in a pipeline whose reader has had enough.
  conduct_.report_failures = false;
  if (conduct_.observer) return abandon(SIGPIPE);
  if (phase_ != Phase::kFollowing) return;
  verdict_ = killed_by(SIGPIPE);
  signal_tasks(SIGPIPE);
  terminate();
}

void RunningStep::on_signal(int signal) {
  if (signal == SIGWINCH) {
    const std::optional<pb::WindowSize> size = terminal_ && !conduct_.observer ? window_size() : std::nullopt;
    if (!size) return;
    pb::ToSupervisor message;
    *message.mutable_resize() = *size;
    return nodes_[layout_.node_of(0)].send(std::move(message));
  }
  if (signal == SIGUSR1 || signal == SIGUSR2) return signal_tasks(signal);
  // Ending a job signals its srun along with the tasks, whose last words are still wanted.
  if (conduct_.observer || (phase_ != Phase::kFollowing && !stopped_from_outside_)) return abandon(signal);
  if (signal == SIGINT) return on_interrupt();
  interrupted_ = true;
  terminate("forcing job termination");
}

void RunningStep::on_interrupt() {
  if (terminating_ || phase_ != Phase::kFollowing) return abandon(SIGINT);
  const auto now = std::chrono::steady_clock::now();
  const auto before = std::exchange(last_interrupt_, now);
  if (conduct_.on_interrupt == StepConduct::OnInterrupt::kQuit || (before && now - *before <= kDoubleInterrupt)) {
    interrupted_ = true;
    signal_tasks(SIGINT);
    terminate("sending Ctrl-C to StepId=" + layout_.name());
  } else if (conduct_.on_interrupt == StepConduct::OnInterrupt::kForward) {
    signal_tasks(SIGINT);
  } else {
    // Ahead of any output that is waiting for its reader.
    print_notice(invocation_, "interrupt (one more within 1 sec to abort)");
    for (const std::string& state : outcomes_.states()) {
      print_notice(invocation_, fmt::format("StepId={} {}", layout_.name(), state));
    }
  }
}

void RunningStep::report_failures() {
  report_timer_.cancel();
  for (const std::string& line : outcomes_.take_failures()) {
    if (conduct_.report_failures) output_.remark("error: " + line);
  }
}

void RunningStep::notice(std::string_view text) {
  if (!conduct_.quiet) output_.remark(text);
}

void RunningStep::send_all(const pb::ToSupervisor& message) {
  if (conduct_.observer) return;
  for (NodeStream& node : nodes_) node.send(message);
}

void RunningStep::signal_tasks(int signal) {
  pb::ToSupervisor message;
  message.set_signal(signal);
  send_all(message);
}

void RunningStep::terminate(std::string_view why) {
  if (std::exchange(terminating_, true)) return;
  report_failures();  // The cause comes before its consequences.
  if (!why.empty() && !stopped_from_outside_) notice(why);
  send_all(order_to_terminate());
  for (NodeStream& node : nodes_) node.lose_patience();
}

// The controller ends the step when this command has gone.
void RunningStep::abandon(int signal) {
  if (phase_ == Phase::kFollowing) verdict_ = killed_by(signal);
  output_lost_ = output_lost_ || phase_ == Phase::kFlushing;
  phase_ = Phase::kOver;
  client_.loop().stop();
}

}  // namespace spur::cli
