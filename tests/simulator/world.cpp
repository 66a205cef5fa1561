#include "simulator/world.hpp"

#include <utility>

namespace spur::sim {

World* World::current_ = nullptr;

Process::Process(Host& on, std::string called) : host(on), name(std::move(called)) { loop.impl().process = this; }

bool Process::may_act() {
  if (acts_left && (*acts_left)-- == 0) alive = false;
  return alive;
}

World::World(std::uint64_t seed, bool tracing) : dice(seed), tracing_(tracing) { current_ = this; }

World::~World() { current_ = nullptr; }

void World::after(Duration delay, Process* process, Callback event) {
  queue_.emplace(now_ + delay, Event{process, std::move(event)});
}

void World::run_for(Duration duration) {
  const Time until = now_ + duration;
  while (!broken_promise && !queue_.empty() && queue_.begin()->first <= until) {
    auto entry = queue_.extract(queue_.begin());
    now_ = entry.key();
    Process* process = entry.mapped().process;
    if (process != nullptr && !process->alive) continue;
    if (process != nullptr && process->frozen_until > now_) {
      entry.key() = process->frozen_until;
      queue_.insert(std::move(entry));
      continue;
    }
    ++events;
    running_ = process;
    entry.mapped().call();
    running_ = nullptr;
    if (process != nullptr && !process->alive) bury(*process);
  }
  if (!broken_promise) now_ = until;
}

void World::kill(Process& process) {
  if (std::exchange(process.alive, false) && &process != running_) bury(process);
}

// Its destructors run, but nothing that they do reaches the outside. Its sockets close, as the kernel would close them.
void World::bury(Process& process) {
  trace("{} on {} is gone", process.name, process.host.name);
  Process* const before = std::exchange(running_, &process);
  process.memory.reset();
  running_ = before;
  if (process.on_death) std::exchange(process.on_death, nullptr)();
}

void World::cut_power(Host& host) {
  host.powered = false;
  for (Process& process : processes_) {
    if (&process.host == &host) kill(process);
  }
}

void World::write_trace(const std::string& text) const {
  const std::chrono::duration<double> elapsed = now_ - from_epoch(2'000'000'000);
  fmt::print("{:9.3f} {}{}\n", elapsed.count(), running_ == nullptr ? "" : running_->host.name + ": ", text);
}

}  // namespace spur::sim
