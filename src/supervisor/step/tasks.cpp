#include "supervisor/step/tasks.hpp"

#include <fcntl.h>

#include <csignal>

#include "model/job_state.hpp"
#include "supervisor/batch_spawn.hpp"
#include "supervisor/step/task_hooks.hpp"

namespace spur::supervisor {

Tasks::Tasks(const StepContext& context, const pb::OpenStep& order, pb::StepLaunch launch,
             StreamClients& stream_clients, Callback on_ended)
    : context_(context),
      id_(StepId{order.step().id()}),
      stream_clients_(stream_clients),
      on_ended_(std::move(on_ended)),
      plan_(context, order, std::move(launch)),
      input_(context.loop),
      output_(context.loop, stream_clients),
      mpi_(context, order, plan_, stream_clients),
      unended_(plan_.size()),
      unsettled_(plan_.size() + 1) {}

void Tasks::start() {
  if (plan_.files_to_empty().empty()) return start_all();
  // Opening them is all that this process is for. If it cannot, neither can the tasks, and they will say so.
  ProcessSpec spec = plan_.helper_process();
  spec.body = [] { return 0; };
  int number = STDERR_FILENO;
  for (const std::string& name : plan_.files_to_empty()) {
    spec.descriptors.push_back({++number, UserFile{name, O_WRONLY | O_CREAT | O_TRUNC}});
  }
  if (!context_.processes.start(id_, spec, [this](const ProcessEnd& /*end*/) { start_all(); })) start_all();
}

void Tasks::start_all() {
  std::vector<Ready> batch;
  for (std::uint32_t task = 0; task < plan_.size(); ++task) {
    if (ending_) {
      ProcessEnd end;
      end.exit.set_signal(SIGTERM);
      on_exit(task, end);
    } else if (Result<Ready> ready = make_ready(task)) {
      if (batch.size() > kMostBatchSpawned || !ready->spec.is_plain()) start_together(std::exchange(batch, {}));
      batch.push_back(std::move(*ready));
    } else {
      never_started(task, ready.error());
    }
  }
  start_together(std::move(batch));
  input_.begin();
  mpi_.begin();
  settle_one();
}

Result<Tasks::Ready> Tasks::make_ready(std::uint32_t task) {
  Ready ready{.task = task};
  ready.spec = SPUR_TRY(plan_.process(task, ready.notes));
  ready.streams = SPUR_TRY(open_task_streams(plan_, task, context_.user.uid, ready.spec));
  ready.streams.task_ends.push_back(SPUR_TRY(mpi_.equip(task, ready.spec)));
  return ready;
}

void Tasks::start_together(std::vector<Ready> tasks) {
  if (tasks.empty()) return;
  std::vector<Processes::Start> starts;
  for (Ready& ready : tasks) {
    const bool heard_by_srun = ready.streams.error || ready.streams.terminal;
    starts.push_back({std::move(ready.spec), [this, task = ready.task, heard_by_srun](ProcessEnd end) {
                        if (heard_by_srun && end.pid != 0) end.failure.clear();  // It has said so itself.
                        on_exit(task, end);
                      }});
  }
  if (const Status started = context_.processes.start_together(id_, starts); !started) {
    for (const Ready& ready : tasks) never_started(ready.task, started.error());
    return;
  }
  for (Ready& ready : tasks) {
    const std::uint32_t rank = plan_.rank(ready.task);
    TaskStreams& streams = ready.streams;
    if (streams.input) input_.add(rank, std::move(streams.input));
    if (streams.output) output_.add(rank, false, std::move(streams.output));
    if (streams.error) output_.add(rank, true, std::move(streams.error));
    if (streams.terminal) terminal_ = std::move(streams.terminal);
    if (!ready.notes.empty()) stream_clients_.tell_output(rank, true, ready.notes);
  }
}

void Tasks::never_started(std::uint32_t task, const Error& error) {
  ProcessEnd end{.failure = error.message};
  end.exit.set_code(1);
  on_exit(task, end);
}

void Tasks::on_exit(std::uint32_t task, const ProcessEnd& end) {
  const std::uint32_t rank = plan_.rank(task);
  --unended_;
  worst_exit_ = pb::ExitStatus(worse_exit(worst_exit_, end.exit));
  if (shell_status(end.exit) != 0) note_failure(rank, end.exit);
  input_.remove(rank);
  output_.drain(rank);

  pb::FromSupervisor message;
  pb::TaskEnd& task_end = *message.mutable_task_end();
  task_end.set_rank(rank);
  *task_end.mutable_exit() = end.exit;
  task_end.set_failure(end.failure);
  task_end.set_outside_mpi(!mpi_.in_use());
  mpi_.task_ended(task_end);
  stream_clients_.tell_all(std::move(message));
  run_epilog(task, end.pid, 0);
}

void Tasks::note_failure(std::uint32_t rank, const pb::ExitStatus& exit) {
  if (first_failure_ || ending_ == Blame::kNotTheirs) return;
  pb::FirstFailure& failure = first_failure_.emplace();
  failure.set_rank(rank);
  failure.set_node(plan_.node_name());
  *failure.mutable_exit() = exit;
  failure.set_time_ms(wall_clock().time_since_epoch().count());
}

void Tasks::run_epilog(std::uint32_t task, pid_t pid, std::size_t index) {
  const std::vector<std::string> epilogs = plan_.epilogs();
  if (pid == 0 || index == epilogs.size()) return settle_one();
  std::string notes;
  const ProcessSpec spec =
      task_epilog_process(plan_.process(task, notes).value_or(plan_.helper_process()), pid, epilogs[index]);
  const auto on_end = [this, task, pid, index](const ProcessEnd& end) {
    if (shell_status(end.exit) != 0) {
      stream_clients_.tell_output(
          plan_.rank(task), true,
          fmt::format("slurmstepd: error: TaskEpilog failed status={}\n", shell_status(end.exit)));
    }
    run_epilog(task, pid, index + 1);
  };
  if (!context_.processes.start(id_, spec, on_end)) settle_one();
}

void Tasks::settle_one() {
  if (--unsettled_ == 0) mpi_.finish(on_ended_);
}

void Tasks::tell_error(std::string_view line) {
  stream_clients_.tell_output(plan_.rank(0), true, fmt::format("slurmstepd: error: {}\n", line));
}

void Tasks::resize(const pb::WindowSize& size) const { resize_terminal(terminal_, size); }

void Tasks::resume_output() {
  output_.resume();
  mpi_.resume();
}

}  // namespace spur::supervisor
