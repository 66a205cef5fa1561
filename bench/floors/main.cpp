// Measures what the kernel alone charges for the work of bench/compare, with no scheduler, network or store.
//
//   spur-floors FOLDER      Run it as root, with FOLDER on a disk.
//
// A command is spur-floor-ask. One of a few workers takes its letter and makes only the system calls that the promises
// call for: a sync before anything is acknowledged or started, and a spool folder and cgroups for each job.
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include <array>

#include "../load/stage.hpp"
#include "base/file.hpp"
#include "base/spawn.hpp"
#include "net/socket.hpp"
#include "node/cgroup.hpp"

namespace spur::load {
namespace {

constexpr int kAtOnce = 4;

// Each is the letter that a command sends.
enum Errand : char { kQuery = 'q', kSubmission = 's', kStep = 't', kRun = 'r', kWideRun = 'w', kBatchJob = 'b' };

void await_child() {
  int status = 0;
  if (::wait(&status) < 0 || status != 0) give_up("a process has failed");
}

void start(std::vector<std::string> command) {
  must(spawn({.command = std::move(command), .descriptors = {Spawn::kNullDevice, Spawn::kNullDevice}}));
}

// So many processes share the work, and each gets its number.
void share_out(int processes, const std::function<void(int)>& work) {
  for (int index = 0; index < processes; ++index) {
    if (::fork() != 0) continue;
    work(index);
    ::_exit(0);
  }
  for (int index = 0; index < processes; ++index) await_child();
}

class Worker {
 public:
  explicit Worker(const std::string& name)
      : name_(name),
        job_(must(Cgroup::own()).child(fmt::format("spur-floors-{}", ::getpid()))),
        log_(must(open_file(name + ".log", O_WRONLY | O_CREAT, 0600))) {}

  [[noreturn]] void serve(int listener) const {
    while (true) {
      const UniqueFd command(::accept(listener, nullptr, nullptr));
      char errand = 0;
      if (::read(command.get(), &errand, 1) != 1) give_up("a command has gone");
      if (errand != kQuery) sync();
      if (errand == kStep) run_step(job_, "/bin/true", 1);
      if (errand == kRun || errand == kWideRun) run_job("/bin/true", errand == kRun ? 1 : 64);
      if (errand == kStep || errand == kRun || errand == kWideRun) sync();
      if (errand == kBatchJob) run_script();
      must(write_all(command.get(), "\n"));
    }
  }

  void run_script() const { run_job(name_ + "/script", 1, "#!/bin/sh\necho >>ran\n"); }

 private:
  // The page is written in place, as in a write-ahead log that is reused.
  void sync() const {
    const std::array<char, 4096> page{};
    if (::pwrite(log_.get(), page.data(), page.size(), 0) < 0 || ::fdatasync(log_.get()) != 0) give_up("cannot sync");
  }

  void run_job(const std::string& program, int tasks, std::string_view script = {}) const {
    if (::mkdir(name_.c_str(), 0711) != 0) give_up("cannot make a spool folder");
    must(write_file(name_ + "/record", "claimed", 0600));
    if (!script.empty()) must(write_file(program, script, 0500));
    must(job_.create());
    run_step(job_.child("step"), program, tasks);
    job_.remove();
    if (!script.empty()) ::unlink(program.c_str());
    ::unlink((name_ + "/record").c_str());
    ::rmdir(name_.c_str());
  }

  static void run_step(const Cgroup& cgroup, const std::string& program, int tasks) {
    must(cgroup.create());
    const int leaders = std::min(tasks, kAtOnce);
    for (int leader = 0; leader < leaders; ++leader) {
      if (must(cgroup.fork_into()) != 0) continue;
      if (tasks == 1) ::_exit(::execl(program.c_str(), program.c_str(), nullptr));
      for (int task = 0; task < tasks / leaders; ++task) start({program});
      for (int task = 0; task < tasks / leaders; ++task) await_child();
      ::_exit(0);
    }
    for (int leader = 0; leader < leaders; ++leader) await_child();
    cgroup.remove();
  }

  std::string name_;
  Cgroup job_;
  UniqueFd log_;
};

void ask(Errand errand) {
  start({SPUR_FLOOR_ASK, "socket", std::string(1, errand)});
  await_child();
}

void show_latency(std::string_view what, int count, Errand errand) {
  std::vector<double> seconds(count);
  for (double& one : seconds) one = seconds_for([&] { ask(errand); });
  std::sort(seconds.begin(), seconds.end());
  fmt::print("{:8.2f}  {}, ms\n", 1000 * seconds[count / 2], what);
}

double ms_to_ask_side_by_side(int count, Errand errand) {
  return 1000 * seconds_for([&] {
           share_out(kAtOnce, [&](int /*index*/) {
             for (int asked = 0; asked < count / kAtOnce; ++asked) ask(errand);
           });
         });
}

// An array's syncs are shared by so many jobs that they are left out.
double ms_to_run_array(int count) {
  return 1000 * seconds_for([&] {
           share_out(kAtOnce, [&](int index) {
             const Worker worker(fmt::format("array{}", index));
             for (int run = 0; run < count / kAtOnce; ++run) worker.run_script();
           });
         });
}

void measure_floors() {
  const UniqueFd listener = must(net::listen_at_file("./socket"));
  ::fcntl(listener.get(), F_SETFL, 0);
  std::vector<pid_t> workers;
  for (int index = 0; index < kAtOnce; ++index) {
    if (workers.emplace_back(::fork()) == 0) Worker(fmt::format("worker{}", index)).serve(listener.get());
  }
  show_latency("sinfo or squeue -j", 200, kQuery);
  show_latency("sbatch", 200, kSubmission);
  show_latency("srun true", 100, kRun);
  show_latency("srun -N4 -n64 true", 20, kWideRun);
  show_latency("step in a job", 100, kStep);
  fmt::print("{:8.2f}  array of 3,000, ms/job\n", ms_to_run_array(3000) / 3000);
  fmt::print("{:8.2f}  1,000 sbatch calls, ms/job\n", ms_to_ask_side_by_side(1000, kBatchJob) / 1000);
  fmt::print("{:8.2f}  300 steps in a job, ms\n", ms_to_ask_side_by_side(300, kStep));
  for (const pid_t worker : workers) ::kill(worker, SIGKILL);
}

}  // namespace
}  // namespace spur::load

int main(int argc, char** argv) {
  if (argc != 2 || ::chdir(argv[1]) != 0) {
    fmt::print(stderr, "usage: spur-floors FOLDER\n");
    return 2;
  }
  spur::load::measure_floors();
}
